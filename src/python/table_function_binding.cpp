// Binds calls of Python table functions, and asks their analyze methods.
#include <algorithm>
#include <utility>

#include "analyzer/python_calls.h"
#include "eval/evaluator.h"
#include "python/map_binding.h"
#include "python/python_job.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyTables{"TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS", "54023", ErrorKind::kAnalysis};
constexpr ErrorClass kAnalyzeFailed{"TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON", "38000", ErrorKind::kAnalysis};
constexpr ErrorClass kPartitionedTwice{"TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INCOMPATIBLE_WITH_CALL", "22023",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kBadAnalysis{"TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INVALID", "22023", ErrorKind::kAnalysis};

/// What an analyze method returned.
struct Analyzed {
  DataType result_type;
  std::string pickle;
  TableArgument wanted;  ///< How the function wants its table divided.
  std::vector<ExprPtr> select;
};

/// The one row with which python/firesteel/worker/table_functions.py answers.
Schema AnalysisSchema() {
  const DataType texts = DataType::Array(TypeId::kString);
  const DataType sort_key =
      DataType::Struct({{"expr", TypeId::kString}, {"ascending", TypeId::kBoolean}, {"nulls_first", TypeId::kBoolean}});
  return {{"schema", TypeId::kBinary},
          {"pickle", TypeId::kBinary},
          {"single_partition", TypeId::kBoolean},
          {"partition_by", texts},
          {"order_by", DataType::Array(sort_key)},
          {"select", texts}};
}

Analyzed ReadAnalysis(const Batch& row, const Settings& settings) {
  size_t column = 0;
  const auto next = [&] { return row.column(column++).GetValue(0); };
  const auto parse = [&](const Value& text) { return ParseExpression(text.AsString(), settings); };
  Analyzed analyzed;
  analyzed.result_type = DataType::Struct(ReadArrow(next().AsString()).schema);
  analyzed.pickle = next().AsString();
  analyzed.wanted.single_partition = next().AsBoolean();
  const Value partition_by = next();
  const Value order_by = next();
  const Value select = next();
  for (const Value& key : partition_by.children()) analyzed.wanted.partition_by.push_back(parse(key));
  for (const Value& key : order_by.children()) {
    const std::vector<Value>& parts = key.children();
    analyzed.wanted.order_by.push_back(
        {parse(parts[0]), {.ascending = parts[1].AsBoolean(), .nulls_first = parts[2].AsBoolean()}});
  }
  for (const Value& item : select.children()) analyzed.select.push_back(parse(item));
  return analyzed;
}

/// The function sees the value of each constant argument, and NULL for the others.
Analyzed CallAnalyze(const PlanBinder& query, const PythonCall& call, std::vector<ExprPtr> arguments) {
  for (ExprPtr& argument : arguments) {
    if (!argument->foldable()) argument = MakeExpr(Placeholder{}, {}, argument->type(), /*nullable=*/true);
  }
  const ExprPtr question = MakeExpr(call, std::move(arguments), DataType(), /*nullable=*/true);
  PythonJob job(JobKind::kAnalyze, {&question, 1}, AnalysisSchema(), query.analysis.context);
  std::vector<Vector> values;
  for (const ExprPtr& input : job.inputs()) {
    values.push_back(
        Vector::Constant(input->foldable() ? EvaluateConstant(input, query.settings) : Value::Null(input->type()), 1));
  }
  const Batch row(std::move(values), 1);
  Batch answer;
  try {
    PythonTask task(job, 0, [&](Batch rows) {
      answer = std::move(rows);
      return Flow::kMore;
    });
    task.Send({&row, 1});
    task.End();
  } catch (const QueryError& error) {
    if (error.error_class().name != kPythonException.name) throw;
    Fail(kAnalyzeFailed, "Failed to analyze the Python user defined table function: {}", error.message());
  }
  Check(answer.size() == 1, "a worker answers an analysis with one row");
  return ReadAnalysis(answer, query.settings);
}

bool IsDivided(const TableArgument& table) { return table.single_partition || !table.partition_by.empty(); }

class TableCallBinder {
 public:
  TableCallBinder(const PlanBinder& query, const Expr& written)
      : query_(query), call_{.function = written.As<UnresolvedPythonCall>()->function}, input_(MakeOneRow()) {
    BindArguments(written);
    const std::optional<DataType>& declared = written.As<UnresolvedPythonCall>()->result_type;
    result_type_ = declared.has_value() ? *declared : Analyze();
  }

  Relation Build(const Origin& origin) && {
    std::vector<Attribute> columns = ResultColumns(result_type_, call_.function.name);
    // An Arrow function answers a batch at a time, so its rows cannot be traced to those of a lateral join.
    const bool is_lateral = !table_.has_value() && call_.function.kind != PythonKind::kArrowTable;
    const ExprPtr call = MakeExpr(call_, arguments_, result_type_, /*nullable=*/false, origin);
    Relation result = Combine({&input_, 1});
    result.scope = MakeScope(MakeColumns(columns));
    result.plan = is_lateral
                      ? MakePlan(PythonGenerate{.call = call, .columns = std::move(columns)}, {input_.plan}, origin)
                      : MakePlan(PythonMap{call, BindGrouping(), std::move(columns)}, {input_.plan}, origin);
    return result;
  }

 private:
  void BindArguments(const Expr& written) {
    const Relation nothing = input_;
    ExprBinder binder(query_, nothing, Clause::kOther);
    for (const ExprPtr& argument : TakeKeywords(written.children(), call_)) {
      const auto* table = argument->As<TableArgument>();
      if (table == nullptr) {
        arguments_.push_back(binder.Bind(argument).expr);
        continue;
      }
      if (table_.has_value()) Fail(kTooManyTables, "{} can take only one table.", QuoteName(call_.function.name));
      table_ = *table;
      input_ = query_.Bind(table->query);
      call_.tables.push_back(arguments_.size());
      arguments_.push_back(MakeRowStruct(input_, query_.settings));
    }
  }

  DataType Analyze() {
    Analyzed analyzed = CallAnalyze(query_, call_, arguments_);
    call_.analysis = std::move(analyzed.pickle);
    const std::string name = QuoteName(call_.function.name);
    const bool divides = IsDivided(analyzed.wanted);
    if (!divides && !analyzed.wanted.order_by.empty()) {
      Fail(kBadAnalysis, "The analyze method of {} gives orderBy without partitionBy or withSinglePartition.", name);
    }
    if (!divides && analyzed.select.empty()) return analyzed.result_type;
    if (!table_.has_value())
      Fail(kBadAnalysis, "The analyze method of {} asks for a table, but it is given none.", name);
    if (divides && IsDivided(*table_)) {
      Fail(kPartitionedTwice, "{} partitions its table itself. Leave out PARTITION BY or WITH SINGLE PARTITION.", name);
    }
    if (divides) table_ = std::move(analyzed.wanted);
    if (!analyzed.select.empty()) {
      const std::vector<Term> selected = ExprBinder(query_, input_, Clause::kOther).BindList(analyzed.select);
      arguments_[call_.tables.front()] = MakeRowStruct(selected, query_.settings);
    }
    return analyzed.result_type;
  }

  std::optional<PythonGrouping> BindGrouping() const {
    if (!table_.has_value() || !IsDivided(*table_)) return std::nullopt;
    PythonGrouping grouping{.keys = ExprsOf(BindGroupKeys(query_, input_, table_->partition_by))};
    ExprBinder binder(query_, input_, Clause::kOther);
    for (const SortKey& written : table_->order_by) {
      const Term key = binder.Bind(written.expr);
      CheckSortable(key, written.expr->origin());
      grouping.order_by.push_back({key.expr, written.direction});
    }
    return grouping;
  }

  const PlanBinder& query_;
  PythonCall call_;
  Relation input_;
  std::vector<ExprPtr> arguments_;
  std::optional<TableArgument> table_;
  DataType result_type_;
};

Relation BindTableCall(const PlanBinder& query, const UnresolvedPythonTable& written, const Plan& node) {
  return TableCallBinder(query, *written.call).Build(node.origin());
}

const PlanRule kTableCallRule(BindTableCall);

}  // namespace
}  // namespace firesteel::core
