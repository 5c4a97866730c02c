#include <functional>
#include <optional>
#include <vector>

#include "functions/aggregates/simple_accumulator.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

template <typename Combine, int64_t kNeutral>
struct CombinedBits {
  int64_t bits = kNeutral;
  bool has_rows = false;

  template <std::integral T>
    requires(sizeof(T) <= sizeof(int64_t))
  void Add(T value) {
    bits = Combine()(bits, value);
    has_rows = true;
  }
  void Merge(const CombinedBits& later) {
    if (later.has_rows) Add(later.bits);
  }
};

template <typename State>
AggregateBinding BindBits(const BindRequest& request) {
  const DataType type = request.arguments[0].type.Is(TypeId::kNull) ? TypeId::kInt : request.arguments[0].type;
  if (!type.IsIntegral()) FailArgumentType(request, 0, "INTEGRAL");
  return BindSimpleAggregate<State>({.argument_types = {type}, .result_type = type}, [](const State& state) {
    return state.has_rows ? std::optional<Int128>(state.bits) : std::nullopt;
  });
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"bit_and"},
                       .summary = "The bits that are set in every value.",
                       .example = "SELECT bit_and(x) FROM VALUES (6), (12) AS t(x)",
                       .result = "4",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindBits<CombinedBits<std::bit_and<>, -1>>}});
  functions.push_back({.names = {"bit_or"},
                       .summary = "The bits that are set in any value.",
                       .example = "SELECT bit_or(x) FROM VALUES (6), (12) AS t(x)",
                       .result = "14",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindBits<CombinedBits<std::bit_or<>, 0>>}});
  functions.push_back({.names = {"bit_xor"},
                       .summary = "The bits that are set in an odd number of values.",
                       .example = "SELECT bit_xor(x) FROM VALUES (6), (12) AS t(x)",
                       .result = "10",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindBits<CombinedBits<std::bit_xor<>, 0>>}});
}

const FunctionFamily kBits{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
