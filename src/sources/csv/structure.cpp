#include "sources/csv/structure.h"

#include <bit>
#include <cstring>
#include <utility>

#include "base/int128.h"
#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/csv/structure.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The text is read in blocks of 64 bytes. Bit i of a mask stands for byte i of the block.
HWY_BEFORE_NAMESPACE();
namespace firesteel::core::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint32_t kBlockBytes = 64;
constexpr uint64_t kAllBits = ~uint64_t{0};

using ByteTag = hn::CappedTag<uint8_t, kBlockBytes>;
using Bytes = hn::Vec<ByteTag>;
constexpr ByteTag kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);

HWY_INLINE Bytes Broadcast(char byte) { return hn::Set(kBytes, static_cast<uint8_t>(byte)); }

HWY_INLINE uint64_t Matches(const uint8_t* block, Bytes wanted) {
  uint64_t mask = 0;
  HWY_UNROLL(4)
  for (size_t lane = 0; lane < kBlockBytes; lane += kLanes) {
    mask |= hn::BitsFromMask(kBytes, hn::Eq(hn::LoadU(kBytes, block + lane), wanted)) << lane;
  }
  return mask;
}

/// Sets each bit that has an odd number of set bits at or below it.
HWY_INLINE uint64_t PrefixParity(uint64_t mask) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::Full128<uint64_t> pair;
  return hn::GetLane(hn::CLMulLower(hn::Set(pair, mask), hn::Set(pair, kAllBits)));
#else
  HWY_UNROLL(6)
  for (unsigned shift = 1; shift < kBlockBytes; shift *= 2) mask ^= mask << shift;
  return mask;
#endif
}

/// The bytes that follow those in `mask`. `carry` passes the last bit on to the next block.
HWY_INLINE uint64_t Following(uint64_t mask, uint64_t& carry) {
  const uint64_t following = (mask << 1U) | carry;
  carry = mask >> (kBlockBytes - 1);
  return following;
}

// These two write whole groups, so that the number of rounds is easy to predict.

HWY_INLINE void WriteOffsets(uint64_t mask, uint32_t block_offset, uint32_t* out) {
  const uint32_t* const end = out + hwy::PopCount(mask);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  const hn::Full512<uint32_t> words;
  const hn::Full128<uint8_t> group;
  // Highway compresses bytes only into memory, which is slow on Zen 4 and 5. So is the zeroing form of the instruction,
  // which there waits for the register's old value.
  Bytes lanes = hn::Iota(kBytes, 0);
  lanes.raw = _mm512_mask_compress_epi8(lanes.raw, mask, lanes.raw);
  while (true) {
    hn::StoreU(hn::Add(hn::PromoteTo(words, hn::ResizeBitCast(group, lanes)), hn::Set(words, block_offset)), words,
               out);
    out += hn::MaxLanes(words);
    if (out >= end) break;
    lanes = hn::SlideDownBlocks<1>(kBytes, lanes);
  }
#else
  constexpr size_t kGroup = 4;
  do {
    HWY_UNROLL(4)
    for (size_t index = 0; index < kGroup; ++index) {
      // Volatile, or the compiler assembles the group in a vector, which takes longer.
      static_cast<volatile uint32_t&>(out[index]) = block_offset + static_cast<uint32_t>(std::countr_zero(mask));
      mask &= mask - 1;
    }
    out += kGroup;
  } while (out < end);
#endif
}

/// Writes a byte for each bit of `ends`, which is 1 if it is among `marked`.
HWY_INLINE void WriteFlags(uint64_t ends, uint64_t marked, uint8_t* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  const uint64_t flags = _pext_u64(marked, ends);
  _mm_storeu_epi8(out, _mm_maskz_set1_epi8(static_cast<__mmask16>(flags), 1));
  if (hwy::PopCount(ends) > sizeof(__m128i)) _mm512_storeu_epi8(out, _mm512_maskz_set1_epi8(flags, 1));
#else
  constexpr size_t kGroup = 3;
  std::memset(out, 0, kBlockBytes);
  do {
    HWY_UNROLL(3)
    for (size_t index = 0; index < kGroup; ++index) {
      out[hwy::PopCount(ends & ~marked & (marked - 1))] = 1;
      marked &= marked - 1;
    }
  } while (marked != 0);
#endif
}

struct Marks {
  uint64_t separators;
  uint64_t line_feeds;
  uint64_t returns;
  uint64_t quotes;
  uint64_t escaped_quotes = 0;
};

