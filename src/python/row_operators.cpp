// Operators that feed rows to Python as they come: scalar functions, mapInPandas() and table functions.
#include <algorithm>
#include <deque>
#include <limits>
#include <utility>

#include "column/concatenate.h"
#include "eval/evaluator.h"
#include "exec/expressions.h"
#include "exec/whole_partitions.h"
#include "functions/input_file.h"
#include "plan/empty_partitions.h"
#include "python/group_operators.h"
#include "python/python_job.h"

namespace firesteel::core {
namespace {

const Setting<int64_t> kMostRowsPerBatch{"spark.sql.execution.arrow.maxRecordsPerBatch", "10000"};

/// A batch of wide rows is sent when it has this size, however few they are.
constexpr size_t kMostBytesPerBatch = size_t{64} << 20U;

size_t RowsPerBatch(const Settings& settings) {
  const int64_t rows = settings.Get(kMostRowsPerBatch);
  return rows > 0 ? rows : std::numeric_limits<int32_t>::max();
}

/// Computes a job's inputs and sends them in large batches. A subclass turns the answers into the operator's rows.
class Feeder : public Consumer {
 public:
  /// If `ends_with_morsel`, the function is told that its input has ended at the end of each morsel.
  Feeder(std::shared_ptr<PythonJob> job, const Plan& node, bool ends_with_morsel, Consumer& next)
      : job_(std::move(job)),
        inputs_(job_->inputs(), node.input()->output(), job_->context().settings()),
        rows_per_batch_(RowsPerBatch(job_->context().settings())),
        ends_with_morsel_(ends_with_morsel),
        next_(next) {}

