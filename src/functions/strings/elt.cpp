#include <algorithm>

#include "column/vector_builder.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/value_errors.h"

namespace firesteel::core {
namespace {

const Setting<bool> kAlwaysText{"spark.sql.function.eltOutputAsString", "false"};

Vector Choose(const KernelInput& input, bool raises) {
  const VectorReader<int32_t> numbers(input.arguments[0]);
  const std::vector<VectorReader<StringRef>> choices(input.arguments.begin() + 1, input.arguments.end());
  VectorBuilder results(input.arguments[1].type(), input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    const size_t index = static_cast<size_t>(numbers[row]) - 1;
    if (!numbers.IsNull(row) && index >= choices.size() && raises) {
      Fail(kInvalidIndex, "`elt` has choices 1 to {}, and none numbered {}.", choices.size(), numbers[row]);
    }
    if (numbers.IsNull(row) || index >= choices.size() || choices[index].IsNull(row)) {
      results.AppendNull();
    } else {
      results.AppendString(choices[index][row].view());
    }
  }
  return results.Finish();
}

ScalarBinding BindElt(const BindRequest& request) {
  const bool is_binary = !request.settings.Get(kAlwaysText) &&
                         std::ranges::all_of(request.arguments.subspan(1),
                                             [](const Argument& choice) { return choice.type.Is(TypeId::kBinary); });
  const DataType type = is_binary ? TypeId::kBinary : TypeId::kString;
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kInt)};
  for (size_t index = 1; index < request.arguments.size(); ++index) types.push_back(ExpectType(request, index, type));
  return {.signature = {std::move(types), type, true},
          .kernel = [raises = request.mode == ErrorMode::kAnsi](const KernelInput& input) {
            return Choose(input, raises);
          }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"elt"},
                       .summary = "elt(n, choice, ...): the nth choice, counted from 1.",
                       .example = "SELECT elt(2, 'flint', 'steel')",
                       .result = "steel",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindElt}});
}

const FunctionFamily kElt{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
