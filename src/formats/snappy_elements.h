#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace firesteel::core {

/// Some consecutive elements of a Snappy block. Each tag says where the next one is, so a decoder that follows them one
/// by one waits for a load each time. These are found a whole vector of bytes at a time instead.
struct SnappyElements {
  /// How many bytes are searched at most, and how many more may be read.
  static constexpr size_t kMostBytes = 2048;
  static constexpr size_t kOverreadBytes = 128;
  /// Added to the size of a copy that overlaps what it makes, or whose distance is 0.
  static constexpr uint8_t kOverlaps = 128;

  /// Stops early at a literal of over 60 bytes or a copy with a four-byte distance. `bytes` starts with a tag, and
  /// kOverreadBytes more follow its `size`.
  void Find(const uint8_t* bytes, size_t size);

  size_t count = 0;
  size_t word_copies = 0;  ///< Those at a distance of eight.
  size_t output_bytes = 0;
  size_t end = 0;  ///< Where the next element starts.
  std::array<uint16_t, kMostBytes / 2> starts;
  std::array<uint16_t, kMostBytes / 2> distances;  ///< 0 for a literal.
  std::array<uint8_t, kMostBytes / 2> sizes;
};

}  // namespace firesteel::core
