#include <utility>

#include "formats/datetime_settings.h"
#include "formats/datetimes.h"
#include "formats/intervals.h"
#include "formats/times.h"
#include "formats/type_strings.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidTypedLiteral{"INVALID_TYPED_LITERAL", "42604", ErrorKind::kParse};
constexpr ErrorClass kUnsupportedTypedLiteral{"UNSUPPORTED_TYPED_LITERAL", "0A000", ErrorKind::kParse};
constexpr ErrorClass kBadIntervalAmount{"_LEGACY_ERROR_TEMP_0026", "42601", ErrorKind::kParse};

template <typename T>
std::optional<Value> IntegerValue(TypeId type, std::optional<T> number) {
  if (!number) return std::nullopt;
  return Value::FromInteger(type, *number);
}

std::optional<Value> DatetimeValue(TypeId type, const std::string& text, const Settings& settings) {
  if (std::optional<Value> special = ParseSpecialDatetime(text, type, settings)) return special;
  if (type == TypeId::kDate) return IntegerValue(type, ParseDate(text));
  if (type == TypeId::kTimestampNtz) return IntegerValue(type, ParseTimestampNtz(text));
  return IntegerValue(type, ParseTimestamp(text, SessionTimeZone(settings)));
}

/// The value of DATE 'text' and its relatives, or nothing if the text is not valid.
std::optional<Value> TypedValue(const Token& type, const std::string& text, const Settings& settings) {
  if (type.Is("X")) {
    std::optional<std::string> bytes = DecodeHex(text);
    if (!bytes) return std::nullopt;
    return Value::FromBytes(TypeId::kBinary, std::move(*bytes));
  }
  if (type.Is("TIME")) return IntegerValue(TypeId::kTime, ParseTime(text));
  if (type.Is("DATE")) return DatetimeValue(TypeId::kDate, text, settings);
  if (type.Is("TIMESTAMP_NTZ")) return DatetimeValue(TypeId::kTimestampNtz, text, settings);
  if (type.Is("TIMESTAMP_LTZ")) return DatetimeValue(TypeId::kTimestamp, text, settings);
  if (type.Is("TIMESTAMP")) {
    const std::optional<TimestampParts> parts = ParseTimestampParts(text);
    return DatetimeValue(parts && parts->zone ? TypeId::kTimestamp : DefaultTimestampType(settings), text, settings);
  }
  Fail(kUnsupportedTypedLiteral,
       "There are no {} literals. A string may follow DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL or "
       "X.",
       AsciiUpper(type.text));
}

Value ParseTypedLiteral(Cursor& sql) {
  const Token type = sql.Take();
  const std::string text = ParseString(sql);
  return WithOrigin(sql.Since(type.begin), [&] {
    std::optional<Value> value = TypedValue(type, text, sql.settings());
    if (!value) Fail(kInvalidTypedLiteral, "'{}' is not a valid {} literal.", text, AsciiUpper(type.text));
    return std::move(*value);
  });
}

bool IsIntervalUnit(const Token& token) {
  return token.kind == TokenKind::kWord &&
         (FindIntervalField(token.text) ||
          IsAnyOf(token, {"WEEK", "WEEKS", "MILLISECOND", "MILLISECONDS", "MICROSECOND", "MICROSECONDS", "NANOSECOND",
                          "NANOSECONDS"}));
}

/// Whether an amount and its unit, such as -2 DAYS, start that many tokens ahead.
bool AtIntervalTerm(const Cursor& sql, size_t ahead) {
  if (IsAnyOf(sql.Peek(ahead), {"+", "-"})) ++ahead;
  const TokenKind amount = sql.Peek(ahead).kind;
  return (amount == TokenKind::kNumber || amount == TokenKind::kString) && IsIntervalUnit(sql.Peek(ahead + 1));
}

bool HasLetter(std::string_view text) { return AsciiLower(text) != AsciiUpper(text); }