/// Follows quotes from block to block, and checks that each opens a field, closes it or is escaped.
class QuoteTracker {
 public:
  explicit QuoteTracker(const CsvDialect& dialect)
      : escape_(dialect.escape.value_or('\0')),
        doubles_quotes_(dialect.escape == dialect.quote),
        has_other_escape_(dialect.escape && !doubles_quotes_),
        forbids_line_feeds_(dialect.quoted_line_break == QuotedLineBreak::kEndsRecord),
        forbids_returns_(forbids_line_feeds_ || dialect.drops_quoted_returns) {}

  bool is_regular() const { return (faults_ | inside_) == 0; }
  bool saw_escapes() const { return escapes_ != 0; }

  /// Removes the marks that are between quotes. `starts_field` marks a field that no separator in the block starts.
  HWY_INLINE void Apply(const uint8_t* block, uint64_t valid, uint64_t starts_field, Marks& marks) {
    const uint64_t escaped = has_other_escape_ ? FindEscaped(block, valid, marks.quotes) : 0;
    const uint64_t quotes = marks.quotes & ~escaped;
    const uint64_t inside = PrefixParity(quotes) ^ inside_;
    inside_ = static_cast<uint64_t>(static_cast<int64_t>(inside) >> (kBlockBytes - 1));

    const uint64_t field_ends = marks.separators | marks.line_feeds;
    const uint64_t after_closing = Following(quotes & ~inside, closing_carry_);
    const uint64_t doubled = doubles_quotes_ ? after_closing & quotes : 0;
    faults_ |= quotes & inside & ~((field_ends << 1U) | starts_field | doubled);
    faults_ |= after_closing & ~(field_ends | marks.returns | doubled);
    faults_ |= escaped & ~inside;
    if (forbids_line_feeds_) faults_ |= marks.line_feeds & inside;
    if (forbids_returns_) faults_ |= marks.returns & inside;
    marks.escaped_quotes = doubled | escaped;
    escapes_ |= marks.escaped_quotes;

    marks.separators &= ~inside;
    marks.line_feeds &= ~inside;
    marks.returns &= ~inside;
  }

 private:
  /// The quotes that follow an escape character. Runs of escape characters are left to the scalar parser.
  HWY_INLINE uint64_t FindEscaped(const uint8_t* block, uint64_t valid, uint64_t quotes) {
    const uint64_t escapes = Matches(block, Broadcast(escape_)) & valid;
    const uint64_t following = Following(escapes, escape_carry_);
    faults_ |= following & escapes;
    return following & quotes;
  }

  char escape_;
  bool doubles_quotes_;
  bool has_other_escape_;
  bool forbids_line_feeds_;
  bool forbids_returns_;
  uint64_t inside_ = 0;  ///< All ones between quotes.
  uint64_t closing_carry_ = 0;
  uint64_t escape_carry_ = 0;
  uint64_t faults_ = 0;
  uint64_t escapes_ = 0;
};

class StructureFinder {
 public:
  StructureFinder(const CsvDialect& dialect, const FieldIndex& index)
      : separator_(Broadcast(dialect.separator.front())),
        quote_(Broadcast(dialect.quote.value_or('\0'))),
        all_bytes_(hn::Zero(kBytes)),
        quote_tracker_(dialect),
        quote_filter_(dialect.quote ? kAllBits : 0),
        index_(index) {}

  /// Makes the text start at this bit of the first block.
  HWY_INLINE void Start(uint64_t first_bit) { field_start_carry_ = line_start_carry_ = first_bit; }

  /// Only the bytes in `valid` belong to the text. Without kTracksQuotes, it declines a block that has a quote or a CR.
  template <bool kTracksQuotes>
  HWY_INLINE bool AddBlock(const char* text, uint32_t offset, uint64_t valid) {
    const auto* block = reinterpret_cast<const uint8_t*>(text + offset);
    Marks marks{.separators = Matches(block, separator_) & valid,
                .line_feeds = Matches(block, Broadcast('\n')) & valid,
                .returns = Matches(block, Broadcast('\r')) & valid,
                .quotes = Matches(block, quote_) & valid};
    if constexpr (kTracksQuotes) {
      AddQuotesAndReturns(block, valid, marks);
    } else if ((marks.quotes | marks.returns) != 0) {
      return false;
    }
    for (size_t lane = 0; lane < kBlockBytes; lane += kLanes) {
      all_bytes_ = hn::Or(all_bytes_, hn::LoadU(kBytes, block + lane));
    }
    const uint64_t ends = marks.separators | marks.line_feeds;
    empty_starts_ |= Following(marks.line_feeds, line_start_carry_) & (ends | marks.returns);
    field_start_carry_ = ends >> (kBlockBytes - 1);
    WriteOffsets(ends, offset, index_.ends + count_);
    WriteFlags(ends, marks.line_feeds, index_.ends_line + count_);
    count_ += hwy::PopCount(ends);
    return true;
  }

