#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "functions/aggregate_function.h"
#include "functions/function.h"
#include "functions/window_function.h"

namespace firesteel::core {

/// A function that is another expression under a new name. The analyzer puts the arguments in place of _1, _2, ...
struct MacroFunction {
  std::string_view sql;  ///< Such as "coalesce(_1, _2)".
};

/// A function that the analyzer builds itself, because it evaluates arguments lazily or needs their names.
struct SpecialForm {};

inline constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

/// Writes a call for a generated column name, from the name as called and the text of the arguments.
using CallPrinter = std::function<std::string(std::string_view name, std::span<const std::string> arguments)>;

/// Everything about one built-in function. The analyzer, the reference page and a test of the example all read it.
struct Function {
  std::vector<std::string_view> names;  ///< In lower case. The first is the main one. Operators too: "+", "<=>".
  std::string_view summary;
  std::string_view example;  ///< A query that gives one value: "SELECT abs(-2)".
  std::string_view result;   ///< That value as text.

  size_t min_arguments = 0;
  size_t max_arguments = min_arguments;
  /// SQL for the last optional arguments. The analyzer appends those left out, and Spark shows them in names.
  std::vector<std::string_view> defaults;
  /// The name of each parameter, if Spark lets calls name them: `mask(text, upperChar => 'X')`.
  std::vector<std::string_view> parameters;
  /// Whether a call without the last argument gets a random seed there, which Spark leaves out of names.
  bool seeded = false;
  /// Unset for the usual "name(a, b)".
  CallPrinter print;

  std::variant<ScalarFunction, AggregateFunction, WindowFunction, GeneratorFunction, MacroFunction, SpecialForm> body;

  template <typename Body>
  const Body* As() const {
    return std::get_if<Body>(&body);
  }
};

/// A constant of this type adds a family's functions at start-up: `const FunctionFamily kMath{"Math", Declare};`
class FunctionFamily {
 public:
  using Declare = void (*)(std::vector<Function>& functions);
  FunctionFamily(std::string_view title, Declare declare);
};

/// The function with this lower-case name, or nullptr.
const Function* FindFunction(std::string_view name);

/// The same, for a name that the analyzer has already resolved to a function of this kind.
template <typename Body>
const Body& GetFunction(std::string_view name) {
  const Function* function = FindFunction(name);
  Check(function != nullptr && function->As<Body>() != nullptr, "a resolved function exists");
  return *function->As<Body>();
}

struct ListedFunction {
  std::string_view family;
  const Function* function;
};

/// Ordered by family and name.
std::vector<ListedFunction> ListFunctions();

}  // namespace firesteel::core
