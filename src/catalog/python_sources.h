#pragma once

#include <optional>
#include <string_view>

#include "catalog/catalog.h"
#include "plan/python_nodes.h"

// A session's Python data sources. They are kept with its table functions, under names that List() leaves out.
namespace firesteel::core {

inline constexpr std::string_view kPythonSourcePrefix = "\x1f";

/// Replaces any source of that name. Throws if the name is one of Spark's formats.
void RegisterPythonSource(Catalog& catalog, const PythonFunction& source);

/// Names match without case.
std::optional<PythonFunction> FindPythonSource(const Catalog& catalog, std::string_view format);

}  // namespace firesteel::core
