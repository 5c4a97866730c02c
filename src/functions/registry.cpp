#include "functions/registry.h"

#include <algorithm>
#include <unordered_map>

namespace firesteel::core {
namespace {

struct Family {
  std::string_view title;
  FunctionFamily::Declare declare;
  std::vector<Function> functions;
};

std::vector<Family>& Families() {
  static std::vector<Family> families;
  return families;
}

using FunctionsByName = std::unordered_map<std::string_view, const Function*>;

FunctionsByName DeclareAll() {
  FunctionsByName by_name;
  for (Family& family : Families()) {
    family.declare(family.functions);
    for (const Function& function : family.functions) {
      for (const std::string_view name : function.names) {
        if (!by_name.emplace(name, &function).second) FailInternally(Format("only one function is named {}", name));
      }
    }
  }
  return by_name;
}

/// Loading the library only notes the families. They are declared when the first function is looked up.
const FunctionsByName& Declared() {
  static const FunctionsByName kByName = DeclareAll();
  return kByName;
}

}  // namespace

FunctionFamily::FunctionFamily(std::string_view title, Declare declare) {
  Families().push_back({.title = title, .declare = declare});
}

const Function* FindFunction(std::string_view name) {
  const FunctionsByName& by_name = Declared();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<ListedFunction> ListFunctions() {
  std::vector<ListedFunction> listed;
  listed.reserve(Declared().size());
  for (const Family& family : Families()) {
    for (const Function& function : family.functions) listed.push_back({family.title, &function});
  }
  std::ranges::sort(listed, {},
                    [](const ListedFunction& entry) { return std::pair(entry.family, entry.function->names.front()); });
  return listed;
}

}  // namespace firesteel::core
