#include "python/data_source.h"

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/type_json.h"
#include "formats/type_strings.h"
#include "plan/expr_nodes.h"
#include "python/map_binding.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

constexpr ErrorClass kSourceFailed{"PYTHON_DATA_SOURCE_ERROR", "38000", ErrorKind::kAnalysis};

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Value OptionsArgument(const ReadRequest& request) {
  Json options = Json::object();
  for (const Option& option : request.options) options[AsciiLower(option.key)] = option.value;
  if (request.paths.size() == 1) options["path"] = request.paths.front();
  if (request.paths.size() > 1) options["paths"] = Dump(request.paths);
  return Value::String(Dump(options));
}

/// The JSON of a StructType, a list of columns, or a type.
DataType ParseSourceType(std::string_view text, const Settings& settings) {
  if (std::optional<DataType> type = ParseTypeJson(text)) return *std::move(type);
  if (Trim(text).find_first_of(" \t\n:") == std::string_view::npos) return ParseType(text, settings);
  return DataType::Struct(ParseSchema(text, settings));
}

}  // namespace

ExprPtr MakeSourceCall(const SourceObject& object, std::span<const Value> arguments, DataType result_type) {
  std::vector<ExprPtr> literals;
  for (const Value& argument : arguments) literals.push_back(MakeLiteral(argument));
  return MakeExpr(PythonCall{.function = object.source, .analysis = object.pickle}, std::move(literals),
                  std::move(result_type), /*nullable=*/true);
}

void RunSourceTask(PythonJob& job, uint32_t partition, const Batch& arguments, BatchCallback emit) {
  PythonTask task(job, partition, std::move(emit));
  task.Send({&arguments, 1});
  task.End();
}

std::vector<Value> AskSource(std::string_view step, JobKind kind, const SourceObject& object,
                             std::span<const Value> arguments, const Schema& answer, const QueryContext& context) {
  const ExprPtr call = MakeSourceCall(object, arguments);
  PythonJob job(kind, {&call, 1}, answer, context);
  std::vector<Vector> inputs;
  for (const ExprPtr& input : job.inputs()) inputs.push_back(Vector::Constant(input->As<Literal>()->value, 1));
  std::vector<Value> values;
  try {
    RunSourceTask(job, 0, Batch(std::move(inputs), 1), [&](const Batch& row) {
      for (const Vector& column : row.columns()) values.push_back(column.GetValue(0));
      return Flow::kMore;
    });
  } catch (const QueryError& error) {
    if (error.error_class().name != kPythonException.name) throw;
    Fail(kSourceFailed, "The Python data source {} failed to {}: {}", QuoteName(object.source.name), step,
         error.message());
  }
  Check(values.size() == answer.size(), "a worker answers with one row");
  return values;
}

SourceInstance InstantiateSource(const PythonFunction& source, const ReadRequest& request,
                                 const QueryContext& context) {
  const std::array arguments{OptionsArgument(request), Value::Boolean(!request.schema.has_value())};
  const std::vector<Value> answer = AskSource("open", JobKind::kOpenSource, {.source = source}, arguments,
                                              {{"source", TypeId::kBinary}, {"schema", TypeId::kString}}, context);
  SourceInstance instance{.object = {source, answer[0].AsString()}};
  instance.schema =
      request.schema.has_value()
          ? *request.schema
          : SchemaOf(ResultColumns(ParseSourceType(answer[1].AsString(), context.settings()), source.name));
  return instance;
}

Value SchemaArgument(const Schema& schema) { return Value::String(TypeToJson(DataType::Struct(schema))); }

}  // namespace firesteel::core
