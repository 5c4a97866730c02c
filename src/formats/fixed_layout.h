#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::core {

/// Text in which each number of a wall clock has a fixed place, such as "2024-02-29 13:45". Most patterns are like
/// that, and for the years 1583 to 9999 every calendar and dialect agrees on them.
class FixedLayout {
 public:
  enum class Field : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kFraction };

  /// These give false if the text would no longer have a fixed layout.
  bool AddLiteral(std::string_view text);
  bool AddField(Field field, int digits);

  /// Nothing if the text has another shape, or is no wall clock of those years.
  std::optional<int64_t> Read(std::string_view text) const;

  /// False, and nothing is appended, outside those years.
  bool Append(int64_t local, std::string& out) const;

 private:
  static constexpr int16_t kAbsent = -1;

  bool HasShape(std::string_view text) const;
  int PlaceOf(Field field) const { return places_[static_cast<size_t>(field)]; }

  std::string model_;     ///< With a '0' for each digit.
  std::string headroom_;  ///< What lifts a byte's difference from the model to 128 if it is too large.
  std::array<int16_t, 7> places_{kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent};
  int fraction_digits_ = 0;
  int32_t fraction_unit_ = 1;
};

}  // namespace firesteel::core
