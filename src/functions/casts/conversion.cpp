#include "functions/casts/conversion.h"

#include <cmath>
#include <limits>
#include <string>

#include "formats/decimals.h"
#include "functions/literal_text.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kMalformedNumber{"CAST_INVALID_INPUT", "22018", ErrorKind::kNumberFormat};
constexpr ErrorClass kMalformedDatetime{"CAST_INVALID_INPUT", "22018", ErrorKind::kDateTime};
constexpr ErrorClass kMalformedBoolean{"CAST_INVALID_INPUT", "22018", ErrorKind::kRuntime};
constexpr ErrorClass kMalformedYearMonth{"INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING", "22006",
                                         ErrorKind::kIllegalArgument};
constexpr ErrorClass kMalformedDayTime{"INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE", "22006",
                                       ErrorKind::kIllegalArgument};
constexpr ErrorClass kCastOverflow{"CAST_OVERFLOW", "22003", ErrorKind::kArithmetic};
constexpr ErrorClass kDecimalOverflow{"NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003", ErrorKind::kArithmetic};
constexpr ErrorClass kTooManyDigits{"NUMERIC_OUT_OF_SUPPORTED_RANGE", "22003", ErrorKind::kArithmetic};

const ErrorClass& MalformedClass(const DataType& to) {
  if (to.IsNumeric()) return kMalformedNumber;
  if (to.IsDatetime() || to.Is(TypeId::kTime)) return kMalformedDatetime;
  if (to.Is(TypeId::kYearMonthInterval)) return kMalformedYearMonth;
  return to.Is(TypeId::kDayTimeInterval) ? kMalformedDayTime : kMalformedBoolean;
}

const ErrorClass& OverflowClass(const Value& value, const DataType& to) {
  if (!to.Is(TypeId::kDecimal)) return kCastOverflow;
  const bool beyond_any_decimal =
      value.type().Is(TypeId::kString) && !ParseDecimal(Trim(value.AsString()), DataType::kMaxPrecision, 0);
  return beyond_any_decimal ? kTooManyDigits : kDecimalOverflow;
}

std::string Describe(const Value& value, const TimeZone& zone) {
  constexpr size_t kLongestShown = 200;
  std::string text = LiteralSql(value, zone);
  if (text.size() <= kLongestShown) return text;
  size_t end = kLongestShown;
  while (end > 0 && IsContinuationByte(text[end])) --end;
  return text.substr(0, end) + "...'";
}

template <typename From, typename To>
Buffer StaticCastAll(const Vector& input) {
  if constexpr (!std::is_constructible_v<double, From> || !std::is_constructible_v<double, To> ||
                (std::is_floating_point_v<From> && !std::is_floating_point_v<To>)) {
    FailInternally("slots are converted only where static_cast is defined for all values");
  } else {
    const size_t rows = input.size();
    Buffer buffer = Buffer::Allocate<To>(rows);
    const From* __restrict values = input.values<From>();
    To* __restrict results = buffer.mutable_data<To>();
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t holds a number here.
    for (size_t row = 0; row < rows; ++row) results[row] = static_cast<To>(values[row]);
    return buffer;
  }
}

}  // namespace

Vector ConvertSlots(const Vector& input, const DataType& type) {
  if (input.encoding() == Encoding::kNarrow) return ConvertSlots(input.base(), type);
  if (input.type().physical() == type.physical()) return input.WithType(type);
  Buffer values = VisitScalarType(input.type().physical(), [&]<typename From> {
    return VisitScalarType(type.physical(), [&]<typename To> { return StaticCastAll<From, To>(input); });
  });
  std::optional<Bounds> bounds = type.physical() <= PhysicalType::kInt64 ? input.bounds() : std::nullopt;
  if (bounds && (bounds->min < RangeOf(type).min || bounds->max > RangeOf(type).max)) bounds.reset();
  return Vector::Flat(type, input.size(), std::move(values), input.null_buffer(), bounds);
}

Bounds RangeOf(const DataType& type) {
  if (type.Is(TypeId::kDecimal)) {
    const auto largest = static_cast<int64_t>(kPowersOfTen[type.precision()] - 1);
    return {.min = -largest, .max = largest};
  }
  return VisitIntegerType(type.physical(), []<typename T> {
    return Bounds{.min = std::numeric_limits<T>::min(), .max = std::numeric_limits<T>::max()};
  });
}

int64_t TruncateSaturating(double value, Bounds range) {
  if (value >= static_cast<double>(range.max)) return range.max;
  if (value <= static_cast<double>(range.min)) return range.min;
  return std::isnan(value) ? 0 : static_cast<int64_t>(value);
}

CastResult<int64_t> TruncateChecked(double value, Bounds range) {
  const double whole = std::trunc(value);
  if (whole >= static_cast<double>(range.min) && whole <= static_cast<double>(range.max)) {
    return TruncateSaturating(value, range);
  }
  return std::unexpected(CastFault::kOverflow);
}

void CastFaults::Add(size_t row, CastFault fault) {
  const DataType& to = conversion_.to;
  // Spark's intervals are strict with ANSI mode off too.
  const bool strict = to.IsAnsiInterval() || conversion_.from.IsAnsiInterval();
  const bool raises = conversion_.mode == ErrorMode::kAnsi || (conversion_.mode == ErrorMode::kLegacy && strict);
  if (raises && fault != CastFault::kNull) {
    const Value value = input_.GetValue(row);
    const bool malformed = fault == CastFault::kMalformed;
    Fail(malformed ? MalformedClass(to) : OverflowClass(value, to),
         "The {} value {} {} {}. Use try_cast to get NULL for such values.", conversion_.from.ToSql(),
         Describe(value, conversion_.zone), malformed ? "is not a valid" : "does not fit in", to.ToSql());
  }
  if (!nulls_.exists()) nulls_ = Buffer::Zeroed(input_.size());
  nulls_.mutable_data<uint8_t>()[row] = 1;
}

}  // namespace firesteel::core
