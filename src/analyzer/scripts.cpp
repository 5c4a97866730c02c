// The rows of a script are written and read by ordinary expressions, so its operator knows only lines.
#include "plan/scripts.h"

#include <utility>

#include "analyzer/lowering.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

ExprPtr Text(std::string text) { return MakeLiteral(Value::String(std::move(text))); }

PlanPtr WriteLines(ExprBinder& binder, const ScriptRowFormat& format) {
  std::vector<ExprPtr> parts{Text(format.separator)};
  for (const ColumnPtr& column : binder.input.scope->columns()) {
    const std::string_view sql =
        column->attribute.type.IsNested() ? "coalesce(to_json(_1), _2)" : "coalesce(CAST(_1 AS STRING), _2)";
    parts.push_back(BindSql(binder, sql, {column->reference, Text(format.null_text)}));
  }
  const NamedExpr line = NameExpr("line", MakeCall("concat_ws", std::move(parts), binder.settings()));
  return MakePlan(Project{{line}}, {binder.input.plan});
}

/// Text that is no value of the type gives NULL. Integers and booleans are read more strictly than by a cast.
ExprPtr ReadField(ExprBinder& binder, ExprPtr text, const DataType& type) {
  if (type.IsNested()) return BindSql(binder, "from_json(_1, _2)", {text, Text(type.ToSql())});
  if (type.IsIntegral()) text = BindSql(binder, "if(_1 RLIKE '^[-+]?[0-9]+$', _1, NULL)", {text});
  if (type.Is(TypeId::kBoolean)) text = BindSql(binder, "if(lower(_1) IN ('true', 'false'), _1, NULL)", {text});
  const ExprPtr operand = MakeUnresolved(UnresolvedColumn{.parts = {"_1"}});
  return BindOver(binder, MakeUnresolved(UnresolvedCast{.type = type, .is_try = true}, {operand}), {&text, 1});
}

PlanPtr ReadLines(ExprBinder& binder, const UnresolvedScript& script, const PlanPtr& lines) {
  const ScriptRowFormat& format = script.output_format;
  const NamedExpr fields = NameExpr(
      "fields", BindSql(binder, "split(_1, _2)", {MakeColumnRef(lines->output().front()), Text(format.separator)}));
  Project texts;
  Project values;
  for (const Field& column : script.columns) {
    const ExprPtr index = MakeLiteral(Value::Int(static_cast<int32_t>(texts.columns.size())));
    texts.columns.push_back(NameExpr(
        column.name,
        BindSql(binder, "nullif(get(_1, _2), _3)", {MakeColumnRef(fields.column), index, Text(format.null_text)})));
    values.columns.push_back(
        NameExpr(column.name, ReadField(binder, MakeColumnRef(texts.columns.back().column), column.type)));
  }
  return MakePlan(std::move(values), {MakePlan(std::move(texts), {MakePlan(Project{{fields}}, {lines})})});
}

Relation BindScript(const PlanBinder& query, const UnresolvedScript& script, const Plan& node) {
  const Relation input = query.Bind(node.input());
  ExprBinder binder(query, input, Clause::kOther);
  RunScript run{.command = script.command, .line = NewAttribute("line", TypeId::kString, /*nullable=*/false)};
  const PlanPtr lines = MakePlan(std::move(run), {WriteLines(binder, script.input_format)}, node.origin());
  return DeriveRelation(input, ReadLines(binder, script, lines));
}

const PlanRule kScriptRule(BindScript);

}  // namespace
}  // namespace firesteel::core
