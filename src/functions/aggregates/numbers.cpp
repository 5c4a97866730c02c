#include "functions/aggregates/numbers.h"

#include <algorithm>
#include <limits>
#include <span>
#include <type_traits>

namespace firesteel::core {
namespace {

template <typename Slot, typename Number>
Slot ToSlot(Number number) {
  if constexpr (std::is_floating_point_v<Number> && !std::is_floating_point_v<Slot>) {
    // The largest BIGINT rounds up on its way to DOUBLE.
    if (number >= static_cast<Number>(std::numeric_limits<Slot>::max())) return std::numeric_limits<Slot>::max();
  }
  return static_cast<Slot>(number);
}

template <typename Slot, typename Number>
Buffer ToSlots(std::span<const Number> numbers) {
  Buffer buffer = Buffer::Allocate<Slot>(numbers.size());
  std::ranges::transform(numbers, buffer.mutable_data<Slot>(), [](Number number) { return ToSlot<Slot>(number); });
  return buffer;
}

/// VisitScalarType for a type that is known to be stored as a number.
template <typename Visitor>
Buffer VisitNumberType(const DataType& type, const Visitor& visit) {
  return VisitScalarType(type.physical(), [&]<typename T> -> Buffer {
    if constexpr (std::is_same_v<T, StringRef>) {
      FailInternally("the type is stored as a number");
    } else {
      return visit.template operator()<T>();
    }
  });
}

template <typename Number>
Vector FlatNumbers(const DataType& type, std::span<const Number> values, Buffer nulls) {
  Buffer slots = VisitNumberType(type, [&]<typename Slot> { return ToSlots<Slot>(values); });
  return Vector::Flat(type, values.size(), std::move(slots), std::move(nulls));
}

}  // namespace

Vector NumbersAs(const DataType& type, const BudgetVector<Int128>& values, Buffer nulls) {
  if (type.Is(TypeId::kDecimal) && type.physical() == PhysicalType::kInt128 && std::ranges::all_of(values, FitsInt64)) {
    return Vector::Narrow(type, FlatNumbers<Int128>(TypeId::kLong, values, std::move(nulls)));
  }
  return FlatNumbers<Int128>(type, values, std::move(nulls));
}

Vector NumbersAs(const DataType& type, const BudgetVector<double>& values, Buffer nulls) {
  return FlatNumbers<double>(type, values, std::move(nulls));
}

Vector SlotsAsDoubles(const Vector& numbers) {
  Vector flat = numbers.Flatten();
  if (flat.type().Is(TypeId::kDouble)) return flat;
  Buffer slots = VisitNumberType(
      flat.type(), [&]<typename Number> { return ToSlots<double, Number>({flat.values<Number>(), flat.size()}); });
  return Vector::Flat(TypeId::kDouble, flat.size(), std::move(slots), flat.null_buffer());
}

}  // namespace firesteel::core
