// A call of a SQL function becomes its body. That is bound over a row of the parameters, which are then replaced by the
// arguments, so its types never depend on which arguments are constants.
#include "analyzer/sql_functions.h"

#include <algorithm>

#include "analyzer/calls.h"
#include "analyzer/lambdas.h"
#include "analyzer/lowering.h"
#include "analyzer/macros.h"
#include "analyzer/named_arguments.h"
#include "analyzer/outer_scope.h"
#include "analyzer/unreadable_definitions.h"
#include "analyzer/views.h"
#include "catalog/column_names.h"
#include "catalog/names.h"
#include "catalog/temporary_objects.h"
#include "functions/argument_checks.h"
#include "plan/node_definition.h"
#include "plan/python_nodes.h"
#include "plan/subqueries.h"

namespace firesteel::core {

/// No input.
struct SqlTableFunction {
  static constexpr std::string_view kName = "SqlTableFunction";
  ExprPtr call;  ///< A SqlFunctionCall.
};

template const NodeKind& KindOf<SqlTableFunction>();

namespace {

constexpr ErrorClass kCallsItself{"CYCLIC_FUNCTION_REFERENCE", "42887", ErrorKind::kAnalysis};
constexpr ErrorClass kNotScalar{"NOT_A_SCALAR_FUNCTION", "42887", ErrorKind::kAnalysis};
constexpr ErrorClass kNotATable{"NOT_A_TABLE_FUNCTION", "42887", ErrorKind::kAnalysis};
constexpr ErrorClass kTableAsArgument{"TABLE_VALUED_ARGUMENTS_NOT_YET_IMPLEMENTED_FOR_SQL_FUNCTIONS", "0A000",
                                      ErrorKind::kAnalysis};
constexpr ErrorClass kLongFunctionName{"IDENTIFIER_TOO_MANY_NAME_PARTS", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongColumnCount{"USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH", "42601",
                                       ErrorKind::kAnalysis};

std::string FullNameOf(const SqlFunctionCall& function) {
  return function.database.empty() ? function.name : Format("{}.{}.{}", kCatalogName, function.database, function.name);
}

Settings SettingsOf(const SqlFunctionCall& function) {
  Settings settings;
  for (const auto& [key, value] : function.settings) settings.Set(key, value);
  return settings;
}

/// What a function's body sees: its parameters, under the settings that it was defined with.
class Body {
 public:
  /// `arguments` say only which parameters may be NULL.
  Body(const PlanBinder& caller, const SqlFunctionCall& function, std::span<const Term> arguments)
      : function_(function),
        settings_(WithClockOf(caller, SettingsOf(function))),
        query_(caller.analysis, settings_),
        parameters_(MakeOneRow()) {
    const std::string key = "function " + FullNameOf(function);
    if (std::ranges::contains(caller.open_views, key)) {
      Fail(kCallsItself, "The function {} would call itself.", FullNameOf(function));
    }
    query_.open_views = caller.open_views;
    query_.open_views.push_back(key);
    std::vector<Attribute> columns;
    for (const SqlParameter& parameter : function.parameters) {
      const bool nullable = arguments.empty() || arguments[columns.size()].expr->nullable();
      columns.push_back(NewAttribute(parameter.name, parameter.type, nullable));
    }
    parameters_.scope = MakeScope(MakeColumns(columns, {function.name}));
  }

  ColumnId IdOf(size_t parameter) const { return parameters_.scope->columns()[parameter]->attribute.id; }

  std::unordered_map<ColumnId, ExprPtr> WithValues(std::span<const Term> arguments) const {
    std::unordered_map<ColumnId, ExprPtr> values;
    for (size_t i = 0; i < arguments.size(); ++i) values[IdOf(i)] = arguments[i].expr;
    return values;
  }

  Term BindDefault(const SqlParameter& parameter) const {
    const Relation nothing = MakeOneRow();
    ExprBinder binder(query_, nothing, Clause::kOther);
    Term value = binder.Bind(parameter.default_value);
    value.expr = BindCheckedCast(binder, value.expr, parameter.type);
    return value;
  }

  Term BindValue(const ExprBinder& caller) const {
    ExprBinder binder(query_, parameters_, Clause::kSelect);
    if (caller.lambda_scope == nullptr) binder.definitions = caller.definitions;
    Term value = BindWithinLambdasOf(caller, binder, function_.body);
    if (function_.result_type.has_value()) value.expr = BindCheckedCast(binder, value.expr, *function_.result_type);
    return value;
  }

  /// The query reads the parameters as OuterRefs, which stand for what `reads` receives.
  Relation BindRows(std::vector<ExprPtr>& reads) const {
    ExprBinder binder(query_, parameters_, Clause::kOther);
    OuterScope scope(binder);
    PlanBinder inner = query_;
    inner.outer_scope = &scope;
    const Relation rows = inner.Bind(function_.query);
    reads = scope.arguments();
    return DeriveRelation(rows, AsResultColumns(VisiblePlan(rows), binder));
  }

 private:
  PlanPtr AsResultColumns(const PlanPtr& rows, ExprBinder& binder) const {
    const std::vector<SqlParameter>& wanted = function_.result_columns;
    if (wanted.empty()) return rows;
    if (wanted.size() != rows->output().size()) {
      Fail(kWrongColumnCount, "{} returns {} columns, but its query has {}.", FullNameOf(function_), wanted.size(),
           rows->output().size());
    }
    Project project;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const ExprPtr value = BindCheckedCast(binder, MakeColumnRef(rows->output()[i]), wanted[i].type);
      project.columns.push_back(NameExpr(wanted[i].name, value));
    }
    return MakePlan(std::move(project), {rows});
  }

  const SqlFunctionCall& function_;
  Settings settings_;
  PlanBinder query_;
  Relation parameters_;
};

bool HasNamedArguments(const Expr& call) {
  return !call.children().empty() && IsNamedArgument(*call.children().back());
}

/// One for each parameter, or nullptr for its default.
std::vector<ExprPtr> WrittenArguments(const SqlFunctionCall& function, const Expr& node, bool case_sensitive) {
  std::vector<std::string_view> names;
  for (const SqlParameter& parameter : function.parameters) names.push_back(parameter.name);
  const auto required =
      static_cast<size_t>(std::ranges::count(function.parameters, nullptr, &SqlParameter::default_value));
  const size_t given = node.children().size();
  if (given > names.size() || (given < required && !HasNamedArguments(node))) {
    Fail(kWrongArgumentCount, "{} has {} parameters, but was given {} arguments.", FullNameOf(function), names.size(),
         given);
  }
  return ArrangeArguments(function.name, names, required, node.children(), case_sensitive);
}

/// Converted to the parameters' types.
std::vector<Term> BindArguments(ExprBinder& binder, const SqlFunctionCall& function, const Expr& node) {
  if (!function.java_class.empty()) {
    Fail(kNoJavaClass, "{} is the Java class {}, and there is no JVM. Write it in SQL, or register a Python function.",
         FullNameOf(function), function.java_class);
  }
  const std::vector<ExprPtr> written = WrittenArguments(function, node, binder.query.case_sensitive);
  std::vector<Term> arguments;
  for (size_t i = 0; i < written.size(); ++i) {
    const SqlParameter& parameter = function.parameters[i];
    if (written[i] == nullptr) {
      arguments.push_back(Body(binder.query, function, {}).BindDefault(parameter));
    } else if (written[i]->Is<TableArgument>()) {
      FailAt(written[i]->origin(), kTableAsArgument, "A SQL function takes values, not tables.");
    } else {
      arguments.push_back(binder.Bind(written[i]));
      arguments.back().expr = BindCheckedCast(binder, arguments.back().expr, parameter.type);
    }
  }
  return arguments;
}

uint64_t CountReads(const Expr& expr, ColumnId id) {
  uint64_t reads = expr.Is<ColumnRef>() && expr.As<ColumnRef>()->id == id ? 1 : 0;
  for (const ExprPtr& child : expr.children()) reads += CountReads(*child, id);
  return reads;
}

/// Puts `values` in place of columns, in `expr` and in the definitions that it reads.
ExprPtr Instantiate(const ExprPtr& expr, std::unordered_map<ColumnId, ExprPtr>& values, Definitions* definitions) {
  return RewriteDown(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!part->Is<ColumnRef>()) return nullptr;
    const ColumnId id = part->As<ColumnRef>()->id;
    if (values.contains(id)) return values.at(id);
    const auto instantiate = [&](const ExprPtr& operand) { return Instantiate(operand, values, definitions); };
    const ExprPtr redefined = definitions->Redefine(id, instantiate);
    return values[id] = redefined;
  });
}

