#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// SELECT TRANSFORM: rows that pass through a shell command as lines of text.

namespace firesteel::core {

struct ScriptRowFormat {
  std::string separator = "\x01";  ///< In the script's output, a regular expression.
  std::string null_text = "\\N";
};

/// The script is given all columns of the input.
struct UnresolvedScript {
  static constexpr std::string_view kName = "UnresolvedScript";
  std::string command;
  ScriptRowFormat input_format;
  ScriptRowFormat output_format;
  Schema columns;
};

/// Runs the command for each partition that has rows. Its input is one column of lines, and so is its output.
struct RunScript {
  static constexpr std::string_view kName = "RunScript";
  std::string command;
  Attribute line;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
