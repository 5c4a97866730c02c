#pragma once

// Include this before Highway. Each target compiles a file once more, so only these are kept: AVX-512 with VBMI2,
// AVX2, NEON, and whatever the baseline of the architecture is.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS                                                                                         \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | \
   HWY_SVE2_128 | HWY_NEON_BF16)