Term BindScalarFunction(ExprBinder& binder, const SqlFunctionCall& function, const Expr& node) {
  if (function.query != nullptr) Fail(kNotScalar, "{} returns a table, so call it in FROM.", FullNameOf(function));
  std::vector<Term> arguments = BindArguments(binder, function, node);
  const Body body(binder.query, function, arguments);
  const Term value = body.BindValue(binder);
  uint64_t copies = value.contents.copies;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const uint64_t reads = CountReads(*value.expr, body.IdOf(i));
    // The body's own definitions may read it too, and a random value must be drawn once for all.
    RepeatArgument(binder, arguments[i], arguments[i].expr->deterministic() ? reads : std::max<uint64_t>(reads, 2));
    copies = std::max(copies, arguments[i].contents.copies);
  }
  binder.seen.copies = copies;
  std::unordered_map<ColumnId, ExprPtr> values = body.WithValues(arguments);
  if (!HasNamedArguments(node)) arguments.resize(node.children().size());
  return {.expr = Instantiate(value.expr, values, binder.definitions),
          .text = Format("{}({})", FullNameOf(function), JoinText(TextsOf(arguments), ", "))};
}

PlanPtr ReplaceOuterRefs(const PlanPtr& plan, std::span<const ExprPtr> values) {
  const auto replace = [&](const ExprPtr& part) {
    return part->Is<OuterRef>() ? values[part->As<OuterRef>()->index] : nullptr;
  };
  return RewriteUp(plan, [&](const PlanPtr& node) {
    return RewriteExprs(node, [&](const ExprPtr& expr) { return RewriteDown(expr, replace); });
  });
}

