#pragma once

#include <string_view>

#include "plan/data_source.h"
#include "plan/python_nodes.h"

namespace firesteel::core {

/// A read whose format is a Python class that the session has registered. No input.
struct UnresolvedPythonRead {
  static constexpr std::string_view kName = "UnresolvedPythonRead";
  PythonFunction source;
  ReadRequest request;
};

}  // namespace firesteel::core
