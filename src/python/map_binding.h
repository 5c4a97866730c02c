#pragma once

#include <span>
#include <vector>

#include "analyzer/expr_binder.h"

// What the binders of functions that take and give tables share.
namespace firesteel::core {

/// A struct with a field for each term, under its column name.
ExprPtr MakeRowStruct(std::span<const Term> terms, const Settings& settings);

/// The same for all the visible columns of `table`.
ExprPtr MakeRowStruct(const Relation& table, const Settings& settings);

/// Throws unless rows can be grouped by each key.
std::vector<Term> BindGroupKeys(const PlanBinder& query, const Relation& table, std::span<const ExprPtr> keys);

/// A new column for each field of a function's result. Throws unless that is a struct.
std::vector<Attribute> ResultColumns(const DataType& result_type, std::string_view function);

}  // namespace firesteel::core
