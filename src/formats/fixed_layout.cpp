#include "formats/fixed_layout.h"

#include <algorithm>
#include <cstring>

#include "base/int128.h"
#include "formats/calendar.h"
#include "formats/digit_pairs.h"
#include "formats/numbers.h"

namespace firesteel::core {
namespace {

using enum FixedLayout::Field;

constexpr int32_t kFirstYear = 1583;
constexpr int32_t kLastYear = 9999;
constexpr size_t kLongest = 256;

uint64_t WordAt(std::string_view text, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, text.data() + offset, sizeof(word));
  return word;
}

int32_t TwoDigitsAt(const char* text) { return ((text[0] - '0') * 10) + (text[1] - '0'); }

}  // namespace

bool FixedLayout::AddLiteral(std::string_view text) {
  model_ += text;
  headroom_.append(text.size(), 127);
  return model_.size() <= kLongest && std::ranges::none_of(text, IsDigit);
}

bool FixedLayout::AddField(Field field, int digits) {
  if (PlaceOf(field) != kAbsent) return false;
  if (field == kFraction) {
    // Java reads a fraction that touches another number by other rules.
    if (digits > 6 || model_.ends_with('0')) return false;
    fraction_digits_ = digits;
    fraction_unit_ = static_cast<int32_t>(kPowersOfTen[6 - digits]);
  } else if (digits != (field == kYear ? 4 : 2) || (PlaceOf(kFraction) != kAbsent && model_.ends_with('0'))) {
    return false;
  }
  places_[static_cast<size_t>(field)] = static_cast<int16_t>(model_.size());
  model_.append(static_cast<size_t>(digits), '0');
  headroom_.append(static_cast<size_t>(digits), 127 - 9);
  return true;
}

bool FixedLayout::HasShape(std::string_view text) const {
  constexpr size_t kWord = sizeof(uint64_t);
  if (text.size() != model_.size() || text.size() < kWord) return false;
  uint64_t excess = 0;
  for (size_t start = 0; start < text.size(); start += kWord) {
    const size_t offset = std::min(start, text.size() - kWord);
    const uint64_t difference = WordAt(text, offset) ^ WordAt(model_, offset);
    excess |= difference | (difference + WordAt(headroom_, offset));
  }
  return (excess & 0x8080'8080'8080'8080U) == 0;
}

std::optional<int64_t> FixedLayout::Read(std::string_view text) const {
  if (!HasShape(text)) return std::nullopt;
  const auto read = [&](Field field, int32_t absent, int skipped = 0) {
    return PlaceOf(field) == kAbsent ? absent : TwoDigitsAt(text.data() + PlaceOf(field) + skipped);
  };
  const CivilDate date{(read(kYear, 19) * 100) + read(kYear, 70, 2), read(kMonth, 1), read(kDay, 1)};
  const int32_t hour = read(kHour, 0);
  const int32_t minute = read(kMinute, 0);
  const int32_t second = read(kSecond, 0);
  if (date.year < kFirstYear || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  const std::optional<int32_t> days = ToCheckedDays(date);
  if (!days) return std::nullopt;
  int64_t fraction = 0;
  for (int index = 0; index < fraction_digits_; ++index) {
    fraction = (fraction * 10) + (text[PlaceOf(kFraction) + index] - '0');
  }
  return (*days * kMicrosPerDay) + (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + (second * kMicrosPerSecond) +
         (fraction * fraction_unit_);
}

bool FixedLayout::Append(int64_t local, std::string& out) const {
  const CivilDate date = ToCivil(DayOf(local));
  if (date.year < kFirstYear || date.year > kLastYear) return false;
  out += model_;
  char* const text = out.data() + out.size() - model_.size();
  const auto put = [&](Field field, uint32_t value, int skipped = 0) {
    if (PlaceOf(field) != kAbsent) WriteTwoDigits(value, text + PlaceOf(field) + skipped);
  };
  const auto time = static_cast<uint64_t>(TimeOfDay(local));
  const auto seconds = static_cast<uint32_t>(time / kMicrosPerSecond);
  put(kYear, static_cast<uint32_t>(date.year) / 100);
  put(kYear, static_cast<uint32_t>(date.year) % 100, 2);
  put(kMonth, static_cast<uint32_t>(date.month));
  put(kDay, static_cast<uint32_t>(date.day));
  put(kHour, seconds / 3600);
  put(kMinute, seconds / 60 % 60);
  put(kSecond, seconds % 60);
  if (fraction_digits_ > 0) {
    WritePadded(time % kMicrosPerSecond / static_cast<uint64_t>(fraction_unit_), fraction_digits_,
                text + PlaceOf(kFraction));
  }
  return true;
}

}  // namespace firesteel::core
