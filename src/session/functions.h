#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

// The functions that a session can call: those that it has registered, and the built-in ones.
namespace firesteel::core {

struct NamedFunction {
  std::string name;
  std::string summary;
  bool is_built_in = false;
};

/// Ordered by name.
std::vector<NamedFunction> ListFunctionsOf(const Catalog& catalog, const std::optional<std::string>& pattern);

std::optional<NamedFunction> FindFunctionOf(const Catalog& catalog, const std::vector<std::string>& name);

/// Throws if there is none.
NamedFunction GetFunctionOf(const Catalog& catalog, const std::vector<std::string>& name);

}  // namespace firesteel::core
