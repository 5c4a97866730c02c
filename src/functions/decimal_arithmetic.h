#pragma once

#include <optional>

#include "base/int128.h"
#include "base/settings.h"
#include "column/data_type.h"

// Spark's decimal arithmetic: the types of results, and exact results rounded half away from zero.
namespace firesteel::core {

/// Whether a result of more than 38 digits gives up fractional digits to keep its whole ones.
inline const Setting<bool> kAllowPrecisionLoss{"spark.sql.decimalOperations.allowPrecisionLoss", "true"};

/// Both parts cut to 38 digits, as for sum() and avg().
DataType BoundedDecimal(int precision, int scale);

/// The type of a sum or difference, a product, a quotient and a remainder of two decimals.
DataType DecimalSumType(const DataType& left, const DataType& right, bool allow_precision_loss);
DataType DecimalProductType(const DataType& left, const DataType& right, bool allow_precision_loss);
DataType DecimalQuotientType(const DataType& left, const DataType& right, bool allow_precision_loss);
DataType DecimalRemainderType(const DataType& left, const DataType& right, bool allow_precision_loss);

/// The number unscaled / 10^scale.
struct ScaledDecimal {
  Int128 unscaled;
  int scale;
};

// Each gives the unscaled value in the type `result`, or nothing if it does not fit. A divisor must not be zero.
std::optional<Int128> AddDecimals(ScaledDecimal left, ScaledDecimal right, const DataType& result);
std::optional<Int128> MultiplyDecimals(ScaledDecimal left, ScaledDecimal right, const DataType& result);
std::optional<Int128> DivideDecimals(ScaledDecimal dividend, ScaledDecimal divisor, const DataType& result);

/// Has the sign of the dividend.
std::optional<Int128> DecimalRemainder(ScaledDecimal dividend, ScaledDecimal divisor, const DataType& result);

/// The quotient without its fraction, or nothing if that has more than 38 digits.
std::optional<Int128> DecimalWholeQuotient(ScaledDecimal dividend, ScaledDecimal divisor);

}  // namespace firesteel::core
