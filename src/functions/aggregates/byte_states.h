#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "functions/aggregates/simple_accumulator.h"

namespace firesteel::core {

/// States that are a fixed number of bytes, and merge byte by byte through `combine`.
template <typename Combine>
class ByteStates : public Accumulator {
 public:
  ByteStates(size_t width, uint8_t empty) : width_(width), empty_(empty) {}

  void Grow(size_t count) final {
    if (count * width_ > bytes_.size()) bytes_.resize(count * width_, empty_);
    if (count > padded_from_.size()) padded_from_.resize(count, width_);
  }

  /// A state that is too short counts as filled up with zeros.
  void Merge(std::span<const uint32_t> groups, const Vector& states) final {
    const VectorReader<StringRef> reader(states);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (reader.IsNull(row)) continue;
      const std::string_view other = reader[row].view().substr(0, width_);
      uint8_t* own = StateOf(groups[row]);
      for (size_t i = 0; i < other.size(); ++i) own[i] = Combine()(own[i], static_cast<uint8_t>(other[i]));
      size_t& padded_from = padded_from_[groups[row]];
      for (; padded_from > other.size(); --padded_from) own[padded_from - 1] = Combine()(own[padded_from - 1], 0);
    }
  }

  Vector States(size_t first, size_t count) const final {
    return StatesAsBinary(bytes_.data() + (first * width_), width_, count);
  }

 protected:
  uint8_t* StateOf(size_t group) { return bytes_.data() + (group * width_); }
  std::span<const uint8_t> BytesOfGroup(size_t group) const { return {bytes_.data() + (group * width_), width_}; }

 private:
  size_t width_;
  uint8_t empty_;
  BudgetVector<uint8_t> bytes_;
  BudgetVector<size_t> padded_from_;  ///< For each group, where the bytes start that a further zero would not change.
};

}  // namespace firesteel::core
