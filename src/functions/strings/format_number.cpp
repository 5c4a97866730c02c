#include <algorithm>
#include <cmath>

#include "formats/numbers.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/strings/number_digits.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidNumberFormat{"INVALID_FORMAT", "42601", ErrorKind::kIllegalArgument};
constexpr std::string_view kNumberCharacters = "#0,.";

/// The text before and after the digits.
struct Affixes {
  std::string prefix;
  std::string suffix;
};

/// A pattern of Java's DecimalFormat. The default is "#,##0".
struct NumberFormat {
  Affixes positive;
  Affixes negative{.prefix = "-"};
  size_t min_whole_digits = 1;
  size_t min_places = 0;
  size_t max_places = 0;
  size_t group_size = 3;  ///< 0 for no groups.
  bool is_percentage = false;
};

/// Splits "$#,##0.00 net" into its affixes and the part between, which it returns.
std::string_view SplitAffixes(std::string_view pattern, Affixes& affixes) {
  const size_t begin = std::min(pattern.find_first_of(kNumberCharacters), pattern.size());
  const size_t end = std::min(pattern.find_first_not_of(kNumberCharacters, begin), pattern.size());
  affixes = {std::string(pattern.substr(0, begin)), std::string(pattern.substr(end))};
  if (affixes.suffix.starts_with('E') || pattern.contains('\'') || pattern.contains("¤") || pattern.contains("‰")) {
    Fail(kUnsupportedFeature, "format_number does not support exponents, quotes, ¤ or ‰ in '{}'. Use format_string.",
         pattern);
  }
  return pattern.substr(begin, end - begin);
}

NumberFormat ParseNumberFormat(std::string_view pattern) {
  NumberFormat format;
  if (pattern.empty()) return format;
  const std::string_view positive = pattern.substr(0, pattern.find(';'));
  const std::string_view number = SplitAffixes(positive, format.positive);
  format.negative = {"-" + format.positive.prefix, format.positive.suffix};
  if (positive.size() + 1 < pattern.size()) SplitAffixes(pattern.substr(positive.size() + 1), format.negative);

  const std::string_view whole = number.substr(0, number.find('.'));
  const std::string_view fraction = number.substr(std::min(whole.size() + 1, number.size()));
  if (whole.contains("0#") || whole.ends_with(',') || fraction.contains("#0") ||
      fraction.find_first_of(",.") != std::string_view::npos ||
      format.positive.suffix.find_first_of(kNumberCharacters) != std::string::npos) {
    Fail(kInvalidNumberFormat, "'{}' is not a number format. Write one such as '#,##0.00'.", pattern);
  }
  format.min_whole_digits = static_cast<size_t>(std::ranges::count(whole, '0'));
  format.min_places = static_cast<size_t>(std::ranges::count(fraction, '0'));
  format.max_places = fraction.size();
  format.group_size = whole.contains(',') ? whole.size() - whole.rfind(',') - 1 : 0;
  format.is_percentage = positive.contains('%');
  // Java reads "#.#" as "0.#", and ".#" as ".0".
  if (!number.contains('0') && number.contains('.')) (whole.empty() ? format.min_places : format.min_whole_digits) = 1;
  format.min_places = std::min(format.min_places, format.max_places);
  return format;
}

NumberDigits DigitsOfDouble(double magnitude, size_t places) {
  const ShortestDigits printed = FindShortestDigits(magnitude);
  if (-printed.exponent <= static_cast<int64_t>(places))
    return ToDigits(printed.digits, -printed.exponent, places, Rounding::kHalfEven);
  // A tie is judged by the exact binary value, not by the printed digits.
  const std::string text = Format("{:.{}f}", magnitude, places);
  const std::string whole = text.substr(0, text.find('.'));
  return {whole == "0" ? "" : whole, text.substr(text.size() - places)};
}

std::string JoinDigits(NumberDigits digits, const NumberFormat& format) {
  digits.fraction.resize(std::max(digits.fraction.find_last_not_of('0') + 1, format.min_places));
  const size_t min_whole_digits = std::max<size_t>(format.min_whole_digits, digits.fraction.empty() ? 1 : 0);
  if (digits.whole.size() < min_whole_digits) digits.whole.insert(0, min_whole_digits - digits.whole.size(), '0');
  const std::string whole = format.group_size == 0 ? digits.whole : GroupDigits(digits.whole, format.group_size);
  return digits.fraction.empty() ? whole : Format("{}.{}", whole, digits.fraction);
}

std::string FormatNumber(const Value& number, const NumberFormat& format) {
  std::string text;
  bool is_negative = false;
  if (number.type().IsFloating()) {
    const double value = number.AsDouble() * (format.is_percentage ? 100 : 1);
    if (std::isnan(value)) return "NaN";
    is_negative = std::signbit(value);
    text = std::isinf(value) ? "∞" : JoinDigits(DigitsOfDouble(std::abs(value), format.max_places), format);
  } else {
    const int scale = (number.type().Is(TypeId::kDecimal) ? number.type().scale() : 0) - (format.is_percentage ? 2 : 0);
    is_negative = number.AsInt128() < 0;
    text = JoinDigits(ToDigits(number.AsInt128(), scale, format.max_places, Rounding::kHalfEven), format);
  }
  const Affixes& affixes = is_negative ? format.negative : format.positive;
  return affixes.prefix + text + affixes.suffix;
}

/// From a pattern or a number of places. Nothing for a negative number.
std::optional<NumberFormat> ReadFormat(const Value& format) {
  constexpr int64_t kMostPlaces = 340;  // As Java has for a double, and more than any decimal needs.
  if (format.type().Is(TypeId::kString)) return ParseNumberFormat(format.AsString());
  if (format.AsInt64() < 0) return std::nullopt;
  const auto places = static_cast<size_t>(std::min(format.AsInt64(), kMostPlaces));
  return NumberFormat{.min_places = places, .max_places = places};
}

Vector FormatNumbers(const KernelInput& input) {
  return BuildRows(input, TypeId::kString, [&](size_t row, VectorBuilder& results) {
    if (const std::optional<NumberFormat> format = ReadFormat(input.arguments[1].GetValue(row))) {
      results.AppendString(FormatNumber(input.arguments[0].GetValue(row), *format));
    } else {
      results.AppendNull();
    }
  });
}

ScalarBinding BindFormatNumber(const BindRequest& request) {
  if (request.arguments[0].type.Is(TypeId::kString)) FailArgumentType(request, 0, "NUMERIC");
  const bool has_pattern = request.arguments[1].type.Is(TypeId::kString);
  return {
      .signature = {{ExpectNumeric(request, 0), ExpectType(request, 1, has_pattern ? TypeId::kString : TypeId::kInt)},
                    TypeId::kString,
                    true},
      .kernel = FormatNumbers,
      .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"format_number"},
       .summary = "A number with thousands separators and that many decimal places, or in a pattern such as '#,##0.0'.",
       .example = "SELECT format_number(1234.567, 2)",
       .result = "1,234.57",
       .min_arguments = 2,
       .body = ScalarFunction{BindFormatNumber}});
}

const FunctionFamily kFormatNumber{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
