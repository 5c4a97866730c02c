#pragma once

#include <cstdint>

#include "functions/function.h"

namespace firesteel::core {

inline constexpr ErrorClass kImpossibleCast{"DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "42K09", ErrorKind::kAnalysis};
inline constexpr ErrorClass kKeyNotOrderable{"GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "42822", ErrorKind::kAnalysis};

/// Throws unless the first argument is a VARIANT or an untyped NULL: nothing else is converted.
void ExpectVariant(const BindRequest& request);

/// Where the bytes of values would be compared. Equal variants need not have equal bytes.
enum class KeyUse : uint8_t { kGrouping, kSetOperation, kHash };

/// Throws if the type holds a VARIANT.
void RefuseVariantKey(const DataType& type, KeyUse use);

}  // namespace firesteel::core