std::string ParseIntervalAmount(Cursor& sql) {
  const bool is_negative = !sql.Accept("+") && sql.Accept("-");
  if (sql.Peek().kind == TokenKind::kNumber && HasLetter(sql.Peek().text)) sql.FailExpecting("a plain number");
  std::string amount(sql.Peek().kind == TokenKind::kString ? std::string(Trim(ParseOneString(sql))) : sql.Take().text);
  if (!is_negative) return amount;
  if (amount.starts_with('-')) return amount.substr(1);
  return "-" + amount.substr(amount.starts_with('+') ? 1 : 0);
}

IntervalField ParseIntervalField(Cursor& sql) {
  const std::optional<IntervalField> field = FindIntervalField(sql.Peek().text);
  if (!field) sql.FailExpecting("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
  sql.Take();
  return *field;
}

Value ParseIntervalLiteral(Cursor& sql) {
  const uint32_t begin = sql.Take().begin;
  const bool legacy = sql.settings().Get(kLegacyIntervals);
  if (!AtIntervalTerm(sql, 0)) {
    const std::string quoted = ParseString(sql);
    return WithOrigin(sql.Since(begin), [&] { return QuotedIntervalLiteral(quoted, legacy); });
  }
  std::string text;
  while (AtIntervalTerm(sql, 0)) {
    const std::string amount = ParseIntervalAmount(sql);
    if (text.empty() && sql.Peek(1).Is("TO")) {
      const IntervalField start = ParseIntervalField(sql);
      sql.Take();
      const IntervalField end = ParseIntervalField(sql);
      return WithOrigin(sql.Since(begin), [&] { return UnitToUnitIntervalLiteral(amount, start, end, legacy); });
    }
    if (HasLetter(amount)) {
      FailAt(sql.Since(begin), kBadIntervalAmount, "'{}' stands before a unit, so it must be a number.", amount);
    }
    text += Format("{}{} {}", text.empty() ? "" : " ", amount, sql.Take().text);
  }
  return WithOrigin(sql.Since(begin), [&] { return MultiUnitIntervalLiteral(text, legacy); });
}

Value ParseNumber(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::string text = sql.Accept("-") ? "-" : "";
  text += sql.Take().text;
  return WithOrigin(sql.Since(begin), [&] { return NumberLiteral(text); });
}

std::optional<Value> AcceptValue(Cursor& sql) {
  const Token& first = sql.Peek();
  const Token& second = sql.Peek(1);
  if ((first.Is("-") ? second : first).kind == TokenKind::kNumber) return ParseNumber(sql);
  if (first.kind == TokenKind::kString) return Value::String(ParseString(sql));
  if (first.kind != TokenKind::kWord || second.Is(".")) return std::nullopt;
  if (sql.Accept("NULL")) return Value();
  if (sql.Accept("TRUE")) return Value::Boolean(true);
  if (sql.Accept("FALSE")) return Value::Boolean(false);
  const bool string_follows = second.kind == TokenKind::kString;
  if (sql.At("INTERVAL") && (string_follows || AtIntervalTerm(sql, 1))) return ParseIntervalLiteral(sql);
  if (string_follows) return ParseTypedLiteral(sql);
  return std::nullopt;
}

/// Types have a parser of their own, which schema strings share. It reads the text, and the cursor catches up.
template <typename Parse>
auto ParseFromText(Cursor& sql, Parse parse) {
  size_t offset = sql.offset();
  auto result = parse(sql.OriginOf(sql.Peek()).sql, offset, sql.settings());
  sql.SkipTo(offset);
  return result;
}

}  // namespace

ExprPtr AcceptLiteral(Cursor& sql) {
  const uint32_t begin = sql.offset();
  std::optional<Value> value = AcceptValue(sql);
  return value ? MakeLiteral(std::move(*value), sql.Since(begin)) : nullptr;
}

DataType ParseType(Cursor& sql) { return ParseFromText(sql, ParseTypeAt); }

Schema ParseColumnDefinitions(Cursor& sql) {
  sql.Expect("(");
  Schema columns = ParseFromText(sql, ParseColumnsAt);
  sql.Expect(")");
  return columns;
}

}  // namespace firesteel::core
