#include "python/python_job.h"

#include <array>
#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <utility>

#include "formats/time_zone.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

const Setting<std::string> kPythonInterpreter{"spark.pyspark.python", ""};
const Setting<bool> kConvertSafely{"spark.sql.execution.pandas.convertToArrowArraySafely", "true"};
const Setting<bool> kColumnsByName{"spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName", "true"};
const Setting<bool> kBinaryAsBytes{"spark.sql.execution.pyspark.binaryAsBytes", "true"};

constexpr std::string_view kWorkerVariablePrefix = "spark.executorEnv.";

/// Arrow and pandas know "+01:00", but not Java's "GMT+01:00" or "Z".
std::string ZoneForPython(const Settings& settings) {
  const std::string id = SessionTimeZone(settings).id();
  if (id == "Z" || id == "UT") return "UTC";
  const size_t sign = id.find_first_of("+-");
  return sign != std::string::npos && id.contains(':') ? id.substr(sign) : id;
}

Json WorkerVariables(const Settings& settings) {
  Json variables = Json::object();
  for (const auto& [key, value] : settings.entries()) {
    if (key.starts_with(kWorkerVariablePrefix)) variables[key.substr(kWorkerVariablePrefix.size())] = value;
  }
  return variables;
}

/// Lists calls so that each comes after those that it reads. An operand is a column of the input, from 0 up, or the
/// result of a call, from -1 down.
struct CallList {
  int64_t Add(const ExprPtr& expr) {
    std::optional<int64_t>& known = expr->deterministic() ? by_structure[expr] : by_identity[expr];
    if (!known.has_value()) known = expr->Is<PythonCall>() ? AddCall(*expr) : AddInput(expr);
    return *known;
  }

  int64_t AddInput(const ExprPtr& expr) {
    input_schema.push_back({.name = Format("_{}", inputs.size()), .type = expr->type()});
    inputs.push_back(expr);
    return std::ssize(inputs) - 1;
  }

  int64_t AddCall(const Expr& expr) {
    const PythonCall& call = *expr.As<PythonCall>();
    Json arguments = Json::array();
    Json constant = Json::array();
    for (const ExprPtr& argument : expr.children()) {
      arguments.push_back(Add(argument));
      constant.push_back(argument->foldable());
    }
    calls.push_back({{"name", call.function.name},
                     {"kind", std::to_underlying(call.function.kind)},
                     {"python_version", call.function.python_version},
                     {"arguments", std::move(arguments)},
                     {"constant", std::move(constant)},
                     {"keywords", call.keywords},
                     {"metadata", call.metadata},
                     {"tables", call.tables}});
    result_schema.push_back({.name = Format("_{}", result_schema.size()), .type = expr.type()});
    pickles.insert(pickles.end(), {call.function.pickle, call.analysis});
    return -std::ssize(result_schema);
  }

  std::vector<ExprPtr> inputs;
  Schema input_schema;
  Json calls = Json::array();
  Schema result_schema;
  std::vector<std::string> pickles;
  ExprMap<std::optional<int64_t>> by_structure;
  std::unordered_map<ExprPtr, std::optional<int64_t>> by_identity;
};

}  // namespace

std::string PythonInterpreter(const Settings& settings) {
  std::string python = settings.Get(kPythonInterpreter);
  if (!python.empty()) return python;
  const char* variable = std::getenv("PYSPARK_PYTHON");  // NOLINT(concurrency-mt-unsafe): the engine sets none.
  return variable != nullptr && *variable != '\0' ? variable : "python3";
}

