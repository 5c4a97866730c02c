#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <orc/Type.hh>
#include <span>
#include <string>
#include <type_traits>

#include "column/slots.h"
#include "sources/orc/message.h"

namespace firesteel::core::orc_files {

/// The statistics of a column in a row group, a stripe or a file that is being written.
class Summary {
 public:
  void AddCount(uint64_t values) { count_ += values; }
  void AddNull() { has_null_ = true; }

  /// For whatever is counted in whole numbers, the lengths of strings and lists too. There is at least one.
  template <typename IntegerAt>
  void AddIntegers(size_t count, IntegerAt integer_at) {
    using T = decltype(integer_at(0));
    T least = integer_at(0);
    T greatest = least;
    std::conditional_t<sizeof(T) < sizeof(int64_t), int64_t, Int128> sum = 0;
    bool overflows = false;
    for (size_t index = 0; index < count; ++index) {
      const T value = integer_at(index);
      least = std::min(least, value);
      greatest = std::max(greatest, value);
      if constexpr (std::is_same_v<T, Int128>) {
        overflows |= __builtin_add_overflow(sum, value, &sum);
      } else {
        sum += value;
      }
    }
    integers_.Add({.least = least, .greatest = greatest, .sum = sum, .overflows = overflows});
  }

  template <typename T>
  void AddFloats(std::span<const T> values) {
    Floats floats = floats_;
    for (const double value : values) floats.Add({.least = value, .greatest = value, .sum = value});
    floats_ = floats;
  }

  void AddStringBounds(std::span<const StringRef> strings);
  void Add(const Summary& other);

  Message Encode(const orc::Type& type) const;

 private:
  struct Integers {
    Int128 least = kPowersOfTen.back();
    Int128 greatest = -kPowersOfTen.back();
    Int128 sum = 0;
    bool overflows = false;

    void Add(const Integers& other);
  };

  /// The bounds leave NaN out. Readers learn of one from the sum, and then do without them.
  struct Floats {
    double least = std::numeric_limits<double>::infinity();
    double greatest = -std::numeric_limits<double>::infinity();
    double sum = 0;

    void Add(const Floats& other) {
      least = std::min(least, other.least);
      greatest = std::max(greatest, other.greatest);
      sum += other.sum;
    }
  };

  /// Only the start of a long one is kept.
  struct Strings {
    std::string least;
    std::string greatest;
  };

  void WidenStrings(std::string_view least, std::string_view greatest);

  Message EncodeIntegers(bool has_sum) const;
  Message EncodeFloats() const;
  Message EncodeDecimals(int scale) const;
  Message EncodeTimestamps() const;
  Message EncodeLists() const;
  std::optional<Message> EncodeStrings() const;

  uint64_t count_ = 0;
  bool has_null_ = false;
  Integers integers_;
  Floats floats_;
  std::optional<Strings> strings_;
};

}  // namespace firesteel::core::orc_files
