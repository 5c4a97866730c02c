// The regression aggregates that are another aggregate of one argument, over the rows that have both.
#include <memory>
#include <utility>

#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

class PairAccumulator final : public Accumulator {
 public:
  PairAccumulator(std::unique_ptr<Accumulator> inner, size_t argument)
      : inner_(std::move(inner)), argument_(argument) {}

  void Grow(size_t count) override { inner_->Grow(count); }
  void Merge(std::span<const uint32_t> groups, const Vector& states) override { inner_->Merge(groups, states); }
  Vector States(size_t first, size_t count) const override { return inner_->States(first, count); }
  Vector Results(size_t first, size_t count) const override { return inner_->Results(first, count); }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const NonNullRows rows(groups, arguments);
    inner_->Update(rows.groups(), rows.arguments().subspan(argument_, 1));
  }

 private:
  std::unique_ptr<Accumulator> inner_;
  size_t argument_;
};

AggregateFunction OverPairs(std::string_view function, size_t argument) {
  return {[=](const BindRequest& request) {
    std::vector<DataType> types{ExpectNumeric(request, 0), ExpectNumeric(request, 1)};
    const Argument chosen{types[argument]};
    AggregateBinding binding = GetFunction<AggregateFunction>(function).bind(
        {.name = function, .arguments = {&chosen, 1}, .mode = request.mode, .settings = request.settings});
    if (!binding.signature.argument_types.empty()) types[argument] = binding.signature.argument_types.front();
    binding.signature.argument_types = std::move(types);
    binding.new_accumulator = [inner = binding.new_accumulator, argument] {
      return std::make_unique<PairAccumulator>(inner(), argument);
    };
    return binding;
  }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"regr_count"},
                       .summary = "regr_count(y, x): the number of rows that have both.",
                       .example = "SELECT regr_count(y, x) FROM VALUES (1, 2), (NULL, 6) AS t(y, x)",
                       .result = "1",
                       .min_arguments = 2,
                       .body = OverPairs("count", 0)});
  functions.push_back({.names = {"regr_avgx"},
                       .summary = "regr_avgx(y, x): the average of x in the rows that have both.",
                       .example = "SELECT regr_avgx(y, x) FROM VALUES (1, 2), (NULL, 6) AS t(y, x)",
                       .result = "2.0",
                       .min_arguments = 2,
                       .body = OverPairs("avg", 1)});
  functions.push_back({.names = {"regr_avgy"},
                       .summary = "regr_avgy(y, x): the average of y in the rows that have both.",
                       .example = "SELECT regr_avgy(y, x) FROM VALUES (1, 2), (5, NULL) AS t(y, x)",
                       .result = "1.0",
                       .min_arguments = 2,
                       .body = OverPairs("avg", 0)});
}

const FunctionFamily kPairs{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
