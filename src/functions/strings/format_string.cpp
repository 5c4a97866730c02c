#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "formats/decimals.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/strings/characters.h"
#include "functions/strings/letter_case.h"
#include "functions/strings/number_digits.h"

// Java's Formatter, but for its conversions of dates, hash codes and hexadecimal floats.
namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidFormat{"INVALID_FORMAT", "42601", ErrorKind::kIllegalArgument};
constexpr ErrorClass kArgumentZero{"INVALID_PARAMETER_VALUE.ZERO_INDEX", "22023", ErrorKind::kAnalysis};

/// %[argument$][flags][width][.precision]conversion
struct Specifier {
  std::string_view text;
  std::optional<size_t> argument;
  std::string_view flags;
  size_t width = 0;
  std::optional<size_t> precision;
  char conversion = 0;  ///< In lower case.
  bool is_upper_case = false;

  bool Has(char flag) const { return flags.contains(flag); }
};

[[noreturn]] void FailSpecifier(const Specifier& specifier, std::string_view problem) {
  Fail(kInvalidFormat, "The format specifier '{}' {}.", specifier.text, problem);
}

std::string_view TakeAnyOf(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<size_t> TakeNumber(std::string_view& text) {
  constexpr int64_t kLargest = 1'000'000;
  const std::string_view digits = TakeAnyOf(text, "0123456789");
  if (digits.empty()) return std::nullopt;
  const int64_t number = ParseInteger(digits).value_or(kLargest + 1);
  if (number > kLargest) Fail(kInvalidFormat, "A number in a format specifier can be at most {}.", kLargest);
  return number;
}

/// `format` starts with the % sign.
Specifier TakeSpecifier(std::string_view& format) {
  Specifier specifier;
  std::string_view rest = format.substr(1);
  std::string_view after_number = rest;
  if (const std::optional<size_t> number = TakeNumber(after_number); number && after_number.starts_with('$')) {
    if (*number == 0) Fail(kArgumentZero, "The arguments of a format count from 1$, so there is no 0$.");
    specifier.argument = *number - 1;
    rest = after_number.substr(1);
  }
  specifier.flags = TakeAnyOf(rest, "-#+ 0,(<");
  specifier.width = TakeNumber(rest).value_or(0);
  if (rest.size() > 1 && rest[0] == '.' && IsDigit(rest[1])) {
    rest.remove_prefix(1);
    specifier.precision = TakeNumber(rest);
  }
  const std::string_view conversion = TakeCharacter(rest);
  specifier.text = format.substr(0, format.size() - rest.size());
  if (conversion.empty()) FailSpecifier(specifier, "is incomplete. Write %% for a percent sign");
  specifier.conversion = AsciiLower(conversion).front();
  specifier.is_upper_case = specifier.conversion != conversion.front();
  format = rest;
  return specifier;
}

/// Adds the sign, and zeros up to the width if they are asked for.
std::string WithSign(const Specifier& specifier, bool is_negative, std::string_view digits, bool may_pad = true) {
  std::string_view before;
  if (is_negative) {
    before = specifier.Has('(') ? "(" : "-";
  } else if (specifier.Has('+') || specifier.Has(' ')) {
    before = specifier.Has('+') ? "+" : " ";
  }
  const std::string_view after = before == "(" ? ")" : "";
  const size_t size = before.size() + digits.size() + after.size();
  const size_t zeros = may_pad && specifier.Has('0') && specifier.width > size ? specifier.width - size : 0;
  return Format("{}{}{}{}", before, std::string(zeros, '0'), digits, after);
}

std::string JoinDigits(const Specifier& specifier, const NumberDigits& digits) {
  std::string text = specifier.Has(',') ? GroupDigits(digits.whole, 3) : digits.whole;
  if (text.empty()) text = "0";
  return digits.fraction.empty() && !specifier.Has('#') ? text : Format("{}.{}", text, digits.fraction);
}

std::string FormatInteger(const Specifier& specifier, const Value& value) {
  if (specifier.conversion == 'd') {
    return WithSign(specifier, value.AsInt64() < 0,
                    JoinDigits(specifier, ToDigits(value.AsInt128(), 0, 0, Rounding::kHalfUp)));
  }
  const size_t unused_bits = 64 - (8 * ByteWidth(value.type().physical()));
  const uint64_t bits = static_cast<uint64_t>(value.AsInt64()) << unused_bits >> unused_bits;
  const size_t width = specifier.Has('0') ? specifier.width : 0;
  if (specifier.conversion == 'o')
    return specifier.Has('#') ? Format("{:#0{}o}", bits, width) : Format("{:0{}o}", bits, width);
  return specifier.Has('#') ? Format("{:#0{}x}", bits, width) : Format("{:0{}x}", bits, width);
}

/// The power of ten of the first digit, once the number is rounded to `significant` digits.
int64_t RoundedExponent(const ShortestDigits& printed, size_t significant) {
  if (printed.digits == 0) return 0;
  const auto length = static_cast<int64_t>(std::to_string(printed.digits).size());
  const bool carries = ToDigits(printed.digits, length - 1, significant - 1, Rounding::kHalfUp).whole.size() > 1;
  return printed.exponent + length - (carries ? 0 : 1);
}

/// Java rounds the digits that a double prints as, half up.
std::string FormatMagnitude(const Specifier& specifier, double magnitude) {
  const ShortestDigits printed = FindShortestDigits(magnitude);
  const auto fixed = [&](int64_t exponent, size_t places) {
    return JoinDigits(specifier, ToDigits(printed.digits, exponent - printed.exponent, places, Rounding::kHalfUp));
  };
  const size_t precision = specifier.precision.value_or(6);
  if (specifier.conversion == 'f') return fixed(0, precision);
  const size_t significant = specifier.conversion == 'e' ? precision + 1 : std::max<size_t>(precision, 1);
  const int64_t exponent = RoundedExponent(printed, significant);
  const int64_t places = static_cast<int64_t>(significant) - exponent - 1;
  if (specifier.conversion == 'g' && exponent >= -4 && places >= 0) return fixed(0, static_cast<size_t>(places));
  return Format("{}e{:+03}", fixed(exponent, significant - 1), exponent);
}

std::string FormatFloating(const Specifier& specifier, double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return WithSign(specifier, value < 0, "Infinity", false);
  return WithSign(specifier, std::signbit(value), FormatMagnitude(specifier, std::abs(value)));
}

std::string FormatCharacter(const Specifier& specifier, int64_t code) {
  if (code < 0 || code > 0x10FFFF) FailSpecifier(specifier, "is given a number that is not a code point");
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code);
  return {bytes.data(), size};
}

