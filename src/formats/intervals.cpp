#include "formats/intervals.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "formats/datetimes.h"
#include "formats/text_cursor.h"

namespace firesteel::core {
namespace {

using enum IntervalField;

constexpr ErrorClass kInvalidLiteral{"INVALID_TYPED_LITERAL", "42604", ErrorKind::kParse};
constexpr ErrorClass kMixedUnits{"_LEGACY_ERROR_TEMP_0029", "42601", ErrorKind::kParse};
constexpr ErrorClass kUnsupportedFields{"INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION", "22006",
                                        ErrorKind::kParse};
constexpr ErrorClass kBadYearMonth{"INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING", "22006", ErrorKind::kParse};
constexpr ErrorClass kBadDayTime{"INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE", "22006",
                                 ErrorKind::kParse};

constexpr size_t kMaxCountDigits = 18;
constexpr size_t kMaxFractionDigits = 9;

struct FieldTraits {
  std::string_view name;
  int64_t size;
  char separator;  ///< What comes before it, when it is not the first field.
};

constexpr std::array<FieldTraits, 6> kFields{{{"YEAR", kMonthsPerYear, ' '},
                                              {"MONTH", 1, '-'},
                                              {"DAY", kMicrosPerDay, ' '},
                                              {"HOUR", kMicrosPerHour, ' '},
                                              {"MINUTE", kMicrosPerMinute, ':'},
                                              {"SECOND", kMicrosPerSecond, ':'}}};

const FieldTraits& Traits(IntervalField field) { return kFields[std::to_underlying(field)]; }
IntervalField Next(IntervalField field) { return static_cast<IntervalField>(std::to_underlying(field) + 1); }
bool IsYearMonth(IntervalField field) { return field <= kMonth; }

bool NamesUnit(std::string_view word, std::string_view unit) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  return EqualsIgnoreCase(word, unit);
}

struct Unit {
  IntervalField field;
  int64_t size;  ///< In months, days or microseconds, as a CalendarInterval keeps that field.
};

std::optional<Unit> FindUnit(std::string_view word) {
  if (const std::optional<IntervalField> field = FindIntervalField(word)) {
    return Unit{*field, *field == kDay ? 1 : Traits(*field).size};
  }
  if (NamesUnit(word, "week")) return Unit{kDay, kDaysPerWeek};
  if (NamesUnit(word, "millisecond")) return Unit{kSecond, kMicrosPerMilli};
  if (NamesUnit(word, "microsecond")) return Unit{kSecond, 1};
  return std::nullopt;
}

template <typename T>
bool AddTo(T& total, Int128 amount) {
  return !__builtin_add_overflow(total, amount, &total);
}

/// Adds one "-1.5 seconds".
bool TakeUnit(TextCursor& cursor, MultiUnitInterval& interval) {
  const int sign = cursor.TakeSign();
  cursor.SkipBlanks();
  const std::string_view whole = cursor.TakeDigits();
  const bool has_point = cursor.Take('.');
  const std::string_view fraction = cursor.TakeDigits(kMaxFractionDigits);
  const std::optional<int64_t> count = whole.empty() && !fraction.empty() ? 0 : ParseInteger(whole);
  if (!count || !cursor.SkipBlanks()) return false;
  const std::optional<Unit> unit = FindUnit(cursor.TakeLetters());
  if (!unit || (has_point && unit->size != kMicrosPerSecond)) return false;

  interval.start = std::min(interval.start, unit->field);
  interval.end = std::max(interval.end, unit->field);
  (IsYearMonth(unit->field) ? interval.has_year_month : interval.has_day_time) = true;
  const Int128 amount = sign * ((Int128{*count} * unit->size) + FractionToMicros(fraction));
  if (IsYearMonth(unit->field)) return AddTo(interval.value.months, amount);
  return unit->field == kDay ? AddTo(interval.value.days, amount) : AddTo(interval.value.microseconds, amount);
}

/// Reads "-1 02:03:04.5".
std::optional<Int128> TakeFields(TextCursor& cursor, const DataType& type) {
  const int sign = cursor.TakeSign();
  const std::optional<int64_t> first = cursor.TakeNumber(1, kMaxCountDigits);
  if (!first) return std::nullopt;
  Int128 total = Int128{*first} * Traits(type.start_field()).size;
  for (IntervalField field = type.start_field(); field != type.end_field(); field = Next(field)) {
    const FieldTraits& next = Traits(Next(field));
    if (!cursor.Take(next.separator)) return std::nullopt;
    const std::optional<int64_t> count = cursor.TakeNumber(1, 2);
    if (!count || *count * next.size >= Traits(field).size) return std::nullopt;
    total += Int128{*count} * next.size;
  }
  if (type.end_field() == kSecond && cursor.Take('.')) {
    const std::string_view fraction = cursor.TakeDigits(kMaxFractionDigits);
    if (fraction.empty()) return std::nullopt;
    total += FractionToMicros(fraction);
  }
  return sign * total;
}

bool TakeWord(TextCursor& cursor, std::string_view word) {
  return cursor.SkipBlanks() && cursor.TakeIgnoringCase(word);
}

/// Reads what follows the word INTERVAL: " -'1 02' DAY TO HOUR".
std::optional<Int128> TakeLiteral(TextCursor& cursor, const DataType& type) {
  if (!cursor.SkipBlanks()) return std::nullopt;
  const int sign = cursor.TakeSign();
  if (!cursor.Take('\'')) return std::nullopt;
  const std::optional<Int128> value = TakeFields(cursor, type);
  if (!value || !cursor.Take('\'') || !TakeWord(cursor, Traits(type.start_field()).name)) return std::nullopt;
  const bool one_field = type.start_field() == type.end_field();
  if (!one_field && !(TakeWord(cursor, "TO") && TakeWord(cursor, Traits(type.end_field()).name))) return std::nullopt;
  return sign * *value;
}

}  // namespace

