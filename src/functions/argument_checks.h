#pragma once

#include <cstddef>
#include <string_view>

#include "functions/function.h"

// What scalar functions ask of their arguments beyond the conversions of coercion.h.
namespace firesteel::core {

inline constexpr ErrorClass kWrongArgumentCount{"WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "42605", ErrorKind::kAnalysis};
inline constexpr ErrorClass kPositionIsZero{"INVALID_INDEX_OF_ZERO", "22003", ErrorKind::kRuntime};
inline constexpr ErrorClass kArgumentTypesDiffer{"DATATYPE_MISMATCH.DATA_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
inline constexpr ErrorClass kArgumentOutOfRange{"DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "42K09", ErrorKind::kAnalysis};

/// Whether implicit conversions follow the ANSI rules. Unlike the error mode, a name with "try_" does not change this.
inline bool UsesAnsiTypes(const BindRequest& request) { return request.settings.Get(kAnsiEnabled); }

/// The type of an argument that must be an array, or a map. Throws if it is not.
const DataType& ExpectArray(const BindRequest& request, size_t index);
const DataType& ExpectMap(const BindRequest& request, size_t index);

/// Whether `type` is a map or has one at any depth.
bool ContainsMap(const DataType& type);

/// Throws unless values of `type` can be compared.
void ExpectOrderable(const BindRequest& request, const DataType& type);

/// Throw for an operator whose two operands have no common type, or have one that is not `expected`.
[[noreturn]] void FailOperandsDiffer(const BindRequest& request);
[[noreturn]] void FailOperandType(const BindRequest& request, const DataType& type, std::string_view expected);

}  // namespace firesteel::core
