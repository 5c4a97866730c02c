#pragma once

#include <span>

#include "analyzer/calls.h"

// Decides which collation strings are compared and combined under when they have different ones.
namespace firesteel::core {

/// Brings the strings in `terms` to one collation. COLLATE wins over a column's, which wins over a literal's. Two
/// different COLLATEs are an error, and two different columns give the indeterminate collation.
void UnifyCollations(std::span<Term* const> terms, bool shows_collations = true);

/// Does that for the arguments that share a collation, and throws unless the function can work under it.
void ResolveCollations(CallSite& site, const Settings& settings);

}  // namespace firesteel::core