std::string_view IntervalFieldName(IntervalField field) { return Traits(field).name; }
int64_t IntervalFieldSize(IntervalField field) { return Traits(field).size; }

std::optional<IntervalField> FindIntervalField(std::string_view word) {
  for (size_t index = 0; index < kFields.size(); ++index) {
    if (NamesUnit(word, kFields[index].name)) return static_cast<IntervalField>(index);
  }
  return std::nullopt;
}

std::optional<MultiUnitInterval> ParseMultiUnitInterval(std::string_view text) {
  TextCursor cursor(Trim(text));
  if (cursor.TakeIgnoringCase("interval") && !cursor.SkipBlanks()) return std::nullopt;
  MultiUnitInterval interval;
  while (TakeUnit(cursor, interval)) {
    if (cursor.AtEnd()) return interval;
    if (!cursor.SkipBlanks()) break;
  }
  return std::nullopt;
}

std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type) {
  TextCursor cursor(Trim(text));
  const std::optional<Int128> value =
      cursor.TakeIgnoringCase("interval") ? TakeLiteral(cursor, type) : TakeFields(cursor, type);
  if (!value || !cursor.AtEnd() || !FitsInt64(*value)) return std::nullopt;
  if (type.Is(TypeId::kYearMonthInterval) && *value != static_cast<int32_t>(*value)) return std::nullopt;
  return static_cast<int64_t>(*value);
}

Value MultiUnitIntervalLiteral(std::string_view text) {
  const std::optional<MultiUnitInterval> interval = ParseMultiUnitInterval(text);
  if (!interval) {
    Fail(kInvalidLiteral,
         "'{}' is not an interval. Write numbers and units, as in '1 day 2.5 seconds'; only seconds take a fraction.",
         text);
  }
  if (interval->has_year_month && interval->has_day_time) {
    Fail(kMixedUnits, "The interval '{}' mixes years or months with days or shorter units. Use make_interval().", text);
  }
  const DataType type = DataType::Interval(interval->start, interval->end);
  if (interval->has_year_month) return Value::FromInteger(type, interval->value.months);
  const std::optional<int64_t> micros = ToMicros(interval->value.days, interval->value.microseconds);
  if (!micros) Fail(kInvalidLiteral, "The interval '{}' is longer than 106751991 days.", text);
  return Value::FromInteger(type, *micros);
}

Value UnitToUnitIntervalLiteral(std::string_view text, IntervalField start, IntervalField end) {
  if (start >= end || IsYearMonth(start) != IsYearMonth(end)) {
    Fail(kUnsupportedFields, "There is no interval from {} to {}. Use YEAR TO MONTH, or a part of DAY TO SECOND.",
         Traits(start).name, Traits(end).name);
  }
  const DataType type = DataType::Interval(start, end);
  const std::optional<int64_t> value = ParseInterval(text, type);
  if (!value) {
    Fail(IsYearMonth(start) ? kBadYearMonth : kBadDayTime, "'{}' is malformed or out of range. An example is {}.", text,
         Written(WriteInterval, Traits(start).size + Traits(end).size, type));
  }
  return Value::FromInteger(type, *value);
}

char* WriteInterval(int64_t value, const DataType& type, char* out) {
  out = WriteText(value < 0 ? "INTERVAL '-" : "INTERVAL '", out);
  uint64_t rest = value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  for (IntervalField field = type.start_field(); field <= type.end_field(); field = Next(field)) {
    if (field != type.start_field()) *out++ = Traits(field).separator;
    const auto size = static_cast<uint64_t>(Traits(field).size);
    out = WritePadded(rest / size, field <= kDay ? 1 : 2, out);
    rest %= size;
  }
  if (type.end_field() == kSecond) out = WriteSecondFraction(static_cast<int64_t>(rest), out);
  out = WriteText(Traits(type.start_field()).name, WriteText("' ", out));
  if (type.start_field() == type.end_field()) return out;
  return WriteText(Traits(type.end_field()).name, WriteText(" TO ", out));
}

char* WriteCalendarInterval(const CalendarInterval& interval, char* out) {
  char* const start = out;
  const auto write_unit = [&](int64_t count, std::string_view unit) {
    if (count != 0) out = WriteText(unit, WriteInteger(count, out));
  };
  write_unit(interval.months / kMonthsPerYear, " years ");
  write_unit(interval.months % kMonthsPerYear, " months ");
  write_unit(interval.days, " days ");
  write_unit(interval.microseconds / kMicrosPerHour, " hours ");
  write_unit(interval.microseconds % kMicrosPerHour / kMicrosPerMinute, " minutes ");
  const int64_t micros = interval.microseconds % kMicrosPerMinute;
  if (micros == 0 && out != start) return out - 1;
  if (micros < 0) *out++ = '-';
  out = WriteInteger(std::abs(micros) / kMicrosPerSecond, out);
  return WriteText(" seconds", WriteSecondFraction(std::abs(micros) % kMicrosPerSecond, out));
}

}  // namespace firesteel::core
