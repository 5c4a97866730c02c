#pragma once

#include <optional>

#include "column/data_type.h"
#include "formats/json/options.h"

// The types of semi-structured values, as Spark infers them. VOID stands for "not known yet", and the fields of a
// struct are in order of name.
namespace firesteel::core {

DataType InferJsonType(const JsonNode& value, const JsonReadOptions& options);

/// The narrowest type that holds the values of both. `fallback` is for the parts that have none.
DataType UniteInferredTypes(const DataType& left, const DataType& right, TypeId fallback = TypeId::kString);

/// The type without what no value has shown: VOID becomes STRING unless `drops_nulls`, and fields without a name or
/// a type go. Nothing if nothing is left.
std::optional<DataType> SettleInferredType(const DataType& type, bool drops_nulls);

}  // namespace firesteel::core
