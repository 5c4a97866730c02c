#include <optional>
#include <vector>

#include "functions/aggregates/simple_accumulator.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

struct RowCount {
  int64_t count = 0;

  void Add() { ++count; }
  void Merge(const RowCount& later) { count += later.count; }
};

struct TrueCount {
  int64_t count = 0;

  void Add(std::same_as<int8_t> auto is_true) { count += is_true; }
  void Merge(const TrueCount& later) { count += later.count; }
};

template <typename State>
AggregateBinding BindCounter(std::vector<DataType> argument_types) {
  return BindSimpleAggregate<State>(
      {.argument_types = std::move(argument_types), .result_type = TypeId::kLong, .nullable = false},
      [](const State& state) { return std::optional<Int128>(state.count); });
}

AggregateBinding BindCount(const BindRequest& /*request*/) { return BindCounter<RowCount>({}); }

AggregateBinding BindCountIf(const BindRequest& request) {
  return BindCounter<TrueCount>({ExpectType(request, 0, DataType(TypeId::kBoolean))});
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"count"},
                       .summary = "The number of rows in which no argument is NULL. count(*) counts every row.",
                       .example = "SELECT count(x) FROM VALUES (1), (NULL), (3) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = AggregateFunction{BindCount}});
  functions.push_back({.names = {"count_if"},
                       .summary = "The number of rows for which the condition is true.",
                       .example = "SELECT count_if(x > 1) FROM VALUES (1), (2), (3) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindCountIf}});
}

const FunctionFamily kCounts{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
