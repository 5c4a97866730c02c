#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/expr_binder.h"

// Columns, stars, and the fields and elements inside columns.
namespace firesteel::core {

/// Whether a name was found, but is ambiguous there or lacks the field or element that is taken from it. ORDER BY and
/// HAVING then look for it in their next place.
bool IsMisfit(const QueryError& error);

/// The index of the struct's field with this name. Throws unless there is exactly one.
size_t FindField(const DataType& type, std::string_view name, bool case_sensitive);

/// A field of a struct.
Term FieldOf(const Term& value, size_t index, const Origin& origin);

/// value.a.b, through structs, arrays of structs and maps.
Term ExtractFields(const PlanBinder& query, Term value, std::span<const std::string> names, const Origin& origin);

std::vector<Term> ExpandStar(ExprBinder& binder, const UnresolvedStar& star, const Origin& origin);

/// Whether `expr` stands for any number of columns.
bool IsStarOrRegex(const Expr& expr);
std::vector<Term> ExpandStarOrRegex(ExprBinder& binder, const Expr& expr);

}  // namespace firesteel::core
