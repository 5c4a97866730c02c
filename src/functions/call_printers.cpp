#include "functions/call_printers.h"

namespace firesteel::core {

CallPrinter PrintAs(std::string_view pattern) {
  return [pattern](std::string_view /*name*/, std::span<const std::string> arguments) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '{') {
        text += pattern[at];
        continue;
      }
      const char placeholder = pattern[at + 1];
      text += placeholder == '*' ? JoinText(arguments, ", ") : arguments[placeholder - '0'];
      at += 2;
    }
    return text;
  };
}

CallPrinter PrintOperator() {
  return [](std::string_view name, std::span<const std::string> arguments) {
    if (name.front() >= 'a' && name.front() <= 'z') return Format("{}({})", name, JoinText(arguments, ", "));
    return Format("({} {} {})", arguments[0], name, arguments[1]);
  };
}

CallPrinter PrintUpperCase() {
  return [](std::string_view name, std::span<const std::string> arguments) {
    return Format("{}({})", AsciiUpper(name), JoinText(arguments, ", "));
  };
}

}  // namespace firesteel::core
