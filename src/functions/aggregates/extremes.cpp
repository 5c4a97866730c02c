#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "column/compare.h"
#include "functions/aggregates/picked_row.h"
#include "functions/aggregates/simple_accumulator.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/registry.h"

// Aggregates that give one of the values: the smallest, the largest, the first or the last.
namespace firesteel::core {
namespace {

using Choice = PickRule::Choice;

/// The smallest or largest number, of any slot type that widens to Wide.
template <typename Wide, Choice kChoice>
struct Extreme {
  static constexpr bool kFloating = std::is_floating_point_v<Wide>;

  /// Loses to every other value, so that the first row needs no branch of its own.
  static constexpr Wide Weakest() {
    using Limits = std::numeric_limits<Wide>;
    if constexpr (kFloating) return kChoice == Choice::kLargest ? -Limits::infinity() : Limits::quiet_NaN();
    return kChoice == Choice::kLargest ? Limits::min() : Limits::max();
  }

  Wide best = Weakest();
  bool has_rows = false;

  template <Number T>
    requires(std::is_floating_point_v<T> == kFloating && sizeof(T) <= sizeof(Wide))
  void Add(T value) {
    const bool wins = kChoice == Choice::kLargest ? SlotLess<Wide>(best, value) : SlotLess<Wide>(value, best);
    best = wins ? value : best;
    has_rows = true;
  }
  void Merge(const Extreme& later) {
    if (later.has_rows) Add(later.best);
  }
};

template <typename Wide, Choice kChoice>
AggregateBinding BindExtremeNumber(const DataType& type) {
  using State = Extreme<Wide, kChoice>;
  using Result = std::conditional_t<State::kFloating, double, Int128>;
  return BindSimpleAggregate<State>({.argument_types = {type}, .result_type = type}, [](const State& state) {
    return state.has_rows ? std::optional<Result>(state.best) : std::nullopt;
  });
}

template <Choice kChoice>
AggregateBinding BindExtreme(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  ExpectOrderable(request, type);
  if (type.IsNested() || type.physical() == PhysicalType::kString) return BindPickedRow({type}, {.choice = kChoice});
  if (type.IsFloating()) return BindExtremeNumber<double, kChoice>(type);
  if (type.physical() == PhysicalType::kInt128) return BindExtremeNumber<Int128, kChoice>(type);
  return BindExtremeNumber<int64_t, kChoice>(type);
}

template <Choice kChoice>
AggregateBinding BindExtremeBoolean(const BindRequest& request) {
  return BindExtremeNumber<int64_t, kChoice>(ExpectType(request, 0, DataType(TypeId::kBoolean)));
}

template <Choice kChoice>
AggregateBinding BindValueAtExtreme(const BindRequest& request) {
  ExpectOrderable(request, request.arguments[1].type);
  return BindPickedRow({request.arguments[0].type, request.arguments[1].type},
                       {.choice = kChoice, .later_wins_ties = true});
}

template <Choice kChoice>
AggregateBinding BindValueAtEnd(const BindRequest& request) {
  bool ignore_nulls = false;
  if (request.arguments.size() > 1) {
    if (!request.arguments[1].type.Is(TypeId::kBoolean)) FailArgumentType(request, 1, "BOOLEAN");
    ignore_nulls = ExpectConstantValue(request, 1, TypeId::kBoolean).AsBoolean();
  }
  return BindPickedRow({request.arguments[0].type}, {.choice = kChoice, .skips_nulls = ignore_nulls});
}

std::string PrintWithoutIgnoreNulls(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({})", name, arguments.front());
}

void DeclareExtremes(std::vector<Function>& functions) {
  functions.push_back({.names = {"min"},
                       .summary = "The smallest value that is not NULL.",
                       .example = "SELECT min(x) FROM VALUES (2), (NULL), (1) AS t(x)",
                       .result = "1",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindExtreme<Choice::kSmallest>}});
  functions.push_back({.names = {"max"},
                       .summary = "The largest value that is not NULL. NaN is larger than every number.",
                       .example = "SELECT max(x) FROM VALUES (2), (NULL), (1) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindExtreme<Choice::kLargest>}});
  functions.push_back({.names = {"min_by"},
                       .summary = "The first argument in the row where the second is smallest.",
                       .example = "SELECT min_by(name, age) FROM VALUES ('Ada', 36), ('Bo', 7) AS t(name, age)",
                       .result = "Bo",
                       .min_arguments = 2,
                       .body = AggregateFunction{BindValueAtExtreme<Choice::kSmallest>}});
  functions.push_back({.names = {"max_by"},
                       .summary = "The first argument in the row where the second is largest.",
                       .example = "SELECT max_by(name, age) FROM VALUES ('Ada', 36), ('Bo', 7) AS t(name, age)",
                       .result = "Ada",
                       .min_arguments = 2,
                       .body = AggregateFunction{BindValueAtExtreme<Choice::kLargest>}});
  functions.push_back({.names = {"bool_and", "every"},
                       .summary = "Whether every value that is not NULL is true.",
                       .example = "SELECT bool_and(x) FROM VALUES (true), (false) AS t(x)",
                       .result = "false",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindExtremeBoolean<Choice::kSmallest>}});
  functions.push_back({.names = {"bool_or", "some", "any"},
                       .summary = "Whether any value is true.",
                       .example = "SELECT bool_or(x) FROM VALUES (true), (false) AS t(x)",
                       .result = "true",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindExtremeBoolean<Choice::kLargest>}});
}

void DeclareEnds(std::vector<Function>& functions) {
  functions.push_back({.names = {"first", "first_value", "any_value"},
                       .summary = "The first value; with true as the second argument, the first that is not NULL.",
                       .example = "SELECT first(x, true) FROM VALUES (NULL), (2), (3) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintWithoutIgnoreNulls,
                       .body = AggregateFunction{BindValueAtEnd<Choice::kFirst>}});
  functions.push_back({.names = {"last", "last_value"},
                       .summary = "The last value; with true as the second argument, the last that is not NULL.",
                       .example = "SELECT last(x, true) FROM VALUES (1), (2), (NULL) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintWithoutIgnoreNulls,
                       .body = AggregateFunction{BindValueAtEnd<Choice::kLast>}});
}

const FunctionFamily kExtremes{"Aggregate", DeclareExtremes};
const FunctionFamily kEnds{"Aggregate", DeclareEnds};

}  // namespace
}  // namespace firesteel::core
