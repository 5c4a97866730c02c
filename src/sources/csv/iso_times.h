#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "formats/calendar.h"
#include "formats/numbers.h"

// Word-at-a-time parsers for the usual spelling of dates and times. What they decline may still be valid.
namespace firesteel::core::csv {

inline constexpr size_t kIsoDateSize = 10;
inline constexpr size_t kIsoSecondsSize = 19;

/// The three numbers of "12-34-56".
struct DigitPairs {
  int32_t first;
  int32_t second;
  int32_t third;
  bool is_valid;
};

inline DigitPairs ReadDigitPairs(const char* text, char separator) {
  constexpr uint64_t kSeparatorPlaces = 0x0000'0100'0001'0000;
  constexpr uint64_t kZeros = 0x3030'0030'3000'3030;
  constexpr uint64_t kHeadroom = 0x7676'7F76'767F'7676;  // Adding it sets the top bit of a byte that is too large.
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof(word));
  word ^= kZeros | (kSeparatorPlaces * static_cast<uint8_t>(separator));
  const uint64_t pairs = (word * 10) + (word >> 8U);
  return {.first = static_cast<int32_t>(pairs & 0xFFU),
          .second = static_cast<int32_t>((pairs >> 24U) & 0xFFU),
          .third = static_cast<int32_t>((pairs >> 48U) & 0xFFU),
          .is_valid = ((word | (word + kHeadroom)) & 0x8080'8080'8080'8080) == 0};
}

/// The date that the ten bytes at `text` spell as yyyy-MM-dd.
inline std::optional<int32_t> ReadIsoDate(const char* text) {
  static constexpr std::array<uint16_t, 14> kDaysBefore = {0,   0,   31,  59,  90,  120, 151,
                                                           181, 212, 243, 273, 304, 334, 365};
  constexpr uint32_t kDaysFromYearOne = 719'162;
  const DigitPairs pairs = ReadDigitPairs(text + 2, '-');
  if (!pairs.is_valid || !IsDigit(text[0]) || !IsDigit(text[1])) return std::nullopt;
  const auto year = static_cast<uint32_t>(((text[0] - '0') * 1000) + ((text[1] - '0') * 100) + pairs.first);
  const auto month = static_cast<uint32_t>(pairs.second);
  const auto day = static_cast<uint32_t>(pairs.third);
  if (year == 0 || month - 1 >= kMonthsPerYear) return std::nullopt;
  if (day - 1 >= static_cast<uint32_t>(kDaysBefore[month + 1] - kDaysBefore[month])) [[unlikely]] {
    return ToCheckedDays({static_cast<int32_t>(year), pairs.second, pairs.third});
  }
  const uint32_t past_februaries = year - static_cast<uint32_t>(month <= 2);
  const uint32_t leap_days = (past_februaries / 4) - (past_februaries / 100) + (past_februaries / 400);
  return static_cast<int32_t>((365 * (year - 1)) + leap_days + kDaysBefore[month] + day - 1 - kDaysFromYearOne);
}

/// The wall clock that `text` spells as yyyy-MM-dd HH:mm:ss[.SSSSSS], with a space or a T.
inline std::optional<int64_t> ParseIsoLocalTime(std::string_view text) {
  constexpr size_t kFractionDigits = 6;
  if (text.size() < kIsoSecondsSize || (text[kIsoDateSize] != ' ' && text[kIsoDateSize] != 'T')) return std::nullopt;
  const std::optional<int32_t> days = ReadIsoDate(text.data());
  const DigitPairs time = ReadDigitPairs(text.data() + kIsoDateSize + 1, ':');
  if (!days || !time.is_valid || time.first >= 24 || time.second >= 60 || time.third >= 60) return std::nullopt;
  const int64_t seconds = (*days * kSecondsPerDay) + (time.first * 3600) + (time.second * 60) + time.third;
  if (text.size() == kIsoSecondsSize) return seconds * kMicrosPerSecond;

  const std::string_view digits = text.substr(kIsoSecondsSize + 1);
  if (text[kIsoSecondsSize] != '.' || digits.empty() || digits.size() > kFractionDigits) return std::nullopt;
  int64_t micros = 0;
  for (size_t place = 0; place < kFractionDigits; ++place) {
    const char digit = place < digits.size() ? digits[place] : '0';
    if (!IsDigit(digit)) return std::nullopt;
    micros = (micros * 10) + (digit - '0');
  }
  return (seconds * kMicrosPerSecond) + micros;
}

}  // namespace firesteel::core::csv
