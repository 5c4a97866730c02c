#include "functions/collations/binding.h"

#include <algorithm>
#include <utility>

#include "column/collation.h"
#include "functions/collations/traits.h"

namespace firesteel::core {
namespace {

/// The argument that decides the function's collation: a collated one of those that share it, else the first.
size_t DecidingArgument(const BindRequest& request, const CollationTraits& traits) {
  for (size_t index = 0; index < request.arguments.size(); ++index) {
    if (traits.GroupOf(index) != '-' && request.arguments[index].type.IsCollated()) return index;
  }
  return 0;
}

bool DropsCollation(const DataType& given, const DataType& asked) {
  return given.IsCollated() && !asked.IsCollated() && CollationsIn(given).size() == CollationsIn(asked).size();
}

Kernel OnTypes(std::vector<DataType> types, Kernel kernel) {
  return [types = std::move(types), kernel = std::move(kernel)](const KernelInput& input) {
    std::vector<Vector> arguments(input.arguments.begin(), input.arguments.end());
    for (size_t index = 0; index < types.size(); ++index) arguments[index] = arguments[index].WithType(types[index]);
    return kernel({arguments, input.rows, input.position});
  };
}

}  // namespace

ScalarBinding BindScalar(const BindRequest& request) {
  ScalarBinding binding = GetFunction<ScalarFunction>(request.name).bind(request);
  if (std::ranges::none_of(request.arguments, &DataType::IsCollated, &Argument::type)) return binding;

  Signature& signature = binding.signature;
  const CollationTraits& traits = CollationTraitsOf(*FindFunction(request.name));
  const size_t deciding = DecidingArgument(request, traits);
  std::vector<DataType> asked = signature.argument_types;
  for (size_t index = 0; index < asked.size(); ++index) {
    const DataType& given = request.arguments[index].type;
    if (!DropsCollation(given, asked[index])) continue;
    const std::vector<CollationId> collations = CollationsIn(given);
    // The argument is not cast, which would hide whether its collation is explicit.
    signature.argument_types[index] = WithCollations(asked[index], collations);
    if (index != deciding) continue;
    if (!traits.makes_new_strings) signature.result_type = WithCollation(signature.result_type, collations.front());
    if (traits.kernel != nullptr) binding.kernel = traits.kernel(request, collations.front(), binding.kernel);
  }
  binding.kernel = OnTypes(std::move(asked), std::move(binding.kernel));
  return binding;
}

}  // namespace firesteel::core
