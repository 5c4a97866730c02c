#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Snappy turns most 64-bit numbers into two elements: a literal of the low bytes, and a copy of the rest from an
// earlier number. Such a pair is made in one step, as a word. So is a lone element that fits a word.
namespace firesteel::core {

struct SnappyProgress {
  size_t read = 0;
  size_t written = 0;
  bool may_go_on = false;  ///< Unless it met something else.
};

/// Decodes some of the words that `in` starts with, perhaps none, after the `done` bytes that the padded `out` has. It
/// stops at whatever else comes, damage included, and short of the end of either.
SnappyProgress DecodeSnappyWords(std::span<const uint8_t> in, std::span<uint8_t> out, size_t done);

}  // namespace firesteel::core
