#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

// The functions that a session can call: those that it has registered, the built-in ones and the permanent ones.
namespace firesteel::core {

struct NamedFunction {
  std::string name;
  std::string database;  ///< Only a permanent function has one.
  std::string summary;
  std::string java_class;
  std::string details;  ///< A built-in function's example, or a SQL function's definition.
  bool is_built_in = false;

  std::string FullName() const;
};

/// Those without a database, then those of `database`, each ordered by name.
std::vector<NamedFunction> ListFunctionsOf(const Catalog& catalog, const std::vector<std::string>& database,
                                           const std::optional<std::string>& pattern, const Settings& settings);

std::optional<NamedFunction> FindFunctionOf(const Catalog& catalog, const std::vector<std::string>& name,
                                            const Settings& settings);

/// Throws if there is none.
NamedFunction GetFunctionOf(const Catalog& catalog, const std::vector<std::string>& name, const Settings& settings);

}  // namespace firesteel::core