  Flow Push(Batch batch) final {
    partition_ = batch.position().partition;
    for (size_t first = 0; first < batch.size();) {
      const size_t count = std::min(batch.size() - first, rows_per_batch_ - waiting_rows_);
      Batch rows = count == batch.size() ? batch : batch.Slice(first, count);
      waiting_inputs_.emplace_back(inputs_.Evaluate(rows), count);
      waiting_bytes_ += EstimateArrowBytes(waiting_inputs_.back()) + rows.EstimateBytes();
      waiting_rows_ += count;
      waiting_.push_back(std::move(rows));
      NoteArrival();
      first += count;
      const bool is_full = waiting_rows_ == rows_per_batch_ || waiting_bytes_ >= kMostBytesPerBatch;
      if (is_full && SendWaiting() == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  Flow EndMorsel(Position position) final {
    const Flow flow = SendWaiting();
    if (task_ == nullptr && RunsWithoutRows()) StartTask(position.partition);
    if (!ends_with_morsel_ || task_ == nullptr) return flow;
    return std::exchange(task_, nullptr)->End();
  }

  void Finish() final {
    if (task_ != nullptr) task_->Stop();
  }

 protected:
  /// Called as each batch that Remember() will be given arrives.
  virtual void NoteArrival() {}
  /// These rows of the input are about to be sent.
  virtual void Remember(std::vector<Batch> rows) = 0;
  virtual Flow Answer(const Batch& answer, Consumer& next) = 0;
  /// Whether the function is called for an empty partition too.
  virtual bool RunsWithoutRows() const { return false; }

 private:
  void StartTask(uint32_t partition) {
    Finish();
    task_ =
        std::make_unique<PythonTask>(*job_, partition, [this](const Batch& answer) { return Answer(answer, next_); });
  }

  Flow SendWaiting() {
    if (waiting_.empty()) return Flow::kMore;
    if (task_ == nullptr || task_->partition() != partition_) StartTask(partition_);
    Remember(std::exchange(waiting_, {}));
    waiting_rows_ = 0;
    waiting_bytes_ = 0;
    return task_->Send(std::exchange(waiting_inputs_, {}));
  }

  std::shared_ptr<PythonJob> job_;
  Evaluator inputs_;
  size_t rows_per_batch_;
  bool ends_with_morsel_;
  Consumer& next_;

  std::unique_ptr<PythonTask> task_;
  uint32_t partition_ = 0;
  std::vector<Batch> waiting_;
  std::vector<Batch> waiting_inputs_;
  size_t waiting_rows_ = 0;
  size_t waiting_bytes_ = 0;
};

/// Answers have a row for each row that was sent, in order, though an iterator function may give them later.
class ProjectFeeder final : public Feeder {
 public:
  using Feeder::Feeder;

 private:
  void NoteArrival() override { blocks_.push_back(CurrentInputBlock()); }
  void Remember(std::vector<Batch> rows) override { std::ranges::move(rows, std::back_inserter(unanswered_)); }

  Flow Answer(const Batch& answer, Consumer& next) override {
    for (size_t first = 0; first < answer.size();) {
      Check(!unanswered_.empty(), "a worker answers only the rows that it was sent");
      Batch& oldest = unanswered_.front();
      const size_t count = std::min(oldest.size(), answer.size() - first);
      Batch joined = SideBySide(oldest.Slice(0, count), answer.Slice(first, count));
      const ScopedInputBlock input(blocks_.front());
      if (count == oldest.size()) {
        blocks_.pop_front();
        unanswered_.pop_front();
      } else {
        oldest = oldest.Slice(count, oldest.size() - count);
      }
      first += count;
      if (next.Push(std::move(joined)) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  std::deque<Batch> unanswered_;
  std::deque<InputBlock> blocks_;  ///< Of each of those: the scan may have moved on by the time it is answered.
};

class MapFeeder final : public Feeder {
 public:
  MapFeeder(std::shared_ptr<PythonJob> job, const Plan& node, bool ends_with_morsel, Consumer& next)
      : Feeder(std::move(job), node, ends_with_morsel, next), runs_without_rows_(KeepsEmptyPartitions(*node.input())) {}

 private:
  bool RunsWithoutRows() const override { return runs_without_rows_; }
  void Remember(std::vector<Batch> /*rows*/) override {}
  Flow Answer(const Batch& answer, Consumer& next) override { return next.Push(answer); }

  bool runs_without_rows_;
};

/// The last column of an answer says which row of the latest batch each new row came from.
class GenerateFeeder final : public Feeder {
 public:
  GenerateFeeder(std::shared_ptr<PythonJob> job, const Plan& node, bool ends_with_morsel, Consumer& next)
      : Feeder(std::move(job), node, ends_with_morsel, next), input_schema_(SchemaOf(node.input()->output())) {}

 private:
  void Remember(std::vector<Batch> rows) override { latest_ = ConcatenateBatches(input_schema_, rows); }

  Flow Answer(const Batch& answer, Consumer& next) override {
    std::vector<Vector> generated = answer.columns();
    const Selection sources(generated.back().Flatten().value_buffer(), answer.size());
    generated.pop_back();
    Check(std::ranges::max(sources) < latest_.size(), "a worker answers only the rows that it was sent");
    return next.Push(SideBySide(latest_.Select(sources), Batch(std::move(generated), answer.size())));
  }

  Schema input_schema_;
  Batch latest_;
};

enum class Extent : uint8_t { kAnyRows, kWholePartitions };

template <typename FeederType>
Stream Feed(const Plan& node, Executor& executor, std::shared_ptr<PythonJob> job, Extent extent) {
  const bool whole = extent == Extent::kWholePartitions;
  Stream input = executor.Start(node.input());
  if (whole) input = InWholePartitions(std::move(input));
  const bool draws_numbers = !std::ranges::all_of(job->inputs(), &Expr::deterministic);
  const auto new_consumer = [job = std::move(job), &node, whole](Consumer& next) {
    return std::make_unique<FeederType>(job, node, whole, next);
  };
  return std::move(input).Then(
      {.new_consumer = new_consumer, .dealing = draws_numbers ? Dealing::kPartitions : Dealing::kAscending});
}

Stream StartProject(const Plan& node, Executor& executor) {
  const std::vector<ExprPtr> calls = ExprsOf(node.As<PythonProject>()->columns);
  const Schema results = SchemaOf(std::span(node.output()).last(calls.size()));
  const bool is_iterator = calls.front()->As<PythonCall>()->function.IsIterator();
  return Feed<ProjectFeeder>(node, executor,
                             std::make_shared<PythonJob>(JobKind::kProject, calls, results, executor.context()),
                             is_iterator ? Extent::kWholePartitions : Extent::kAnyRows);
}

Stream StartMap(const Plan& node, Executor& executor) {
  const PythonMap& map = *node.As<PythonMap>();
  auto job =
      std::make_shared<PythonJob>(JobKind::kMap, std::span(&map.call, 1), SchemaOf(map.columns), executor.context());
  if (map.grouping.has_value()) return FeedGroups(std::move(job), *map.grouping, node.input(), executor);
  return Feed<MapFeeder>(node, executor, std::move(job), Extent::kWholePartitions);
}

Stream StartGenerate(const Plan& node, Executor& executor) {
  const PythonGenerate& generate = *node.As<PythonGenerate>();
  Schema answer = SchemaOf(generate.columns);
  answer.push_back({.name = "source", .type = TypeId::kInt, .nullable = false});
  auto job = std::make_shared<PythonJob>(generate.outer ? JobKind::kGenerateOuter : JobKind::kGenerate,
                                         std::span(&generate.call, 1), std::move(answer), executor.context());
  return Feed<GenerateFeeder>(node, executor, std::move(job), Extent::kWholePartitions);
}

const Operator kProjectOperator(KindOf<PythonProject>(), StartProject);
const Operator kMapOperator(KindOf<PythonMap>(), StartMap);
const Operator kGenerateOperator(KindOf<PythonGenerate>(), StartGenerate);

}  // namespace
}  // namespace firesteel::core
