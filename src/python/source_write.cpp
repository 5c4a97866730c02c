#include "python/source_write.h"

#include <array>
#include <utility>

#include "eval/binding.h"
#include "exec/executor.h"
#include "plan/expr_nodes.h"
#include "python/data_source.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedMode{"UNSUPPORTED_DATA_SOURCE_SAVE_MODE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kAbortFailed{"WRITING_JOB_FAILED", "58030"};

void CheckRequest(const PythonFunction& source, const WriteRequest& request) {
  if (request.mode != SaveMode::kAppend && request.mode != SaveMode::kOverwrite) {
    Fail(kUnsupportedMode, "The data source {} is written with mode(\"append\") or mode(\"overwrite\") only.",
         QuoteName(source.name));
  }
  if (!request.partition_by.empty()) {
    Fail(kUnsupportedFeature, "The data source {} takes no partitionBy. Use repartition.", QuoteName(source.name));
  }
}

/// A mapInArrow() of `input`, whose function writes a partition and gives one row: its pickled commit message.
PlanPtr MakeWritingPlan(PythonFunction function, const PlanPtr& input, const Settings& settings) {
  function.kind = PythonKind::kArrowMap;
  std::vector<ExprPtr> fields;
  for (const Attribute& column : input->output()) {
    fields.insert(fields.end(), {MakeLiteral(Value::String(column.name)), MakeColumnRef(column)});
  }
  std::vector<Attribute> columns{NewAttribute("message", TypeId::kBinary)};
  const ExprPtr call =
      MakeExpr(PythonCall{.function = std::move(function)}, {MakeCall("named_struct", std::move(fields), settings)},
               DataType::Struct(SchemaOf(columns)), /*nullable=*/false);
  return MakePlan(PythonMap{.call = call, .columns = std::move(columns)}, {input});
}

/// Keeps each message under its partition as soon as it comes, so that an abort learns of every task that finished.
/// A cluster gives all messages as one partition, in order.
class MessageKeeper final : public Consumer {
 public:
  explicit MessageKeeper(std::vector<Value>& messages) : messages_(messages) {}

  Flow Push(Batch batch) override {
    Value message = batch.column(0).GetValue(0);
    if (Value& slot = messages_.at(batch.position().partition); slot.is_null()) {
      slot = std::move(message);
    } else {
      messages_.push_back(std::move(message));
    }
    return Flow::kMore;
  }

 private:
  std::vector<Value>& messages_;
};

void RunTasks(const PlanPtr& plan, std::vector<Value>& messages, QueryContext& context) {
  Executor executor(context);
  Stream stream = executor.Start(plan);
  for (const Branch& branch : stream.branches) {
    messages.resize(messages.size() + branch.source->PartitionCount(), Value::Null(TypeId::kBinary));
  }
  executor.Run(std::move(stream), {.new_consumer = [&] { return std::make_unique<MessageKeeper>(messages); }});
  std::erase_if(messages, [](const Value& message) { return message.is_null(); });  // Empty, and so given no task.
}

/// As in Spark, a write of no partitions still has a task.
Value WriteNoRows(const PythonMap& writing, const QueryContext& context) {
  PythonJob job(JobKind::kMap, {&writing.call, 1}, SchemaOf(writing.columns), context);
  Value message = Value::Null(TypeId::kBinary);
  PythonTask(job, 0, [&](const Batch& row) {
    message = row.column(0).GetValue(0);
    return Flow::kMore;
  }).End();
  return message;
}

/// Commits or aborts. Neither can be cancelled, since half of one would leave the target in doubt.
void Conclude(JobKind kind, const SourceObject& writer, const std::vector<Value>& messages, const Settings& settings) {
  const Value argument = Value::FromChildren(DataType::Array(TypeId::kBinary), messages);
  AskSource(kind == JobKind::kCommit ? "commit" : "abort", kind, writer, {&argument, 1}, {}, QueryContext(settings));
}

void Abort(const SourceObject& writer, const std::vector<Value>& messages, std::string_view cause,
           const Settings& settings) {
  try {
    Conclude(JobKind::kAbort, writer, messages, settings);
  } catch (const QueryError& error) {
    Fail(kAbortFailed, "The write to {} failed: {}\n{}", QuoteName(writer.source.name), cause, error.message());
  }
}

}  // namespace

void WriteToPythonSource(const PythonFunction& source, const PlanPtr& analyzed, const WriteRequest& request,
                         const PlanPreparer& prepare, QueryContext& context) {
  CheckRequest(source, request);
  ReadRequest opening{.options = request.options, .schema = SchemaOf(analyzed->output())};
  if (!request.path.empty()) opening.paths.push_back(request.path);
  const SourceInstance instance = InstantiateSource(source, opening, context);
  const std::array arguments{SchemaArgument(instance.schema), Value::Boolean(request.mode == SaveMode::kOverwrite)};
  const std::vector<Value> answer = AskSource("plan a write", JobKind::kPlanWrite, instance.object, arguments,
                                              {{"writer", TypeId::kBinary}, {"task", TypeId::kBinary}}, context);
  const SourceObject writer{source, answer[0].AsString()};
  PythonFunction task = source;
  task.pickle = answer[1].AsString();

  std::vector<Value> messages;
  try {
    const PlanPtr writing = MakeWritingPlan(std::move(task), analyzed, context.settings());
    RunTasks(prepare(writing), messages, context);
    if (messages.empty()) messages.push_back(WriteNoRows(*writing->As<PythonMap>(), context));
    context.ThrowIfCancelled();
    Conclude(JobKind::kCommit, writer, messages, context.settings());
  } catch (const std::exception& error) {
    Abort(writer, messages, error.what(), context.settings());
    throw;
  }
}

}  // namespace firesteel::core
