#pragma once

#include <span>
#include <string>

#include "analyzer/calls.h"

// Decides which collation strings are compared and combined under when they have different ones.
namespace firesteel::core {

/// The DEFAULT COLLATION of the view whose query is being bound, or empty.
extern const Setting<std::string> kDefaultCollation;

/// Gives it to the plain strings of `bound`, if `written` made them from nothing that has a collation of its own.
ExprPtr ApplyDefaultCollation(const Expr& written, ExprPtr bound, const Settings& settings);

/// Brings the strings in `terms` to one collation. COLLATE wins over a column's, which wins over a literal's. Two
/// different COLLATEs are an error, and two different columns give the indeterminate collation.
void UnifyCollations(std::span<Term* const> terms, bool shows_collations = true);

/// Does that for the arguments that share a collation, and throws unless the function can work under it.
void ResolveCollations(CallSite& site, const Settings& settings);

}  // namespace firesteel::core
