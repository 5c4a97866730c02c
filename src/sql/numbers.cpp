#include "formats/numbers.h"

#include <cmath>
#include <utility>

#include "formats/decimals.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kLiteralOutOfRange{"INVALID_NUMERIC_LITERAL_RANGE", "22003", ErrorKind::kParse};
constexpr ErrorClass kTooManyDigits{"DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "22003", ErrorKind::kArithmetic};

[[noreturn]] void FailOutOfRange(const DataType& type) {
  Fail(kLiteralOutOfRange, "This number is outside the range of {}.", type.ToSql());
}

template <typename T>
Value IntegerLiteral(std::string_view digits, TypeId type) {
  const std::optional<int64_t> number = ParseInteger(digits);
  if (!number || !std::in_range<T>(*number)) FailOutOfRange(type);
  return Value::FromInteger(type, *number);
}

Value FloatingLiteral(std::optional<double> number, TypeId type) {
  if (!number || std::isinf(*number)) FailOutOfRange(type);
  return Value::FromFloating(type, *number);
}

Value ExactLiteral(std::string_view digits) {
  const auto decimal = ParseDecimalLiteral(digits);
  if (!decimal) {
    Fail(kTooManyDigits, "This number needs more than the {} digits of a DECIMAL. The suffix D makes it a DOUBLE.",
         DataType::kMaxPrecision);
  }
  return Value::FromInteger(DataType::Decimal(decimal->precision, decimal->scale), decimal->unscaled);
}

}  // namespace

Value NumberLiteral(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string suffix = AsciiUpper(text.substr(digits.size()));
  if (suffix == "Y") return IntegerLiteral<int8_t>(digits, TypeId::kByte);
  if (suffix == "S") return IntegerLiteral<int16_t>(digits, TypeId::kShort);
  if (suffix == "L") return IntegerLiteral<int64_t>(digits, TypeId::kLong);
  if (suffix == "BD") return ExactLiteral(digits);
  if (suffix == "F") return FloatingLiteral(ParseFloat(digits), TypeId::kFloat);
  if (suffix == "D" || digits.contains('e') || digits.contains('E')) {
    return FloatingLiteral(ParseDouble(digits), TypeId::kDouble);
  }
  const std::optional<int64_t> integer = ParseInteger(digits);
  if (!integer) return ExactLiteral(digits);
  return Value::FromInteger(std::in_range<int32_t>(*integer) ? TypeId::kInt : TypeId::kLong, *integer);
}

}  // namespace firesteel::core
