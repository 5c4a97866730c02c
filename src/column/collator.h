#pragma once

#include <string_view>

#include "column/collation.h"
#include "column/vector.h"

struct UCollator;

// Compares strings by their collation. Everything here throws for the indeterminate one.
namespace firesteel::core {

/// Negative, zero or positive.
int CompareCollated(CollationId collation, std::string_view left, std::string_view right);

/// Appends bytes that compare as `text` does under the collation.
void AppendCollationKey(CollationId collation, std::string_view text, BudgetVector<char>& key);

/// `values` with each collated string, at any depth, replaced by its key as a plain string. Use it to hash.
Vector CollationKeys(const Vector& values);

/// For a collation of the kind kIcu. All threads share it, and it lasts as long as the process.
const UCollator* IcuCollator(CollationId collation);

inline std::string_view WithoutTrailingSpaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

[[noreturn]] void FailIndeterminateCollation();

}  // namespace firesteel::core
