#pragma once

#include <optional>
#include <span>
#include <vector>

#include "functions/function.h"

// Spark's implicit conversions. They differ with ANSI mode on and off.
namespace firesteel::core {

/// The type that UNION, CASE, coalesce() and array() bring both to, if any.
std::optional<DataType> WiderType(const DataType& left, const DataType& right, bool ansi);
std::optional<DataType> WiderType(std::span<const DataType> types, bool ansi);

/// The type at which =, < and join keys compare the two, if any.
std::optional<DataType> ComparisonType(const Argument& left, const Argument& right, bool ansi);

/// Whether a function that expects `to` accepts an argument of type `from`.
bool CanCastImplicitly(const DataType& from, const DataType& to, bool ansi);

/// The narrowest decimal that holds every value of an integral or decimal type.
DataType AsDecimal(const DataType& type);

/// Throws DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE for an argument. `expected` reads like "NUMERIC or INTERVAL".
[[noreturn]] void FailArgumentType(const BindRequest& request, size_t index, std::string_view expected);

/// The first of `accepted` that the argument has, else the first that it converts to implicitly. Throws if none.
DataType ExpectType(const BindRequest& request, size_t index, std::span<const DataType> accepted);
DataType ExpectType(const BindRequest& request, size_t index, const DataType& accepted);

/// The argument's own type if it is numeric, DOUBLE for a string or an untyped NULL. Throws otherwise.
DataType ExpectNumeric(const BindRequest& request, size_t index);

/// The value of an argument that must be constant, cast to `type`. Throws if it is not constant or does not convert.
Value ExpectConstant(const BindRequest& request, size_t index, const DataType& type);

/// The WiderType of all arguments from `first` on. Throws DATATYPE_MISMATCH.DATA_DIFF_TYPES if there is none.
DataType ExpectCommonType(const BindRequest& request, size_t first = 0);

bool AnyNullable(const BindRequest& request);

}  // namespace firesteel::core
