#include <algorithm>
#include <limits>
#include <utility>

#include "eval/evaluator.h"
#include "exec/executor.h"
#include "exec/expressions.h"
#include "exec/morsel_tasks.h"
#include "exec/slices.h"
#include "exec/spill/held_rows.h"
#include "plan/expr_nodes.h"
#include "plan/filtered_scan.h"

namespace firesteel::core {
namespace {

const Setting<int64_t> kTestBatchRows{"spark.firesteel.test.scanBatchRows", "0"};

Stream StartProject(const Plan& node, Executor& executor) {
  return executor.Start(node.input())
      .Then(Projection(ExprsOf(node.As<Project>()->columns), node.input()->output(), executor.settings()));
}

class FilterConsumer final : public Consumer {
 public:
  FilterConsumer(RowFilter filter, Consumer& next) : filter_(std::move(filter)), next_(next) {}

  Flow Push(Batch batch) override {
    const Selection rows = filter_.Matches(batch);
    return next_.Push(rows.size() == batch.size() ? std::move(batch) : batch.Select(rows));
  }

 private:
  RowFilter filter_;
  Consumer& next_;
};

/// Keeps the rows of `input` that pass `conjuncts`, which belong to `node` and read its columns.
Stream Filtered(Stream input, const std::vector<ExprPtr>& conjuncts, const Plan& node, const Settings& settings) {
  if (conjuncts.empty()) return input;
  const auto new_consumer = [predicate = MakeAnd(conjuncts), &node, &settings](Consumer& next) {
    return std::make_unique<FilterConsumer>(RowFilter(predicate, node.output(), settings), next);
  };
  return std::move(input).Then({.new_consumer = new_consumer, .dealing = DealingFor(node)});
}

/// Sources need know nothing of collations: a cast to its own type gives each vector the column's.
Stream WithCollations(Stream rows, const Scan& scan, const Settings& settings) {
  if (std::ranges::none_of(scan.columns, &DataType::IsCollated, &Attribute::type)) return rows;
  std::vector<ExprPtr> typed;
  for (const Attribute& column : scan.columns) {
    typed.push_back(MakeExpr(Cast{}, {MakeColumnRef(column)}, column.type, column.nullable));
  }
  return std::move(rows).Then(Projection(typed, scan.columns, settings));
}

Stream InTinyBatches(Stream rows, size_t most_rows) {
  return std::move(rows).Then({.new_consumer = [most_rows](Consumer& next) {
    return std::make_unique<CallbackConsumer>([most_rows, &next](const Batch& batch) {
      return EmitSlices(batch, [&next](Batch slice) { return next.Push(std::move(slice)); }, most_rows);
    });
  }});
}

/// `node` is the scan, or the filter above it. The table applies what it can of `conjuncts` and the key filters.
Stream ScanFor(const Plan& node, const Scan& scan, std::vector<ExprPtr> conjuncts, Executor& executor) {
  std::ranges::move(ConjunctsOf(executor.key_filters(), scan.columns), std::back_inserter(conjuncts));
  const auto* table = conjuncts.empty() ? nullptr : dynamic_cast<const FiltersRows*>(scan.table.get());
  Stream rows = Stream::Of(table != nullptr ? table->OpenFiltered(scan, conjuncts, executor.context())
                                            : scan.table->Open(scan.ordinals, executor.context()));
  if (const int64_t most = executor.settings().Get(kTestBatchRows); most > 0)
    rows = InTinyBatches(std::move(rows), most);
  return Filtered(WithCollations(std::move(rows), scan, executor.settings()), conjuncts, node, executor.settings());
}

Stream StartScan(const Plan& node, Executor& executor) { return ScanFor(node, *node.As<Scan>(), {}, executor); }

Stream StartFilter(const Plan& node, Executor& executor) {
  const ExprPtr& predicate = node.As<Filter>()->predicate;
  const auto* scan = node.input()->As<Scan>();
  if (scan != nullptr && dynamic_cast<const FiltersRows*>(scan->table.get()) != nullptr && predicate->deterministic()) {
    return ScanFor(node, *scan, Conjuncts(predicate), executor);
  }
  return Filtered(executor.Start(node.input()), Conjuncts(predicate), node, executor.settings());
}

class ExpandConsumer final : public Consumer {
 public:
  ExpandConsumer(const Plan& node, const Settings& settings, Consumer& next) : next_(next) {
    for (const std::vector<ExprPtr>& projection : node.As<Expand>()->projections) {
      projections_.emplace_back(projection, node.input()->output(), settings);
    }
  }