/// Spark hands Java its internal values, so a date shows as its number of days.
std::string ToText(const Value& value) {
  const DataType& type = value.type();
  if (value.is_null()) return "null";
  if (type.physical() == PhysicalType::kString) return value.AsString();
  if (type.Is(TypeId::kBoolean)) return value.AsBoolean() ? "true" : "false";
  if (type.Is(TypeId::kDecimal)) return Written(WriteJavaDecimal, value.AsInt128(), type.scale());
  if (type.Is(TypeId::kFloat)) return Written(WriteFloat, static_cast<float>(value.AsDouble()));
  if (type.Is(TypeId::kDouble)) return Written(WriteDouble, value.AsDouble());
  return std::to_string(value.AsInt64());
}

std::string Convert(const Specifier& specifier, const Value& value) {
  const char conversion = specifier.conversion;
  const DataType& type = value.type();
  if (!std::string_view("sbcdoxefg").contains(conversion))
    FailSpecifier(specifier, "is not supported. Use one of s b c d o x e f g n %");
  if (conversion == 's' || conversion == 'b' || value.is_null()) {
    const bool truth = !value.is_null() && (!type.Is(TypeId::kBoolean) || value.AsBoolean());
    const std::string text = ToText(conversion == 'b' ? Value::Boolean(truth) : value);
    return text.substr(0, SkipCharacters(text, 0, specifier.precision.value_or(text.size())));
  }
  if (std::string_view("efg").contains(conversion)) {
    if (!type.IsFloating()) FailSpecifier(specifier, Format("cannot format {}. Cast it to DOUBLE", type.ToSql()));
    return FormatFloating(specifier, value.AsDouble());
  }
  if (!type.IsIntegral() && !type.IsDatetime() && !type.IsAnsiInterval()) {
    FailSpecifier(specifier, Format("cannot format {}. Cast it to BIGINT", type.ToSql()));
  }
  return conversion == 'c' ? FormatCharacter(specifier, value.AsInt64()) : FormatInteger(specifier, value);
}

void AppendAligned(const Specifier& specifier, std::string_view text, StringWriter& out) {
  const size_t spaces = specifier.width - std::min(specifier.width, CountCharacters(text));
  if (!specifier.Has('-')) std::fill_n(out.Extend(spaces), spaces, ' ');
  if (specifier.is_upper_case) {
    WriteUpperCase(text, out);
  } else {
    out.Append(text);
  }
  if (specifier.Has('-')) std::fill_n(out.Extend(spaces), spaces, ' ');
}

void FormatRow(std::string_view format, std::span<const Vector> arguments, size_t row, StringWriter& out) {
  size_t next_argument = 0;
  size_t argument = arguments.size();
  for (size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
    out.Append(format.substr(0, percent));
    format.remove_prefix(percent);
    const Specifier specifier = TakeSpecifier(format);
    if (specifier.conversion == '%' || specifier.conversion == 'n') {
      AppendAligned(specifier, specifier.conversion == '%' ? "%" : "\n", out);
      continue;
    }
    if (!specifier.Has('<')) argument = specifier.argument ? *specifier.argument : next_argument++;
    if (argument >= arguments.size()) FailSpecifier(specifier, "has no argument");
    AppendAligned(specifier, Convert(specifier, arguments[argument].GetValue(row)), out);
  }
  out.Append(format);
}

Vector FormatStrings(const KernelInput& input) {
  const VectorReader<StringRef> formats(input.arguments[0]);
  StringWriter out;
  return BuildRows({input.arguments.first(1), input.rows, input.position}, TypeId::kString,
                   [&](size_t row, VectorBuilder& results) {
                     out.Truncate(0);
                     FormatRow(formats[row].view(), input.arguments.subspan(1), row, out);
                     results.AppendString(out.view());
                   });
}

ScalarBinding BindFormatString(const BindRequest& request) {
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kString)};
  for (const Argument& argument : request.arguments.subspan(1)) {
    const bool needs_cast = argument.type.IsNested() || argument.type.Is(TypeId::kCalendarInterval);
    types.push_back(needs_cast ? TypeId::kString : argument.type);
  }
  return {.signature = {std::move(types), TypeId::kString, request.arguments[0].nullable}, .kernel = FormatStrings};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"format_string", "printf"},
                       .summary = "format_string(format, values...): the values in a format of Java's Formatter.",
                       .example = "SELECT format_string('%s: %05.1f', 'x', 2.25D)",
                       .result = "x: 002.3",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindFormatString}});
}

const FunctionFamily kFormatString{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
