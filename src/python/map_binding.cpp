#include "python/map_binding.h"

#include <array>
#include <utility>

#include "eval/binding.h"
#include "functions/coercion.h"
#include "functions/variant/checks.h"
#include "plan/python_nodes.h"

// Binds mapInPandas(), applyInPandas() and their relatives. The function's arguments are the struct of the keys, if it
// takes groups, and then the struct of the row of each input.
namespace firesteel::core {
namespace {

constexpr ErrorClass kResultNotStruct{"INVALID_SCHEMA.NON_STRUCT_TYPE", "42K07", ErrorKind::kAnalysis};
constexpr ErrorClass kCogroupKeysDiffer{"COGROUP_KEYS_MISMATCH", "42K09", ErrorKind::kIllegalArgument};

/// The input of a PythonMap, and what it passes of each row.
struct MapInput {
  PlanPtr plan;
  std::vector<Term> keys;
  std::vector<ExprPtr> tables;
};

DataType CommonKeyType(const PlanBinder& query, const Term& left, const Term& right) {
  const std::optional<DataType> wider = WiderType(left.expr->type(), right.expr->type(), query.ansi());
  if (!wider.has_value()) {
    Fail(kCogroupKeysDiffer, "Cannot cogroup by \"{}\", which is {}, and \"{}\", which is {}.", left.text,
         left.expr->type().ToSql(), right.text, right.expr->type().ToSql());
  }
  return *wider;
}

/// The rows of both sides in one table. Each has NULL in place of the other side's struct.
MapInput UniteSides(const PlanBinder& query, const std::array<MapInput, 2>& sides) {
  if (sides[0].keys.size() != sides[1].keys.size()) {
    Fail(kCogroupKeysDiffer, "Cogroup keys must have same size: {} != {}.", sides[0].keys.size(), sides[1].keys.size());
  }
  MapInput united;
  Union all;
  std::array<Project, 2> projects;
  const auto add_column = [&](const DataType& type, const std::array<ExprPtr, 2>& values) {
    for (const size_t side : {0, 1}) {
      projects[side].columns.push_back(NameExpr("cogroup", MakeCast(values[side], type, query.mode)));
    }
    return MakeColumnRef(all.columns.emplace_back(NewAttribute("cogroup", type)));
  };
  for (size_t key = 0; key < sides[0].keys.size(); ++key) {
    const Term& left = sides[0].keys[key];
    const Term& right = sides[1].keys[key];
    united.keys.push_back(
        {.expr = add_column(CommonKeyType(query, left, right), {left.expr, right.expr}), .text = left.ColumnName()});
  }
  for (const size_t side : {0, 1}) {
    const ExprPtr& row = sides[side].tables.front();
    std::array<ExprPtr, 2> values;
    values[side] = row;
    values[1 - side] = MakeLiteral(Value::Null(row->type()));
    united.tables.push_back(add_column(row->type(), values));
  }
  united.plan = MakePlan(std::move(all), {MakePlan(std::move(projects[0]), {sides[0].plan}),
                                          MakePlan(std::move(projects[1]), {sides[1].plan})});
  return united;
}

Relation BindMap(const PlanBinder& query, const UnresolvedPythonMap& written, const Plan& node) {
  std::vector<Relation> relations;
  for (const PlanPtr& input : node.inputs()) relations.push_back(query.Bind(input));
  Separate(relations);
  const bool takes_groups = !written.keys.empty();
  const auto bind_side = [&](size_t side) {
    MapInput input{.plan = relations[side].plan, .tables = {MakeRowStruct(relations[side], query.settings)}};
    if (takes_groups) input.keys = BindGroupKeys(query, relations[side], written.keys[side]);
    return input;
  };
  const MapInput input = relations.size() == 1 ? bind_side(0) : UniteSides(query, {bind_side(0), bind_side(1)});

  const UnresolvedPythonCall& call = *written.call->As<UnresolvedPythonCall>();
  const DataType result_type = call.result_type.value_or(DataType());
  PythonMap map{.columns = ResultColumns(result_type, call.function.name)};
  std::vector<ExprPtr> arguments = input.tables;
  PlanPtr plan = input.plan;
  if (takes_groups) {
    // The keys are computed once, since they both form the groups and are shown to the function.
    std::vector<Term> keys = input.keys;
    std::vector<NamedExpr> computed;
    for (Term& key : keys) {
      if (key.expr->Is<ColumnRef>()) continue;
      key.expr = MakeColumnRef(computed.emplace_back(NameExpr(key.ColumnName(), key.expr)).column);
    }
    plan = AppendColumns(plan, std::move(computed));
    map.grouping = PythonGrouping{.keys = ExprsOf(keys)};
    arguments.insert(arguments.begin(), MakeRowStruct(keys, query.settings));
  }
  map.call = MakeExpr(PythonCall{.function = call.function}, std::move(arguments), result_type, /*nullable=*/false);

  Relation result = Combine(relations);
  result.plan = MakePlan(std::move(map), {plan}, node.origin());
  result.scope = MakeScope(MakeColumns(result.plan->output()));
  return result;
}

const PlanRule kMapRule(BindMap);

}  // namespace

ExprPtr MakeRowStruct(std::span<const Term> terms, const Settings& settings) {
  std::vector<ExprPtr> arguments;
  for (const Term& term : terms) {
    arguments.insert(arguments.end(), {MakeLiteral(Value::String(term.ColumnName())), term.expr});
  }
  return MakeCall("named_struct", std::move(arguments), settings);
}

ExprPtr MakeRowStruct(const Relation& table, const Settings& settings) {
  std::vector<Term> columns;
  for (const ColumnPtr& column : table.scope->columns()) columns.push_back(TermOf(column));
  return MakeRowStruct(columns, settings);
}

std::vector<Term> BindGroupKeys(const PlanBinder& query, const Relation& table, std::span<const ExprPtr> keys) {
  std::vector<Term> terms = ExprBinder(query, table, Clause::kGroupBy).BindList(keys);
  for (const Term& key : terms) {
    if (key.expr->type().IsOrderable()) continue;
    Fail(kKeyNotOrderable, "Cannot group by \"{}\", which is {}.", key.text, key.expr->type().ToSql());
  }
  return terms;
}

std::vector<Attribute> ResultColumns(const DataType& result_type, std::string_view function) {
  if (!result_type.Is(TypeId::kStruct)) {
    Fail(kResultNotStruct, "The function {} gives a table, so its type must be a struct, not {}.", QuoteName(function),
         result_type.ToSql());
  }
  std::vector<Attribute> columns;
  for (const Field& field : result_type.fields()) {
    columns.emplace_back(NewColumnId(), field.name, field.type, field.nullable, field.metadata);
  }
  return columns;
}

}  // namespace firesteel::core