Relation BindTableFunction(const PlanBinder& query, const SqlTableFunction& table, const Plan& /*node*/) {
  const auto& function = *table.call->As<SqlFunctionCall>();
  if (function.body != nullptr) Fail(kNotATable, "{} returns a value, not a table.", FullNameOf(function));
  const Relation one_row = MakeOneRow();
  ExprBinder binder(query, one_row, Clause::kOther);
  std::vector<Term> arguments = BindArguments(binder, function, *table.call);
  const Body body(query, function, arguments);
  std::vector<ExprPtr> reads;
  Relation rows = body.BindRows(reads);

  // An argument that must not be computed for each row of the body is computed once, in a row that the body is joined
  // to.
  std::vector<NamedExpr> computed;
  for (Term& argument : arguments) {
    if (argument.expr->deterministic() && !AnyExpr(*argument.expr, &Expr::Is<Subquery>)) continue;
    computed.push_back(NameExpr("argument", argument.expr));
    argument.expr = MakeColumnRef(computed.back().column);
  }
  for (ExprPtr& read : reads) read = Substitute(read, body.WithValues(arguments));
  rows.plan = computed.empty() ? ReplaceOuterRefs(rows.plan, reads)
                               : MakePlan(LateralJoin{.arguments = reads, .query = rows.plan},
                                          {AppendColumns(one_row.plan, std::move(computed))});
  return Qualify(std::move(rows), {function.name});
}

const ExprRule kScalarRule(BindScalarFunction);
const PlanRule kTableRule(BindTableFunction);

