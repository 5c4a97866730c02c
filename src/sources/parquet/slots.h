#pragma once

#include <parquet/types.h>

#include "column/vector.h"

namespace firesteel::core::parquet_files {

/// An INT96 is the nanoseconds of a day, and then this day's number.
inline constexpr int64_t kJulianDayOfEpoch = 2'440'588;
inline constexpr size_t kInt96Bytes = 12;

inline bool IsInMillis(const ::parquet::LogicalType& logical) {
  return logical.is_timestamp() && static_cast<const ::parquet::TimestampLogicalType&>(logical).time_unit() ==
                                       ::parquet::LogicalType::TimeUnit::MILLIS;
}

/// A vector of what `convert` gives for each slot of a flat vector without NULLs.
template <typename From, typename Convert>
Vector ConvertSlots(const Vector& input, const DataType& type, const Convert& convert) {
  using To = decltype(convert(From{}));
  const size_t size = input.size();
  Buffer slots = Buffer::Allocate<To>(size);
  To* const converted = slots.mutable_data<To>();
  const From* const values = input.values<From>();
  for (size_t row = 0; row < size; ++row) converted[row] = convert(values[row]);
  return Vector::Flat(type, size, std::move(slots));
}

}  // namespace firesteel::core::parquet_files
