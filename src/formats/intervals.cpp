#include "formats/intervals.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <expected>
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

constexpr ErrorClass kMonthsOutOfRange{"INVALID_INTERVAL_FORMAT.INTERVAL_PARSING", "22006", ErrorKind::kParse};

/// Why a list of numbers and units is no interval.
struct UnitFault {
  ErrorClass error_class;
  std::string_view advice;
};

constexpr UnitFault MakeFault(std::string_view name, std::string_view advice) {
  return {{name, "22006", ErrorKind::kParse}, advice};
}

constexpr std::string_view kExample = "Write numbers and units, as in '1 day 2.5 seconds'.";
constexpr UnitFault kNoNumber = MakeFault("INVALID_INTERVAL_FORMAT.UNRECOGNIZED_NUMBER", kExample);
constexpr UnitFault kBadNumber = MakeFault("INVALID_INTERVAL_FORMAT.INVALID_VALUE", kExample);
constexpr UnitFault kBadUnit =
    MakeFault("INVALID_INTERVAL_FORMAT.INVALID_UNIT", "Units go from years to microseconds.");
constexpr UnitFault kBadFraction =
    MakeFault("INVALID_INTERVAL_FORMAT.INVALID_FRACTION", "Only seconds take a fraction.");
constexpr UnitFault kLongFraction =
    MakeFault("INVALID_INTERVAL_FORMAT.INVALID_PRECISION", "A fraction has up to 9 digits.");
constexpr UnitFault kHugeNumber = MakeFault("INVALID_INTERVAL_FORMAT.ARITHMETIC_EXCEPTION", "A number is too large.");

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

/// Adds one "-1.5 seconds". Gives nullptr if all is well.
const UnitFault* TakeUnit(TextCursor& cursor, MultiUnitInterval& interval) {
  const bool has_sign = cursor.At('+') || cursor.At('-');
  const int sign = cursor.TakeSign();
  cursor.SkipBlanks();
  const std::string_view whole = cursor.TakeDigits();
  const bool has_point = cursor.Take('.');
  const std::string_view fraction = cursor.TakeDigits();
  if (whole.empty() && fraction.empty()) return has_sign || has_point ? &kBadNumber : &kNoNumber;
  if (fraction.size() > kMaxFractionDigits) return &kLongFraction;
  const std::optional<int64_t> count = whole.empty() ? 0 : ParseInteger(whole);
  if (!count) return &kHugeNumber;
  if (!cursor.SkipBlanks()) return &kBadNumber;
  const std::optional<Unit> unit = FindUnit(cursor.TakeLetters());
  if (!unit || !(cursor.AtEnd() || cursor.SkipBlanks())) return &kBadUnit;
  if (has_point && unit->size != kMicrosPerSecond) return &kBadFraction;

  interval.start = std::min(interval.start, unit->field);
  interval.end = std::max(interval.end, unit->field);
  (IsYearMonth(unit->field) ? interval.has_year_month : interval.has_day_time) = true;
  const Int128 amount = sign * ((Int128{*count} * unit->size) + FractionToMicros(fraction));
  if (unit->field > kDay) return AddTo(interval.value.microseconds, amount) ? nullptr : &kHugeNumber;
  return AddTo(unit->field == kDay ? interval.value.days : interval.value.months, amount) ? nullptr : &kHugeNumber;
}

std::expected<MultiUnitInterval, const UnitFault*> ReadUnits(std::string_view text) {
  TextCursor cursor(Trim(text));
  if (cursor.TakeIgnoringCase("interval") && !cursor.SkipBlanks()) return std::unexpected(&kNoNumber);
  MultiUnitInterval interval;
  do {
    if (const UnitFault* fault = TakeUnit(cursor, interval)) return std::unexpected(fault);
  } while (!cursor.AtEnd());
  return interval;
}

Value CalendarValue(const CalendarInterval& interval) {
  return Value::FromInteger(TypeId::kCalendarInterval, interval.Pack());
}

Value UnitsLiteral(std::string_view text, bool legacy, const ErrorClass* error_class) {
  const std::expected<MultiUnitInterval, const UnitFault*> interval = ReadUnits(text);
  if (!interval) {
    Fail(error_class != nullptr ? *error_class : interval.error()->error_class, "'{}' is not an interval. {}", text,
         interval.error()->advice);
  }
  if (legacy) return CalendarValue(interval->value);
  if (interval->has_year_month && interval->has_day_time) {
    Fail(kMixedUnits, "The interval '{}' mixes years or months with days or shorter units. Use make_interval().", text);
  }
  const DataType type = DataType::Interval(interval->start, interval->end);
  if (interval->has_year_month) return Value::FromInteger(type, interval->value.months);
  const std::optional<int64_t> micros = ToMicros(interval->value.days, interval->value.microseconds);
  if (!micros) Fail(kIntervalTooLong, "The interval '{}' is longer than 106751991 days.", text);
  return Value::FromInteger(type, *micros);
}

/// Whether the text looks like "-1-2", whatever its numbers.
bool LooksLikeYearMonth(std::string_view text) {
  TextCursor cursor(Trim(text));
  cursor.TakeSign();
  return !cursor.TakeDigits().empty() && cursor.Take('-') && !cursor.TakeDigits().empty() && cursor.AtEnd();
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
  const std::expected<MultiUnitInterval, const UnitFault*> interval = ReadUnits(text);
  return interval ? std::optional(*interval) : std::nullopt;
}

std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type) {
  TextCursor cursor(Trim(text));
  const std::optional<Int128> value =
      cursor.TakeIgnoringCase("interval") ? TakeLiteral(cursor, type) : TakeFields(cursor, type);
  if (!value || !cursor.AtEnd() || !FitsInt64(*value)) return std::nullopt;
  if (type.Is(TypeId::kYearMonthInterval) && *value != static_cast<int32_t>(*value)) return std::nullopt;
  return static_cast<int64_t>(*value);
}

Value MultiUnitIntervalLiteral(std::string_view text, bool legacy) { return UnitsLiteral(text, legacy, nullptr); }
Value QuotedIntervalLiteral(std::string_view text, bool legacy) { return UnitsLiteral(text, legacy, &kInvalidLiteral); }

Value UnitToUnitIntervalLiteral(std::string_view text, IntervalField start, IntervalField end, bool legacy) {
  if (start >= end || IsYearMonth(start) != IsYearMonth(end)) {
    Fail(kUnsupportedFields, "There is no interval from {} to {}. Use YEAR TO MONTH, or a part of DAY TO SECOND.",
         Traits(start).name, Traits(end).name);
  }
  const DataType type = DataType::Interval(start, end);
  const std::optional<int64_t> value = ParseInterval(text, type);
  if (!value) {
    const ErrorClass& year_month_class = LooksLikeYearMonth(text) ? kMonthsOutOfRange : kBadYearMonth;
    Fail(IsYearMonth(start) ? year_month_class : kBadDayTime, "'{}' is malformed or out of range. An example is {}.",
         text, Written(WriteInterval, Traits(start).size + Traits(end).size, type));
  }
  if (!legacy) return Value::FromInteger(type, *value);
  if (IsYearMonth(start)) return CalendarValue({.months = static_cast<int32_t>(*value)});
  return CalendarValue({.days = static_cast<int32_t>(*value / kMicrosPerDay), .microseconds = *value % kMicrosPerDay});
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