ExprPtr FindPermanentFunction(const PlanBinder& query, const std::string& written) {
  if (written.contains('`')) return nullptr;
  const std::vector<std::string> name = SplitColumnName(written);
  if (name.size() > 3) Fail(kLongFunctionName, "{} has more parts than a function's name can.", QuoteParts(name));
  if (name.size() == 3 && name.front() != kCatalogName) return nullptr;
  const TableName place = ResolveTableName(name, query.settings);
  const auto function = query.analysis.catalog.metastore().FindFunction(place.database, place.name);
  if (!function.has_value()) return nullptr;
  if (const auto* unreadable = function->call->As<UnreadableDefinition>()) unreadable->FailToUse();
  return function->call;
}

ExprPtr AsCall(const PlanBinder& query, const Expr& call, bool in_from) {
  const auto* named = call.As<UnresolvedCall>();
  if (named == nullptr) return nullptr;
  const Catalog& catalog = query.analysis.catalog;
  const Function* built_in = FindFunction(AsciiLower(named->name));
  const bool is_built_in =
      in_from ? named->name == "range" || (built_in != nullptr && built_in->As<GeneratorFunction>() != nullptr)
              : built_in != nullptr;
  ExprPtr function;
  if (!query.settings.Get(kInPermanentView)) {
    function = (in_from ? catalog.table_functions() : catalog.functions()).Find(named->name);
    if (function != nullptr) CheckMayUseTemporary("function", {&named->name, 1}, query.settings);
  }
  if (function == nullptr && !is_built_in) function = FindPermanentFunction(query, named->name);
  // One of the other kind is found so that the error can say so.
  if (function == nullptr && !is_built_in) {
    function = (in_from ? catalog.functions() : catalog.table_functions()).Find(named->name);
  }
  if (function == nullptr || !function->Is<SqlFunctionCall>()) return nullptr;
  if (named->distinct || named->filter != nullptr || named->ignore_nulls.value_or(false)) {
    Fail(kUnsupportedModifier, "The function {} does not take DISTINCT, FILTER or IGNORE NULLS.",
         QuoteName(named->name));
  }
  return std::make_shared<Expr>(function->payload(), call.children(), DataType(), /*nullable=*/true, call.origin());
}

void PutSettings(const Settings& settings, SqlFunctionCall& function) {
  function.settings.clear();
  for (const auto& [key, value] : settings.entries()) function.settings.push_back({key, value});
}

/// Binds all of a new function, and fills in the result types that it leaves out.
void InferResult(const PlanBinder& query, SqlFunctionCall& function) {
  const Body body(query, function, {});
  for (const SqlParameter& parameter : function.parameters) {
    if (parameter.default_value != nullptr) body.BindDefault(parameter);
  }
  if (function.body != nullptr) {
    const Relation nothing = MakeOneRow();
    const DataType type = body.BindValue(ExprBinder(query, nothing, Clause::kOther)).expr->type();
    function.result_type = function.result_type.value_or(type);
    return;
  }
  std::vector<ExprPtr> reads;
  const PlanPtr rows = body.BindRows(reads).plan;
  if (!function.result_columns.empty()) return;
  for (const Attribute& column : rows->output()) function.result_columns.push_back({column.name, column.type});
}

}  // namespace

ExprPtr AsSqlFunctionCall(const PlanBinder& query, const Expr& call) { return AsCall(query, call, /*in_from=*/false); }

PlanPtr AsSqlTableFunction(const PlanBinder& query, const Expr& call) {
  const ExprPtr function = AsCall(query, call, /*in_from=*/true);
  return function == nullptr ? nullptr : MakePlan(SqlTableFunction{function}, {}, call.origin());
}

SqlFunctionCall DefineSqlFunction(SqlFunctionCall function, const Catalog& catalog, QueryContext& context) {
  const bool is_permanent = !function.database.empty();
  Settings settings = context.settings();
  if (is_permanent) settings.Set(kDefiningPermanentView.key(), "true");
  PutSettings(settings, function);
  Analysis analysis{.catalog = catalog, .context = context};
  InferResult(PlanBinder(analysis, context.settings()), function);
  settings.Unset(kDefiningPermanentView.key());
  if (is_permanent) settings.Set(kInPermanentView.key(), "true");
  PutSettings(settings, function);
  return function;
}

}  // namespace firesteel::core
