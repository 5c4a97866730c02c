// Prints docs/functions.md.

#include <fmt/base.h>

#include <string>
#include <string_view>
#include <vector>

#include "functions/registry.h"

namespace firesteel::core {
namespace {

std::string TableCell(std::string_view text) {
  std::string cell;
  for (const char character : text) {
    if (character == '|') cell += '\\';
    cell += character == '\n' ? ' ' : character;
  }
  return cell;
}

std::string Code(std::string_view text) {
  if (text.empty()) return "(empty)";
  return text.contains('`') ? Format("`` {} ``", TableCell(text)) : Format("`{}`", TableCell(text));
}

void PrintReference() {
  fmt::print("# Built-in functions\n\n");
  fmt::print("`./dev docs` writes this page from the functions' registrations. Every example runs as a test.\n");
  std::string_view current_family;
  for (const auto& [family, function] : ListFunctions()) {
    if (family != current_family) {
      fmt::print("\n## {}\n\n| Function | Description | Example | Result |\n|---|---|---|---|\n", family);
      current_family = family;
    }
    std::vector<std::string> names;
    for (const std::string_view name : function->names) names.push_back(Code(name));
    fmt::print("| {} | {} | {} | {} |\n", JoinText(names, ", "), TableCell(function->summary), Code(function->example),
               Code(function->result));
  }
}

}  // namespace
}  // namespace firesteel::core

int main() { firesteel::core::PrintReference(); }
