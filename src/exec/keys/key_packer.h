#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "column/vector.h"
#include "exec/keys/value_index.h"

namespace firesteel::core {

/// Packs a key of several columns into one number. Each column is a digit: an integer's offset in the range seen so
/// far, or the id of any other value.
class KeyPacker {
 public:
  /// What Pack gives a key that lies outside what has been seen.
  static constexpr uint64_t kOutside = ~uint64_t{0};

  explicit KeyPacker(std::span<const DataType> types);

  /// Notes these keys and packs them. Gives false, and packs nothing, if they do not fit the present layout.
  bool Admit(std::span<const Vector> columns, size_t rows, uint64_t* words);

  /// Chooses a layout for all keys noted so far, with room to grow if more will come. Earlier words are void. Gives
  /// false if the keys are better hashed whole.
  bool Arrange(bool leave_room);

  /// Packs without noting. Threads may call it at the same time.
  void Pack(std::span<const Vector> columns, size_t rows, uint64_t* words) const;

  /// All words of the present layout are below this.
  uint64_t word_count() const { return word_count_; }

 private:
  struct Digit {
    std::optional<ValueIndex> values;  ///< Unset for integers.
    std::optional<Bounds> seen;
    int64_t min = 0;
    uint64_t radix = 0;  ///< For integers, digit 0 is NULL.
    uint64_t weight = 0;

    bool Covers(const Bounds& bounds) const;
    bool ChooseRadix(bool leave_room);
  };

  std::vector<Digit> digits_;
  uint64_t word_count_ = 0;
};

}  // namespace firesteel::core
