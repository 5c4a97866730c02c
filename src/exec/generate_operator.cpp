#include <algorithm>
#include <utility>

#include "column/vector_builder.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "exec/expressions.h"

namespace firesteel::core {
namespace {

/// Adds a row of NULLs for each of the `input_rows` rows that gave none.
GeneratedRows KeepBarrenRows(GeneratedRows generated, size_t input_rows) {
  const Selection& owners = generated.input_rows;
  const auto null_row = static_cast<uint32_t>(owners.size());
  BudgetVector<uint32_t> new_owners;
  BudgetVector<uint32_t> places;
  uint32_t next = 0;
  for (uint32_t row = 0; row < input_rows; ++row) {
    const uint32_t first = next;
    while (next < owners.size() && owners[next] == row) places.push_back(next++);
    if (next == first) places.push_back(null_row);
    new_owners.resize(places.size(), row);
  }
  if (places.size() == owners.size()) return generated;

  const Selection selection(std::move(places));
  for (Vector& column : generated.columns) {
    VectorBuilder with_null(column.type(), column.size() + 1);
    with_null.AppendVector(column);
    with_null.AppendNull();
    column = with_null.Finish().Select(selection);
  }
  generated.input_rows = Selection(std::move(new_owners));
  return generated;
}

class GenerateConsumer final : public Consumer {
 public:
  GenerateConsumer(const Plan& node, const Settings& settings, Consumer& next)
      : generate_(*node.As<Generate>()),
        arguments_(generate_.arguments, node.input()->output(), settings),
        binding_(BindFunction<GeneratorFunction>(generate_.function, generate_.arguments, generate_.mode, settings)),
        next_(next) {}

  Flow Push(Batch batch) override {
    GeneratedRows generated = binding_.kernel({arguments_.Evaluate(batch), batch.size(), batch.position()});
    if (generate_.outer) generated = KeepBarrenRows(std::move(generated), batch.size());

    const size_t total = generated.input_rows.size();
    for (size_t first = 0; first < total; first += kBatchRows) {
      const size_t count = std::min(kBatchRows, total - first);
      std::vector<Vector> columns = batch.Select(generated.input_rows.Slice(first, count)).columns();
      for (const Vector& column : generated.columns) columns.push_back(column.Slice(first, count));
      if (next_.Push({std::move(columns), count}) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  const Generate& generate_;
  Evaluator arguments_;
  GeneratorBinding binding_;
  Consumer& next_;
};

const Operator kGenerate(KindOf<Generate>(), StartStreaming<GenerateConsumer>);

}  // namespace
}  // namespace firesteel::core
