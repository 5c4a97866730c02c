#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "formats/intervals.h"
#include "formats/times.h"
#include "functions/casts/conversion.h"

namespace firesteel::core {
namespace {

/// `parse` gives an optional, which is empty for malformed text.
template <typename Parse>
CastKernel ParseEachRow(const Conversion& conversion, Parse parse) {
  return ConvertEachRow<StringRef>(
      conversion, [parse](const StringRef& text) { return ValueOr(parse(Trim(text.view())), CastFault::kMalformed); });
}

CastKernel BindToInteger(const Conversion& conversion) {
  const auto parse = conversion.mode == ErrorMode::kLegacy ? ParseTruncatedInteger : ParseInteger;
  return ParseEachRow(conversion, [parse, range = RangeOf(conversion.to)](std::string_view text) {
    const std::optional<int64_t> value = parse(text);
    return value && *value >= range.min && *value <= range.max ? value : std::nullopt;
  });
}

template <typename T, auto kParse>
CastKernel BindToFloating(const Conversion& conversion) {
  return ParseEachRow(conversion, [](std::string_view text) {
    const std::optional<T> value = kParse(text);
    return value ? value : std::optional<T>(ParseSpecialFloating(text));
  });
}

CastKernel BindToDecimal(const Conversion& conversion) {
  return ConvertEachRow<StringRef>(conversion, [to = conversion.to](const StringRef& text) -> CastResult<Int128> {
    const std::expected<Int128, DecimalFault> value = ParseDecimal(Trim(text.view()), to.precision(), to.scale());
    if (value) return *value;
    return std::unexpected(value.error() == DecimalFault::kMalformed ? CastFault::kMalformed : CastFault::kOverflow);
  });
}

CastKernel BindToCalendarInterval(const Conversion& conversion) {
  return ConvertEachRow<StringRef>(conversion, [](const StringRef& text) -> CastResult<Int128> {
    const std::optional<MultiUnitInterval> interval = ParseMultiUnitInterval(text.view());
    if (!interval) return std::unexpected(CastFault::kNull);
    return interval->value.Pack();
  });
}

}  // namespace

CastKernel BindCastFromString(const Conversion& conversion) {
  const DataType& to = conversion.to;
  switch (to.id()) {
    case TypeId::kBinary:
      return [](const Vector& input) { return input.WithType(TypeId::kBinary); };
    case TypeId::kBoolean:
      return ParseEachRow(conversion, [](std::string_view text) { return std::optional<int32_t>(ParseBoolean(text)); });
    case TypeId::kFloat:
      return BindToFloating<float, ParseFloat>(conversion);
    case TypeId::kDouble:
      return BindToFloating<double, ParseDouble>(conversion);
    case TypeId::kDecimal:
      return BindToDecimal(conversion);
    case TypeId::kDate:
      return ParseEachRow(conversion, ParseDate);
    case TypeId::kTimestamp:
      return ParseEachRow(conversion,
                          [zone = conversion.zone](std::string_view text) { return ParseTimestamp(text, zone); });
    case TypeId::kTimestampNtz:
      return ParseEachRow(conversion, ParseTimestampNtz);
    case TypeId::kTime:
      return ParseEachRow(conversion, ParseTime);
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return ParseEachRow(conversion, [to](std::string_view text) { return ParseInterval(text, to); });
    case TypeId::kCalendarInterval:
      return BindToCalendarInterval(conversion);
    default:
      return BindToInteger(conversion);
  }
}

}  // namespace firesteel::core