PythonJob::PythonJob(JobKind kind, std::span<const ExprPtr> calls, Schema output, const QueryContext& context)
    : context_(context),
      output_(std::move(output)),
      session_(PythonSession::Find(calls.front()->As<PythonCall>()->function.session, context.settings())),
      python_(PythonInterpreter(context.settings())),
      add_updates_(DivertedUpdates::Find(context)) {
  if (!add_updates_) add_updates_ = SessionUpdates::Add;
  const Settings& settings = context.settings();
  CallList list;
  std::vector<int64_t> results;
  for (const ExprPtr& call : calls) results.push_back(list.Add(call));
  inputs_ = std::move(list.inputs);

  const ArrowOptions options{.time_zone = ZoneForPython(settings),
                             .large_var_types = settings.Get(kArrowLargeVarTypes)};
  writer_.emplace(list.input_schema, options);
  const Buffer result_types = ArrowWriter(list.result_schema, options).Write({});
  const Json description{{"kind", std::to_underlying(kind)},
                         {"calls", std::move(list.calls)},
                         {"results", results},
                         {"folder", session_->folder()},
                         {"variables", WorkerVariables(settings)},
                         {"time_zone", options.time_zone},
                         {"convert_safely", settings.Get(kConvertSafely)},
                         {"columns_by_name", settings.Get(kColumnsByName)},
                         {"binary_as_bytes", settings.Get(kBinaryAsBytes)}};
  start_parts_ = {description.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace),
                  std::string(result_types.data(), result_types.size())};
  std::ranges::move(list.pickles, std::back_inserter(start_parts_));
}

void PythonJob::ThrowIfInterrupted() {
  context_.ThrowIfCancelled();
  const std::scoped_lock lock(mutex_);
  if (!failure_) return;
  try {
    std::rethrow_exception(failure_);
  } catch (const QueryError& error) {
    throw QueryError(error);  // A copy, since whoever catches it may locate it.
  }
}

void PythonJob::NoteFailure() {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
}

PythonTask::PythonTask(PythonJob& job, uint32_t partition, BatchCallback emit)
    : job_(job),
      partition_(partition),
      emit_(std::move(emit)),
      interrupt_([&job] { job.ThrowIfInterrupted(); }),
      worker_(job.session_->TakeWorker(job.python_)) {
  const std::string partition_text = std::to_string(partition);
  std::vector<std::string_view> parts{partition_text};
  parts.insert(parts.end(), job.start_parts_.begin(), job.start_parts_.end());
  Exchange(MessageKind::kStart, parts);
}

Flow PythonTask::Send(std::span<const Batch> rows, std::span<const uint32_t> bounds) {
  if (worker_ == nullptr) return flow_;
  const Buffer stream = job_.writer_->Write(rows);
  const std::array parts{std::string_view(stream.data(), stream.size()),
                         std::string_view(reinterpret_cast<const char*>(bounds.data()), bounds.size_bytes())};
  return Exchange(MessageKind::kRows, parts);
}

Flow PythonTask::End() { return Exchange(MessageKind::kEnd, {}); }

void PythonTask::Stop() {
  flow_ = Flow::kEnough;
  Exchange(MessageKind::kStop, {});
}

Flow PythonTask::Exchange(MessageKind kind, std::span<const std::string_view> parts) {
  if (worker_ == nullptr) return flow_;
  try {
    worker_->Send(kind, parts, interrupt_);
    ReceiveUntilIdle();
  } catch (...) {
    job_.NoteFailure();
    throw;
  }
  return flow_;
}

void PythonTask::ReceiveUntilIdle() {
  while (true) {
    const WorkerMessage message = worker_->Receive(interrupt_);
    if (message.kind == MessageKind::kRows) {
      if (flow_ == Flow::kMore) EmitRows(message.bytes());
    } else if (message.kind == MessageKind::kMore) {
      if (flow_ == Flow::kMore) return;  // Otherwise the answer, kStop, is on its way.
    } else {
      job_.session_->ReturnWorker(std::move(worker_));
      if (message.kind != MessageKind::kDone) Fail(kPythonException, "{}", message.bytes());
      if (!message.bytes().empty()) job_.add_updates_(job_.session_->id(), std::string(message.bytes()));
      return;
    }
  }
}

void PythonTask::EmitRows(std::string_view stream) {
  for (const Batch& batch : ReadArrowAs(stream, job_.output_, ArrowCast::kNone)) {
    for (size_t first = 0; first < batch.size() && flow_ == Flow::kMore; first += kBatchRows) {
      flow_ = emit_(batch.Slice(first, std::min(kBatchRows, batch.size() - first)));
    }
  }
  if (flow_ == Flow::kEnough) worker_->Send(MessageKind::kStop, {}, interrupt_);
}

}  // namespace firesteel::core
