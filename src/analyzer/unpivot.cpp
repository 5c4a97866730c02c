// UNPIVOT and transpose(), which both turn columns into rows.
#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/lowering.h"
#include "eval/binding.h"
#include "functions/coercion.h"
#include "plan/memory_table.h"
#include "plan/plan_runner.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoValues{"UNPIVOT_REQUIRES_VALUE_COLUMNS", "42K0A", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAColumn{"UNPIVOT_REQUIRES_ATTRIBUTES", "42K0A", ErrorKind::kAnalysis};
constexpr ErrorClass kGroupsOfOtherSizes{"UNPIVOT_VALUE_SIZE_MISMATCH", "428C4", ErrorKind::kAnalysis};
constexpr ErrorClass kValuesOfMixedTypes{"UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kBadIndex{"TRANSPOSE_INVALID_INDEX_COLUMN", "42804", ErrorKind::kAnalysis};
constexpr ErrorClass kColumnsOfMixedTypes{"TRANSPOSE_NO_LEAST_COMMON_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyRows{"TRANSPOSE_EXCEED_ROW_LIMIT", "54006", ErrorKind::kAnalysis};

const Setting<int64_t> kMaxTransposedRows{"spark.sql.transposeMaxValues", "500"};

/// The type of one column that holds all of `values`. Unlike elsewhere, text does not mix with other types.
DataType SharedType(const PlanBinder& query, std::span<const Term> values, const ErrorClass& types_differ) {
  DataType shared;
  for (const Term& value : values) {
    const DataType& type = value.expr->type();
    if (type.Is(TypeId::kNull)) continue;
    const bool mixes_text = !shared.Is(TypeId::kNull) && shared.Is(TypeId::kString) != type.Is(TypeId::kString);
    const std::optional<DataType> wider = WiderType(shared, type, query.ansi());
    if (mixes_text || !wider.has_value()) {
      Fail(types_differ, "\"{}\" is {}, but the columns before it are {}. Cast them to one type.", value.text,
           type.ToSql(), shared.ToSql());
    }
    shared = *wider;
  }
  return shared;
}

struct BoundGroup {
  std::vector<Term> values;
  std::string label;
};

/// The columns of the input other than `named`, which must be plain columns.
std::vector<Term> OtherColumns(const Relation& input, std::span<const Term> named) {
  for (const Term& term : named) {
    if (!term.expr->Is<ColumnRef>()) {
      Fail(kNotAColumn, "\"{}\" is not a column, so UNPIVOT cannot tell which others are meant.", term.text);
    }
  }
  std::vector<Term> others;
  for (const ColumnPtr& column : UnreadColumns(*input.scope, ExprsOf(named))) others.push_back(TermOf(column));
  return others;
}

std::vector<BoundGroup> BindGroups(ExprBinder& binder, const UnresolvedUnpivot& unpivot, std::span<const Term> ids) {
  std::vector<BoundGroup> groups;
  if (!unpivot.groups.has_value()) {
    for (const Term& value : OtherColumns(binder.input, ids)) groups.push_back({{value}, value.ColumnName()});
    return groups;
  }
  for (const UnpivotGroup& group : *unpivot.groups) {
    const std::vector<Term> values = binder.BindList(group.values);
    // A star in the place of one value stands for a group for each column.
    if (unpivot.value_names.size() == 1 && group.values.size() == 1 && !group.label.has_value()) {
      for (const Term& value : values) groups.push_back({{value}, value.ColumnName()});
      continue;
    }
    std::vector<std::string> names;
    for (const Term& value : values) names.push_back(value.ColumnName());
    groups.push_back({values, group.label.value_or(JoinText(names, "_"))});
  }
  return groups;
}

/// Gives a row for each group: the label, then the values.
Generate StackGroups(const PlanBinder& query, const UnresolvedUnpivot& unpivot, std::span<const BoundGroup> groups) {
  Generate generate{.function = "inline", .columns = {NewAttribute(unpivot.label_name, TypeId::kString, false)}};
  std::vector<std::vector<ExprPtr>> rows;
  for (const BoundGroup& group : groups) rows.push_back({MakeLiteral(Value::String(group.label))});
  for (size_t place = 0; place < unpivot.value_names.size(); ++place) {
    std::vector<Term> values;
    for (const BoundGroup& group : groups) values.push_back(group.values[place]);
    const DataType type = SharedType(query, values, kValuesOfMixedTypes);
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(MakeCast(values[row].expr, type, query.mode));
    const bool nullable = std::ranges::any_of(rows, [](const auto& row) { return row.back()->nullable(); });
    generate.columns.push_back(NewAttribute(unpivot.value_names[place], type, nullable));
  }
  std::vector<ExprPtr> tuples;
  for (const std::vector<ExprPtr>& row : rows) tuples.push_back(MakeTuple(query, row));
  generate.arguments = {MakeCall("array", std::move(tuples), query.settings)};
  return generate;
}

ExprPtr AnyHasValue(const PlanBinder& query, std::span<const Attribute> columns) {
  std::vector<ExprPtr> tests;
  for (const Attribute& column : columns)
    tests.push_back(MakeCall("isnotnull", {MakeColumnRef(column)}, query.settings));
  return MakeOr(tests);
}

Relation BindUnpivot(const PlanBinder& query, const UnresolvedUnpivot& unpivot, const Plan& node) {
  const Relation input = query.Bind(node.input());
  ExprBinder binder(query, input, Clause::kOther);
  std::vector<Term> ids = unpivot.ids.has_value() ? binder.BindList(*unpivot.ids) : std::vector<Term>();
  const std::vector<BoundGroup> groups = BindGroups(binder, unpivot, ids);
  if (groups.empty()) Fail(kNoValues, "There is no column to unpivot.");
  std::vector<Term> all_values;
  for (const BoundGroup& group : groups) {
    if (group.values.size() != unpivot.value_names.size()) {
      Fail(kGroupsOfOtherSizes, "Each group of columns to unpivot must have {}, but {} has {}.",
           unpivot.value_names.size(), QuoteName(group.label), group.values.size());
    }
    all_values.insert(all_values.end(), group.values.begin(), group.values.end());
  }
  if (!unpivot.ids.has_value()) ids = OtherColumns(input, all_values);

  Columns columns;
  std::vector<NamedExpr> computed;
  for (const Term& id : ids) {
    if (id.column == nullptr) computed.push_back(NameExpr(id.ColumnName(), id.expr));
    columns.push_back(id.column != nullptr ? id.column : MakeColumn(computed.back().column));
  }
  const Generate generate = StackGroups(query, unpivot, groups);
  std::ranges::move(MakeColumns(generate.columns), std::back_inserter(columns));
  PlanPtr plan = MakePlan(generate, {AppendColumns(input.plan, std::move(computed))}, node.origin());
  if (!unpivot.keeps_nulls) plan = MakePlan(Filter{AnyHasValue(query, std::span(generate.columns).subspan(1))}, {plan});
  Relation result = DeriveRelation(input, plan);
  result.scope = MakeScope(std::move(columns));
  return result;
}

Term BindIndex(ExprBinder& binder, const UnresolvedTranspose& transpose) {
  const Columns& columns = binder.input.scope->columns();
  if (columns.empty()) Fail(kBadIndex, "There is no column to name the columns of the result.");
  Term index = transpose.index != nullptr ? binder.Bind(transpose.index) : TermOf(columns.front());
  if (index.column == nullptr || index.expr->type().IsNested()) {
    Fail(kBadIndex, "The index \"{}\" must be a plain column that is no array, map or struct.", index.text);
  }
  return index;
}

/// The rows that have an index, in its order: the index as text, then `values` as `type`.
std::vector<std::vector<Value>> ReadByIndex(ExprBinder& binder, const Term& index, std::span<const Term> values,
                                            const DataType& type) {
  const PlanBinder& query = binder.query;
  const int64_t most = std::clamp<int64_t>(query.settings.Get(kMaxTransposedRows), 0, INT32_MAX);
  const PlanPtr named = MakePlan(Filter{BindSql(binder, "_1 IS NOT NULL", {index.expr})}, {binder.input.plan});
  Project cells{{NameExpr(index.text, MakeCast(index.expr, TypeId::kString, query.mode))}};
  for (const Term& value : values)
    cells.columns.push_back(NameExpr(value.text, MakeCast(value.expr, type, query.mode)));
  const PlanPtr sorted = MakePlan(Sort{{SortKey{index.expr}}, most + 1}, {named});
  std::vector<std::vector<Value>> rows = RunPlanForRows(MakePlan(std::move(cells), {sorted}), query.analysis.context);
  if (std::cmp_greater(rows.size(), most)) {
    Fail(kTooManyRows, "More than {} rows would become columns. Raise {} to allow that.", most,
         kMaxTransposedRows.key());
  }
  return rows;
}

Relation BindTranspose(const PlanBinder& query, const UnresolvedTranspose& transpose, const Plan& node) {
  const Relation input = query.Bind(node.input());
  ExprBinder binder(query, input, Clause::kOther);
  const Term index = BindIndex(binder, transpose);
  const std::vector<Term> values = OtherColumns(input, {&index, 1});
  const DataType type = values.empty() ? TypeId::kString : SharedType(query, values, kColumnsOfMixedTypes);

  Schema schema{{"key", TypeId::kString, false}};
  std::vector<std::vector<Value>> rows;
  for (const Term& value : values) rows.push_back({Value::String(value.text)});
  for (const std::vector<Value>& read : ReadByIndex(binder, index, values, type)) {
    schema.push_back({read.front().AsString(), type});
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(read[row + 1]);
  }
  return MakeRelation(MakeScan(MakeValuesTable(std::move(schema), rows)));
}

const std::array kRules{PlanRule(BindUnpivot), PlanRule(BindTranspose)};

}  // namespace
}  // namespace firesteel::core
