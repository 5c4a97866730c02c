#include <cmath>

#include "column/vector_builder.h"
#include "formats/decimals.h"
#include "functions/casts/conversion.h"

// Casts among booleans and numbers.
namespace firesteel::core {
namespace {

int ScaleOf(const DataType& type) { return type.Is(TypeId::kDecimal) ? type.scale() : 0; }

CastKernel BindStaticCast(const DataType& to) {
  return [to](const Vector& input) { return ConvertSlots(input, to); };
}

/// Bounds for the unscaled values of a vector, if they are stored in up to 64 bits. Scans only if the bounds that are
/// known already are not `good_enough`; gives nothing if the scanned ones are not either.
template <typename Predicate>
std::optional<Bounds> FindBoundsThat(const Vector& input, Predicate good_enough) {
  const Vector& slots = input.is_flat() ? input : input.base();
  if (slots.type().physical() > PhysicalType::kInt64) return std::nullopt;
  const Bounds known = slots.bounds().value_or(RangeOf(slots.type()));
  if (good_enough(known)) return known;
  const Bounds found = FindBounds(slots).value_or(Bounds{});
  return good_enough(found) ? std::optional(found) : std::nullopt;
}

/// Applies `convert` to every slot as a 64-bit integer, under NULLs too, so that the loop vectorises.
template <typename To, typename Convert>
Vector ConvertAll(const Vector& input, std::optional<Bounds> bounds, Convert convert) {
  const Vector source = ConvertSlots(input, TypeId::kLong);
  const size_t rows = source.size();
  Buffer buffer = Buffer::Allocate<To>(rows);
  const int64_t* __restrict values = source.values<int64_t>();
  To* __restrict results = buffer.mutable_data<To>();
  for (size_t row = 0; row < rows; ++row) results[row] = convert(values[row]);
  return Vector::Flat(StorageType<To>(), rows, std::move(buffer), source.null_buffer(), bounds);
}

CastKernel BindIntegerToInteger(const Conversion& conversion) {
  if (conversion.from.id() < conversion.to.id() || conversion.mode == ErrorMode::kLegacy) {
    return BindStaticCast(conversion.to);
  }
  const Bounds range = RangeOf(conversion.to);
  const CastKernel checked =
      ConvertEachRow<int64_t>(conversion, [range](int64_t value) { return WithinRange(value, range); });
  return [to = conversion.to, range, checked](const Vector& input) {
    const auto fits = [&](Bounds bounds) { return bounds.min >= range.min && bounds.max <= range.max; };
    return FindBoundsThat(input, fits) ? ConvertSlots(input, to) : checked(input);
  };
}

CastKernel BindFloatingToInteger(const Conversion& conversion) {
  if (conversion.mode != ErrorMode::kLegacy) {
    return ConvertEachRow<double>(
        conversion, [range = RangeOf(conversion.to)](double value) { return TruncateChecked(value, range); });
  }
  // Java reaches the small integers by way of an int.
  const Bounds range = RangeOf(conversion.to.Is(TypeId::kLong) ? TypeId::kLong : TypeId::kInt);
  return ConvertEachRow<double>(
      conversion, [range](double value) { return CastResult<int64_t>(TruncateSaturating(value, range)); });
}

CastKernel BindDecimalToInteger(const Conversion& conversion) {
  const Int128 divisor = kPowersOfTen[conversion.from.scale()];
  const bool wraps = conversion.mode == ErrorMode::kLegacy;
  return ConvertEachRow<Int128>(conversion, [divisor, wraps, range = RangeOf(conversion.to)](Int128 unscaled) {
    const Int128 whole = unscaled / divisor;
    return wraps ? static_cast<int64_t>(whole) : WithinRange(whole, range);
  });
}

CastKernel BindDecimalToFloating(const Conversion& conversion) {
  const int scale = conversion.from.scale();
  if (conversion.to.Is(TypeId::kFloat)) {
    return ConvertEachRow<Int128>(
        conversion, [scale](Int128 unscaled) { return CastResult<float>(DecimalToFloat(unscaled, scale)); });
  }
  CastKernel general = ConvertEachRow<Int128>(
      conversion, [scale](Int128 unscaled) { return CastResult<double>(DecimalToDouble(unscaled, scale)); });
  if (scale > DataType::kMaxShortPrecision) return general;
  return [general, divisor = static_cast<double>(kPowersOfTen[scale])](const Vector& input) {
    constexpr int64_t kExactLimit = int64_t{1} << 53U;
    const auto exact = [](Bounds bounds) { return bounds.min > -kExactLimit && bounds.max < kExactLimit; };
    if (!FindBoundsThat(input, exact)) return general(input);
    return ConvertAll<double>(input, {}, [divisor](int64_t value) { return static_cast<double>(value) / divisor; });
  };
}

CastKernel BindFloatingToDecimal(const Conversion& conversion) {
  return ConvertEachRow<double>(conversion, [to = conversion.to](double value) {
    return ValueOr(DoubleToDecimal(value, to.precision(), to.scale()),
                   std::isfinite(value) ? CastFault::kOverflow : CastFault::kNull);
  });
}

/// From a boolean, an integer or a decimal.
CastKernel BindExactToDecimal(const Conversion& conversion) {
  const DataType& to = conversion.to;
  const int from_scale = ScaleOf(conversion.from);
  CastKernel general = ConvertEachRow<Int128>(conversion, [from_scale, to](Int128 unscaled) {
    return ValueOr(Rescale(unscaled, from_scale, to.precision(), to.scale()), CastFault::kOverflow);
  });
  const int shift = to.scale() - from_scale;
  if (shift < 0 || shift > DataType::kMaxShortPrecision) return general;

  return [general, to, factor = static_cast<int64_t>(kPowersOfTen[shift])](const Vector& input) {
    const auto fits = [&](Int128 value) { return FitsInt64(value) && FitsPrecision(value, to.precision()); };
    const std::optional<Bounds> bounds = FindBoundsThat(
        input, [&](Bounds found) { return fits(Int128{found.min} * factor) && fits(Int128{found.max} * factor); });
    if (!bounds) return general(input);
    const auto multiply = [factor](int64_t value) {
      return static_cast<int64_t>(static_cast<uint64_t>(value) * static_cast<uint64_t>(factor));
    };
    const Vector unscaled =
        factor == 1 ? ConvertSlots(input, TypeId::kLong)
                    : ConvertAll<int64_t>(input, Bounds{multiply(bounds->min), multiply(bounds->max)}, multiply);
    return to.physical() == PhysicalType::kInt64 ? unscaled.WithType(to) : Vector::Narrow(to, unscaled);
  };
}

/// Big-endian bytes.
Vector IntegersToBinary(const Vector& input) {
  const size_t width = ByteWidth(input.type().physical());
  const VectorReader<int64_t> values(ConvertSlots(input, TypeId::kLong));
  VectorBuilder builder(TypeId::kBinary, input.size());
  for (size_t row = 0; row < input.size(); ++row) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(int64_t)>>(std::byteswap(values[row]));
    builder.Append(StringRef(std::string_view(bytes.data(), bytes.size()).substr(bytes.size() - width)));
  }
  return builder.Finish().WithMoreNulls(input.null_buffer());
}

}  // namespace

CastKernel BindNumericCast(const Conversion& conversion) {
  const DataType& from = conversion.from;
  const DataType& to = conversion.to;
  if (to.Is(TypeId::kBinary)) return IntegersToBinary;
  if (to.Is(TypeId::kBoolean)) {
    return ConvertEachRow<double>(conversion, [](double value) { return CastResult<int32_t>(value != 0 ? 1 : 0); });
  }
  if (to.Is(TypeId::kDecimal))
    return from.IsFloating() ? BindFloatingToDecimal(conversion) : BindExactToDecimal(conversion);
  if (to.IsFloating()) return from.Is(TypeId::kDecimal) ? BindDecimalToFloating(conversion) : BindStaticCast(to);
  if (from.IsFloating()) return BindFloatingToInteger(conversion);
  return from.Is(TypeId::kDecimal) ? BindDecimalToInteger(conversion) : BindIntegerToInteger(conversion);
}

}  // namespace firesteel::core
