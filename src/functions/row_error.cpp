#include "functions/row_error.h"

#include <string>

#include "functions/cast.h"

namespace firesteel::core {
namespace {

std::string DescribeArgument(const Vector& argument, size_t row) {
  constexpr size_t kLongestShown = 200;
  const Settings defaults;
  const Value shown = BindShow(argument.type(), defaults)(argument.Repeat(row, 1)).GetValue(0);
  if (shown.is_null()) return "NULL";
  std::string text = shown.AsString();
  if (text.size() > kLongestShown) {
    size_t end = kLongestShown;
    while (end > 0 && IsContinuationByte(text[end])) --end;
    text = text.substr(0, end) + "...";
  }
  return argument.type().Is(TypeId::kString) ? Format("'{}'", text) : text;
}

}  // namespace

void FailRow(const RowError& error, std::span<const Vector> arguments, size_t row) {
  std::string message;
  for (std::string_view rest = error.message; !rest.empty();) {
    const bool is_placeholder = rest.size() >= 3 && rest[0] == '{' && rest[2] == '}';
    const size_t index = is_placeholder ? static_cast<size_t>(rest[1] - '0') : arguments.size();
    if (index < arguments.size()) {
      message += DescribeArgument(arguments[index], row);
      rest.remove_prefix(3);
    } else {
      message += rest.front();
      rest.remove_prefix(1);
    }
  }
  throw QueryError(error.error_class, std::move(message));
}

}  // namespace firesteel::core