  HWY_INLINE bool is_plain() const { return (quotes_ | returns_) == 0; }

  HWY_INLINE Structure Finish() const {
    return {.is_regular = quote_tracker_.is_regular() && lone_returns_ == 0,
            .field_count = count_,
            .has_quotes = quotes_ != 0,
            .has_escapes = quote_tracker_.saw_escapes(),
            .has_returns = returns_ != 0,
            .has_empty_first_field = empty_starts_ != 0,
            .is_ascii = hn::AllTrue(kBytes, hn::Lt(all_bytes_, hn::Set(kBytes, 0x80)))};
  }

 private:
  HWY_INLINE void AddQuotesAndReturns(const uint8_t* block, uint64_t valid, Marks& marks) {
    marks.quotes &= quote_filter_;
    // Once there has been a quote, every block is tracked: which of them have one is hard to predict.
    if (quotes_ == 0 && marks.quotes != 0) std::memset(index_.has_escape, 0, count_);
    quotes_ |= marks.quotes;
    if (quotes_ != 0) {
      quote_tracker_.Apply(block, valid, field_start_carry_, marks);
      MarkFieldsWithEscapes(marks);
    }
    returns_ |= marks.returns;
    lone_returns_ |= Following(marks.returns, return_carry_) & ~marks.line_feeds;
  }

  /// In the sum, the carry from an escaped quote runs up to the end of its field.
  HWY_INLINE void MarkFieldsWithEscapes(const Marks& marks) {
    const uint64_t ends = marks.separators | marks.line_feeds;
    const UInt128 sum = UInt128{~ends} + marks.escaped_quotes + escape_carry_;
    escape_carry_ = static_cast<uint64_t>(sum >> kBlockBytes) != 0 ? 1 : 0;
    WriteFlags(ends, static_cast<uint64_t>(sum) & ends, index_.has_escape + count_);
  }

  Bytes separator_;
  Bytes quote_;
  Bytes all_bytes_;
  QuoteTracker quote_tracker_;
  uint64_t quote_filter_;
  FieldIndex index_;
  size_t count_ = 0;
  uint64_t field_start_carry_ = 0;
  uint64_t line_start_carry_ = 0;
  uint64_t empty_starts_ = 0;
  uint64_t quotes_ = 0;
  uint64_t returns_ = 0;
  uint64_t return_carry_ = 0;
  uint64_t lone_returns_ = 0;
  uint64_t escape_carry_ = 0;
};

Structure FindStructureIn(const char* text, uint32_t begin, uint32_t end, const CsvDialect& dialect,
                          const FieldIndex& index) {
  StructureFinder finder(dialect, index);
  // Blocks are whole cache lines, so the first may start before the text.
  const auto skipped = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(text + begin) % kBlockBytes);
  uint32_t offset = begin - skipped;
  uint64_t valid = kAllBits << skipped;
  finder.Start(uint64_t{1} << skipped);
  if (offset + kBlockBytes <= end) {
    finder.AddBlock<true>(text, offset, std::exchange(valid, kAllBits));
    offset += kBlockBytes;
  }
  if (finder.is_plain()) {
    while (offset + kBlockBytes <= end && finder.AddBlock<false>(text, offset, kAllBits)) offset += kBlockBytes;
  }
  for (; offset + kBlockBytes <= end; offset += kBlockBytes) finder.AddBlock<true>(text, offset, kAllBits);
  finder.AddBlock<true>(text, offset, valid & ((uint64_t{1} << (end - offset)) - 1));
  return finder.Finish();
}

}  // namespace
}  // namespace firesteel::core::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::csv {

HWY_EXPORT(FindStructureIn);

bool HasSimdStructure(const CsvDialect& dialect) {
  return dialect.separator.size() == 1 && dialect.line_separator.empty();
}

Structure FindStructure(const char* text, uint32_t begin, uint32_t end, const CsvDialect& dialect,
                        const FieldIndex& index) {
  return HWY_DYNAMIC_DISPATCH(FindStructureIn)(text, begin, end, dialect, index);
}

}  // namespace firesteel::core::csv
#endif
