#include <algorithm>
#include <cmath>

#include "formats/calendar.h"
#include "formats/decimals.h"
#include "formats/intervals.h"
#include "formats/times.h"
#include "functions/casts/conversion.h"

// Casts from and to dates, times, timestamps and intervals, other than those with strings.
namespace firesteel::core {
namespace {

constexpr int kMicrosScale = 6;

CastKernel BindBetweenDatetimes(const Conversion& conversion) {
  const TimeZone from_zone = conversion.from.Is(TypeId::kTimestamp) ? conversion.zone : TimeZone();
  const TimeZone to_zone = conversion.to.Is(TypeId::kTimestamp) ? conversion.zone : TimeZone();
  if (conversion.to.Is(TypeId::kDate)) {
    return ConvertEachRow<int64_t>(
        conversion, [from_zone](int64_t micros) { return CastResult<int32_t>(DayOf(from_zone.ToLocal(micros))); });
  }
  const bool from_date = conversion.from.Is(TypeId::kDate);
  return ConvertEachRow<int64_t>(conversion, [from_date, from_zone, to_zone](int64_t value) -> CastResult<int64_t> {
    // Nearly every date is far from the ends of the range, and from a change of the clocks.
    if (constexpr int64_t kSafeDays = 100'000'000; from_date && std::abs(value) < kSafeDays) {
      const int32_t offset = to_zone.OffsetAt((value - 1) * kMicrosPerDay);
      if (offset == to_zone.OffsetAt((value + 1) * kMicrosPerDay)) {
        return (value * kMicrosPerDay) - (offset * kMicrosPerSecond);
      }
    }
    const std::optional<int64_t> local = from_date ? ToMicros(value) : from_zone.ToLocal(value);
    return ValueOr(local ? to_zone.ToInstant(*local) : std::nullopt, CastFault::kOverflow);
  });
}

/// A number counts seconds.
CastKernel BindNumberToTimestamp(const Conversion& conversion) {
  const DataType& from = conversion.from;
  const Bounds range = RangeOf(TypeId::kLong);
  if (from.Is(TypeId::kBoolean)) return [](const Vector& input) { return ConvertSlots(input, TypeId::kTimestamp); };
  if (from.IsIntegral()) {
    return ConvertEachRow<int64_t>(conversion, [range](int64_t seconds) {
      return CastResult<int64_t>(std::clamp<Int128>(Int128{seconds} * kMicrosPerSecond, range.min, range.max));
    });
  }
  if (from.Is(TypeId::kDecimal)) {
    return ConvertEachRow<Int128>(conversion, [shift = kMicrosScale - from.scale()](Int128 unscaled) {
      const UInt128 micros = shift < 0 ? unscaled / kPowersOfTen[-shift]
                                       : static_cast<UInt128>(unscaled) * static_cast<UInt128>(kPowersOfTen[shift]);
      return CastResult<int64_t>(static_cast<int64_t>(micros));  // Spark wraps here, in ANSI mode too.
    });
  }
  const bool saturates = conversion.mode == ErrorMode::kLegacy;
  return ConvertEachRow<double>(conversion, [range, saturates](double seconds) -> CastResult<int64_t> {
    if (!std::isfinite(seconds)) return std::unexpected(CastFault::kMalformed);
    const double micros = seconds * kMicrosPerSecond;
    return saturates ? TruncateSaturating(micros, range) : TruncateChecked(micros, range);
  });
}

CastKernel BindTimestampToNumber(const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.Is(TypeId::kBoolean)) return BindNumericCast(conversion);
  if (to.IsIntegral()) {
    return ConvertEachRow<int64_t>(conversion, [range = RangeOf(to)](int64_t micros) {
      return WithinRange(FloorDivide(micros, kMicrosPerSecond), range);
    });
  }
  if (to.IsFloating()) {
    return ConvertEachRow<double>(conversion,
                                  [](double micros) { return CastResult<double>(micros / kMicrosPerSecond); });
  }
  return ConvertEachRow<double>(conversion, [to](double micros) {
    return ValueOr(DoubleToDecimal(micros / kMicrosPerSecond, to.precision(), to.scale()), CastFault::kOverflow);
  });
}

/// A number counts the interval's last field. Its fraction is kept, even though the interval does not print it.
CastKernel BindNumberToInterval(const Conversion& conversion) {
  const int scale = conversion.from.Is(TypeId::kDecimal) ? conversion.from.scale() : 0;
  const int64_t unit = IntervalFieldSize(conversion.to.end_field());
  return ConvertEachRow<Int128>(
      conversion, [=, range = RangeOf(conversion.to)](Int128 unscaled) -> CastResult<int64_t> {
        // Digits past the 18th are far below a microsecond, and would overflow the product.
        const int kept_scale = std::min(scale, DataType::kMaxShortPrecision);
        Int128 product = 0;
        if (__builtin_mul_overflow(unscaled / kPowersOfTen[scale - kept_scale], unit, &product)) {
          return std::unexpected(CastFault::kOverflow);
        }
        return WithinRange(DivideHalfUp(product, kPowersOfTen[kept_scale]), range);
      });
}

CastKernel BindFromInterval(const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.IsAnsiInterval()) {
    const int64_t step = to.end_field() == IntervalField::kSecond ? 1 : IntervalFieldSize(to.end_field());
    return ConvertEachRow<int64_t>(conversion,
                                   [step](int64_t value) { return CastResult<int64_t>(value - (value % step)); });
  }
  const int64_t unit = IntervalFieldSize(conversion.from.end_field());
  if (to.IsIntegral()) {
    return ConvertEachRow<int64_t>(
        conversion, [unit, range = RangeOf(to)](int64_t value) { return WithinRange(value / unit, range); });
  }
  return ConvertEachRow<int64_t>(conversion, [unit, to](int64_t value) {
    return ValueOr(unit == kMicrosPerSecond ? Rescale(value, kMicrosScale, to.precision(), to.scale())
                                            : Rescale(value / unit, 0, to.precision(), to.scale()),
                   CastFault::kOverflow);
  });
}

/// A number counts the seconds since midnight.
CastKernel BindFromTime(const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.Is(TypeId::kTime)) {
    return ConvertEachRow<int64_t>(conversion, [precision = to.precision()](int64_t time) {
      return CastResult<int64_t>(TruncateTime(time, precision));
    });
  }
  if (to.IsIntegral()) {
    return ConvertEachRow<int64_t>(conversion, [range = RangeOf(to)](int64_t time) {
      return WithinRange(MicrosOfTime(time) / kMicrosPerSecond, range);
    });
  }
  return ConvertEachRow<int64_t>(conversion, [to](int64_t time) {
    return ValueOr(Rescale(MicrosOfTime(time), kMicrosScale, to.precision(), to.scale()), CastFault::kOverflow);
  });
}

}  // namespace

CastKernel BindTemporalCast(const Conversion& conversion) {
  const DataType& from = conversion.from;
  const DataType& to = conversion.to;
  if (from.Is(TypeId::kTime)) return BindFromTime(conversion);
  if (from.IsAnsiInterval()) return BindFromInterval(conversion);
  if (to.IsAnsiInterval()) return BindNumberToInterval(conversion);
  if (to.IsDatetime()) return from.IsDatetime() ? BindBetweenDatetimes(conversion) : BindNumberToTimestamp(conversion);
  if (from.Is(TypeId::kDate)) return [to](const Vector& input) { return Vector::Null(to, input.size()); };
  return BindTimestampToNumber(conversion);
}

}  // namespace firesteel::core