  Flow Push(Batch batch) override {
    for (Evaluator& projection : projections_) {
      if (next_.Push({projection.Evaluate(batch), batch.size()}) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  std::vector<Evaluator> projections_;
  Consumer& next_;
};

/// Shows a consumer the partitions of its own input to a union, numbered from zero.
class OwnPartitions final : public Consumer {
 public:
  OwnPartitions(std::unique_ptr<Consumer> consumer, uint32_t first) : consumer_(std::move(consumer)), first_(first) {}

  Flow Push(Batch batch) override {
    batch.set_position(Own(batch.position()));
    return consumer_->Push(std::move(batch));
  }
  Flow EndMorsel(Position position) override { return consumer_->EndMorsel(Own(position)); }
  void Finish() override { consumer_->Finish(); }

 private:
  Position Own(Position position) const { return {position.partition - first_, position.morsel}; }

  std::unique_ptr<Consumer> consumer_;
  uint32_t first_;
};

/// So rand() gives a DataFrame the same numbers wherever it stands in a union.
void NumberPartitionsFromZero(Branch& branch, uint32_t first) {
  for (Transform& transform : branch.transforms) {
    if (transform.dealing != Dealing::kPartitions) continue;
    transform.new_consumer = [new_consumer = transform.new_consumer, first](Consumer& next) {
      return std::make_unique<OwnPartitions>(new_consumer(next), first);
    };
  }
}

Stream StartUnion(const Plan& node, Executor& executor) {
  Stream all;
  uint32_t partitions = 0;
  for (const PlanPtr& input : node.inputs()) {
    Stream stream = executor.Start(input);
    const uint32_t first = partitions;
    for (Branch& branch : stream.branches) {
      NumberPartitionsFromZero(branch, first);
      partitions += branch.source->PartitionCount();
    }
    std::ranges::move(stream.branches, std::back_inserter(all.branches));
  }
  return all;
}

Stream StartLimit(const Plan& node, Executor& executor) {
  const Limit& limit = *node.As<Limit>();
  auto to_skip = static_cast<size_t>(limit.offset);
  auto wanted = static_cast<size_t>(limit.count.value_or(std::numeric_limits<int64_t>::max()));
  RowStore kept(SchemaOf(node.output()), executor.context());
  if (wanted > 0) {
    executor.RunInOrder(executor.Start(node.input()), [&](const Batch& batch) {
      const size_t skipped = std::min(to_skip, batch.size());
      const size_t taken = std::min(wanted, batch.size() - skipped);
      kept.Add(batch.Slice(skipped, taken));
      to_skip -= skipped;
      wanted -= taken;
      return wanted > 0 ? Flow::kMore : Flow::kEnough;
    });
  }
  HeldRows rows = kept.Finish();
  rows.MoveToOnePartition();
  return StreamOf(std::move(rows), 1);
}

const Operator kScan(KindOf<Scan>(), StartScan);
const Operator kProject(KindOf<Project>(), StartProject);
const Operator kFilter(KindOf<Filter>(), StartFilter);
const Operator kExpand(KindOf<Expand>(), StartStreaming<ExpandConsumer>);
const Operator kUnion(KindOf<Union>(), StartUnion);
const Operator kLimit(KindOf<Limit>(), StartLimit);

}  // namespace
}  // namespace firesteel::core
