#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <type_traits>

#include "formats/time_zone.h"
#include "functions/cast.h"

// What the families of casts share. Their kernels take flat or narrow vectors.
namespace firesteel::core {

/// One cast between two different types.
struct Conversion {
  DataType from;
  DataType to;
  ErrorMode mode;
  TimeZone zone;  ///< The session's, if either type is TIMESTAMP.
};

CastKernel BindNumericCast(const Conversion& conversion);
CastKernel BindTemporalCast(const Conversion& conversion);
CastKernel BindCastFromString(const Conversion& conversion);

enum class TextStyle : uint8_t { kCast, kLegacyCast, kShow };

/// The rows of any vector as strings.
Vector ToText(const Vector& input, TextStyle style, const TimeZone& zone);

/// The numbers of `input` in the slots of `type`, as static_cast converts them: integers wrap. Not for floating-point
/// numbers to integers.
Vector ConvertSlots(const Vector& input, const DataType& type);

/// The values that a type stored in up to 64 bits can hold.
Bounds RangeOf(const DataType& type);

/// Why a row does not convert. In ANSI mode all but kNull are errors.
enum class CastFault : uint8_t { kNull, kMalformed, kOverflow };

template <typename T>
using CastResult = std::expected<T, CastFault>;

template <typename T>
CastResult<T> ValueOr(const std::optional<T>& value, CastFault fault) {
  return value ? CastResult<T>(*value) : std::unexpected(fault);
}

inline CastResult<int64_t> WithinRange(Int128 value, Bounds range) {
  if (value < range.min || value > range.max) return std::unexpected(CastFault::kOverflow);
  return static_cast<int64_t>(value);
}

/// Drops the fraction as Java does: NaN is 0, and a value out of range becomes the nearest one in it.
int64_t TruncateSaturating(double value, Bounds range);

/// The same, but NaN and values out of range overflow.
CastResult<int64_t> TruncateChecked(double value, Bounds range);

/// Collects the rows of one cast that do not convert.
class CastFaults {
 public:
  CastFaults(const Conversion& conversion, const Vector& input) : conversion_(conversion), input_(input) {}

  /// Throws in ANSI mode. Otherwise the row becomes NULL.
  void Add(size_t row, CastFault fault);

  /// A 1 for each row added. It does not exist if there is none.
  const Buffer& nulls() const { return nulls_; }

 private:
  const Conversion& conversion_;
  const Vector& input_;
  Buffer nulls_;
};

/// A type that is stored as T.
template <typename T>
DataType StorageType() {
  if (std::is_same_v<T, int32_t>) return TypeId::kInt;
  if (std::is_same_v<T, int64_t>) return TypeId::kLong;
  if (std::is_same_v<T, float>) return TypeId::kFloat;
  if (std::is_same_v<T, double>) return TypeId::kDouble;
  if (std::is_same_v<T, Int128>) return TypeId::kCalendarInterval;
  return TypeId::kString;
}

/// A kernel that applies `convert`, from a From to a CastResult, to each row that is not NULL. Slots are widened to
/// From before and narrowed to the result's type after, so one loop serves types of every width.
template <typename From, typename Convert>
CastKernel ConvertEachRow(const Conversion& conversion, Convert convert) {
  using To = typename std::invoke_result_t<Convert, From>::value_type;
  return [conversion, convert](const Vector& input) {
    const Vector source = ConvertSlots(input, StorageType<From>());
    const From* values = source.values<From>();
    const uint8_t* nulls = source.nulls();
    const size_t rows = source.size();
    Buffer buffer = Buffer::Allocate<To>(rows);
    To* results = buffer.mutable_data<To>();
    CastFaults faults(conversion, input);
    for (size_t row = 0; row < rows; ++row) {
      const CastResult<To> result = nulls != nullptr && nulls[row] != 0 ? To{} : convert(values[row]);
      if (!result) faults.Add(row, result.error());
      results[row] = result.value_or(To{});
    }
    Buffer all_nulls = UniteNulls(source.null_buffer(), faults.nulls(), rows);
    return ConvertSlots(Vector::Flat(StorageType<To>(), rows, std::move(buffer), std::move(all_nulls)), conversion.to);
  };
}

}  // namespace firesteel::core
