#include "formats/csv/type_rules.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/csv/column_parser.h"
#include "formats/decimals.h"

namespace firesteel::core::csv {
namespace {

constexpr const char* kIsoDate = "yyyy-MM-dd";

int DigitsOf(const DataType& type) {
  constexpr int kIntDigits = 10;
  constexpr int kLongDigits = 20;
  if (type.Is(TypeId::kDecimal)) return type.precision();
  return type.Is(TypeId::kInt) ? kIntDigits : kLongDigits;
}

}  // namespace

TypeRules::TypeRules(ReadOptions options) : options_(std::move(options)) {
  // A value must fit its type as it is written, and a pattern must match.
  options_.mode = ParseMode::kPermissive;
  options_.timestamp_format.falls_back_to_cast = !options_.timestamp_format.pattern;
  TimeFormat& date = options_.date_format;
  if (!date.pattern) date = {.pattern = DatetimePattern(kIsoDate, DatetimePattern::Use::kParse), .text = kIsoDate};
  date.falls_back_to_cast = false;
}

// Parsing the fields as the type so far singles out the few that need a closer look.
DataType TypeRules::Widen(DataType type, const FieldColumn& fields) const {
  const bool is_parsed = !type.Is(TypeId::kNull) && !type.Is(TypeId::kDecimal);
  RowList rows;
  if (is_parsed) {
    ParseColumn(fields, type, options_, rows);
  } else {
    rows.resize(fields.size);
    std::ranges::iota(rows, 0);
  }
  for (const uint32_t row : rows) {
    if (fields[row].empty()) continue;
    const bool was_unknown = type.Is(TypeId::kNull);
    type = Unite(type, TypeOf(fields[row]));
    if (type.Is(TypeId::kString)) break;
    if (was_unknown) return Widen(type, fields);
  }
  return type;
}

DataType TypeRules::Unite(const DataType& left, const DataType& right) const {
  if (left.id() > right.id()) return Unite(right, left);
  if (left.Is(TypeId::kNull) || left == right) return right;
  if (left.IsNumeric() && right.Is(TypeId::kDecimal)) {
    return DataType::Decimal(std::max(DigitsOf(left), right.precision()), 0);
  }
  if (left.IsNumeric() && right.IsNumeric()) return right;
  if (left.Is(TypeId::kTimestamp) && right.Is(TypeId::kTimestampNtz)) return left;
  const bool dates_are_timestamps = options_.date_format.text == kIsoDate && !options_.timestamp_format.pattern;
  return left.IsDatetime() && right.IsDatetime() && dates_are_timestamps ? right : TypeId::kString;
}

DataType TypeRules::TypeOf(std::string_view text) const {
  if (const std::optional<int64_t> integer = ParseInteger(text)) {
    return std::in_range<int32_t>(*integer) ? TypeId::kInt : TypeId::kLong;
  }
  const std::expected<DecimalLiteral, DecimalFault> decimal = ParseDecimalLiteral(text);
  if (decimal && decimal->scale == 0 && text.find_first_of("eE") == std::string_view::npos) {
    return DataType::Decimal(decimal->precision, 0);
  }
  if (ReadDouble(text, options_)) return TypeId::kDouble;
  if (options_.prefers_date && ReadDate(text, options_)) return TypeId::kDate;
  if (options_.prefers_timestamp_ntz && ReadTimestampNtz(text, options_)) return TypeId::kTimestampNtz;
  if (ReadTimestamp(text, options_)) return TypeId::kTimestamp;
  return ReadBoolean(text) ? TypeId::kBoolean : TypeId::kString;
}

}  // namespace firesteel::core::csv
