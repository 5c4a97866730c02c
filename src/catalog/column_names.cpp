#include "catalog/column_names.h"

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidColumnName{"INVALID_ATTRIBUTE_NAME_SYNTAX", "42601", ErrorKind::kAnalysis};

}  // namespace

std::vector<std::string> SplitColumnName(std::string_view name) {
  std::vector<std::string> parts(1);
  bool is_quoted = false;
  for (size_t index = 0; index < name.size(); ++index) {
    if (is_quoted && name.compare(index, 2, "``") == 0) {
      parts.back() += name[++index];
    } else if (name[index] == '`') {
      is_quoted = !is_quoted;
    } else if (name[index] == '.' && !is_quoted) {
      parts.emplace_back();
    } else {
      parts.back() += name[index];
    }
  }
  if (is_quoted) Fail(kInvalidColumnName, "The column name {} has a backtick that is never closed.", name);
  return parts;
}

}  // namespace firesteel::core
