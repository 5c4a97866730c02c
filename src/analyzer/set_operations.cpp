#include "analyzer/set_operations.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "analyzer/plan_binder.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/fields_by_name.h"
#include "functions/variant/checks.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

using Kind = UnresolvedSetOperation::Kind;

constexpr ErrorClass kWidthsDiffer{"NUM_COLUMNS_MISMATCH", "42826", ErrorKind::kAnalysis};
constexpr ErrorClass kTypesDiffer{"INCOMPATIBLE_COLUMN_TYPE", "42825", ErrorKind::kAnalysis};
constexpr ErrorClass kMapsCompared{"UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kUnknownColumn{"UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "42703", ErrorKind::kAnalysis};

void CheckComparable(const Attribute& column) {
  RefuseVariantKey(column.type, KeyUse::kSetOperation);
  if (!ContainsMap(column.type)) return;
  Fail(kMapsCompared, "Rows cannot be compared by {}, which is {}. Convert its maps with map_entries().",
       QuoteName(column.name), column.type.ToSql());
}

[[noreturn]] void FailUnknownColumn(const std::string& name, const Scope& scope, std::string_view where) {
  Fail(kUnknownColumn, "{} has no column {}.{}", where, QuoteName(name), SuggestNames(name, scope.Names()));
}

std::vector<NamedExpr> AsKeys(const Columns& columns) {
  std::vector<NamedExpr> keys;
  ColumnSet seen;
  for (const ColumnPtr& column : columns) {
    CheckComparable(column->attribute);
    if (seen.insert(column->attribute.id).second) keys.push_back({column->attribute, column->reference});
  }
  return keys;
}

/// For each input, the value that it gives to each column of the result.
struct Alignment {
  std::vector<std::string> names;
  std::vector<std::vector<ExprPtr>> values;
};

void CheckWidths(std::span<const Relation> inputs) {
  const size_t width = inputs.front().scope->columns().size();
  for (size_t i = 1; i < inputs.size(); ++i) {
    const size_t other = inputs[i].scope->columns().size();
    if (other != width) {
      Fail(kWidthsDiffer,
           "The inputs of a set operation must have as many columns, but input 1 has {} and input {} has {}.", width,
           i + 1, other);
    }
  }
}

Alignment AlignByPosition(std::span<const Relation> inputs) {
  CheckWidths(inputs);
  Alignment alignment{.names = inputs.front().scope->Names()};
  for (const Relation& input : inputs) {
    std::vector<ExprPtr>& values = alignment.values.emplace_back();
    for (const ColumnPtr& column : input.scope->columns()) values.push_back(column->reference);
  }
  return alignment;
}

/// Gives the structs in one column the same fields, in the same order, in every input.
void AlignFields(const PlanBinder& query, Alignment& alignment, size_t column, bool allow_missing) {
  DataType model;
  for (const std::vector<ExprPtr>& values : alignment.values) {
    const DataType& type = values[column]->type();
    model = model.Is(TypeId::kNull) ? type : WithFieldsOfBoth(model, type, allow_missing, query.case_sensitive);
  }
  for (std::vector<ExprPtr>& values : alignment.values) {
    ExprPtr& value = values[column];
    if (!value->type().IsNested() || value->type().SameAs(model)) continue;
    value = MakeCall("arrange_fields", {value, MakeLiteral(Value::Null(model))}, query.settings);
  }
}

Alignment AlignByName(const PlanBinder& query, std::span<const Relation> inputs, bool allow_missing) {
  Alignment alignment;
  std::unordered_set<std::string> seen;
  for (const Relation& input : inputs) {
    const std::vector<std::string> names = input.scope->Names();
    CheckDistinctNames(names, query.case_sensitive);
    if (!allow_missing && &input != &inputs.front()) continue;
    std::ranges::copy_if(names, std::back_inserter(alignment.names), [&](const std::string& name) {
      return seen.insert(NameKey(name, query.case_sensitive)).second;
    });
  }
  for (const Relation& input : inputs) {
    std::vector<ExprPtr>& values = alignment.values.emplace_back();
    for (const std::string& name : alignment.names) {
      const std::vector<size_t> positions = input.scope->PositionsOf(name, query.case_sensitive);
      if (positions.empty() && !allow_missing) FailUnknownColumn(name, *input.scope, "An input of the union");
      values.push_back(positions.empty() ? MakeLiteral(Value()) : input.scope->columns()[positions.front()]->reference);
    }
  }
  if (!allow_missing) CheckWidths(inputs);
  for (size_t column = 0; column < alignment.names.size(); ++column)
    AlignFields(query, alignment, column, allow_missing);
  return alignment;
}

DataType CommonType(const PlanBinder& query, const Alignment& alignment, size_t column) {
  std::vector<DataType> types;
  for (const std::vector<ExprPtr>& values : alignment.values) types.push_back(values[column]->type());
  if (const std::optional<DataType> wider = WiderType(types, query.ansi())) return *wider;
  const auto odd = std::ranges::find_if(
      types, [&](const DataType& type) { return !WiderType(types.front(), type, query.ansi()).has_value(); });
  Fail(kTypesDiffer, "Column {} of the set operation, {}, is {} in one input and {} in another. Cast one of them.",
       column + 1, QuoteName(alignment.names[column]), types.front().ToSql(),
       (odd != types.end() ? *odd : types.back()).ToSql());
}

/// For each input, a plan that gives the result's columns, with their names and types, under new ids.
std::vector<PlanPtr> Widen(const PlanBinder& query, std::span<const Relation> inputs, const Alignment& alignment) {
  std::vector<Project> projects(inputs.size());
  for (size_t column = 0; column < alignment.names.size(); ++column) {
    const DataType type = CommonType(query, alignment, column);
    for (size_t i = 0; i < inputs.size(); ++i) {
      projects[i].columns.push_back(
          NameExpr(alignment.names[column], MakeCast(alignment.values[i][column], type, query.mode)));
    }
  }
  std::vector<PlanPtr> plans;
  for (size_t i = 0; i < inputs.size(); ++i) plans.push_back(MakePlan(std::move(projects[i]), {inputs[i].plan}));
  return plans;
}

PlanPtr Unite(std::vector<PlanPtr> inputs, const Origin& origin) {
  Union all;
  for (const Attribute& first : inputs.front()->output()) {
    const size_t column = all.columns.size();
    const bool nullable =
        std::ranges::any_of(inputs, [&](const PlanPtr& input) { return input->output()[column].nullable; });
    all.columns.push_back(NewAttribute(first.name, first.type, nullable));
  }
  return MakePlan(std::move(all), std::move(inputs), origin);
}

/// Numbers the copies of each row, so that INTERSECT ALL and EXCEPT ALL can match them one for one.
PlanPtr NumberCopies(const PlanPtr& plan) {
  Window window{
      .calls = {{.column = NewAttribute("copy", TypeId::kInt, /*nullable=*/false), .function = "row_number"}}};
  for (const Attribute& column : plan->output()) window.partition_by.push_back(MakeColumnRef(column));
  return MakePlan(std::move(window), {plan});
}

/// The rows of `left` that are, or are not, in `right`. It may give more columns than `left`, after them.
PlanPtr Match(const PlanBinder& query, const UnresolvedSetOperation& operation, PlanPtr left, PlanPtr right) {
  std::ranges::for_each(left->output(), CheckComparable);
  if (operation.all) {
    left = NumberCopies(left);
    right = NumberCopies(right);
  }
  std::vector<ExprPtr> equalities;
  for (size_t i = 0; i < left->output().size(); ++i) {
    equalities.push_back(
        MakeCall("<=>", {MakeColumnRef(left->output()[i]), MakeColumnRef(right->output()[i])}, query.settings));
  }
  const JoinType type = operation.kind == Kind::kIntersect ? JoinType::kSemi : JoinType::kAnti;
  return MakePlan(Join{.type = type, .condition = MakeAnd(equalities)}, {left, right});
}

Relation BindSetOperation(const PlanBinder& query, const UnresolvedSetOperation& operation, const Plan& node) {
  std::vector<Relation> inputs;
  for (const PlanPtr& input : node.inputs()) inputs.push_back(query.Bind(input));
  Separate(inputs);
  const Alignment alignment =
      operation.by_name ? AlignByName(query, inputs, operation.allow_missing_columns) : AlignByPosition(inputs);
  const std::vector<PlanPtr> plans = Widen(query, inputs, alignment);
  const PlanPtr plan =
      operation.kind == Kind::kUnion ? Unite(plans, node.origin()) : Match(query, operation, plans[0], plans[1]);

  // The result's columns stand for those of the first input.
  const Columns& first = inputs.front().scope->columns();
  Columns columns;
  ColumnRenames renames;
  for (size_t i = 0; i < alignment.names.size(); ++i) {
    Attribute attribute = plan->output()[i];
    if (operation.kind == Kind::kIntersect && !plans[1]->output()[i].nullable) attribute.nullable = false;
    if (i >= first.size()) {
      columns.push_back(MakeColumn(std::move(attribute)));
      continue;
    }
    attribute.metadata = first[i]->attribute.metadata;
    renames.emplace(first[i]->attribute.id, attribute.id);
    columns.push_back(MakeColumn(std::move(attribute), first[i]->qualifier));
  }
  for (Relation& other : std::span(inputs).subspan(1)) other.frames = nullptr;
  Relation result = Combine(inputs);
  result.plan = plan;
  result.scope = MakeScope(std::move(columns));
  result.frames = RenameInFrames(result.frames, std::move(renames));
  return operation.all ? result : Distinct(std::move(result));
}

/// Keeps the first row for each value of the named columns.
Relation BindDeduplicate(const PlanBinder& query, const UnresolvedDeduplicate& deduplicate, const Plan& node) {
  Relation relation = query.Bind(node.input());
  if (deduplicate.names.empty()) return Distinct(std::move(relation));
  Columns columns = relation.scope->columns();
  Columns keys;
  ColumnRenames result_ids;
  for (const std::string& name : deduplicate.names) {
    const std::vector<size_t> positions = relation.scope->PositionsOf(name, query.case_sensitive);
    if (positions.empty()) FailUnknownColumn(name, *relation.scope, "The DataFrame");
    for (const size_t position : positions) {
      keys.push_back(columns[position]);
      result_ids.emplace(keys.back()->attribute.id, keys.back()->attribute.id);
    }
  }
  Aggregate aggregate{.keys = AsKeys(keys)};
  for (ColumnPtr& column : columns) {
    Attribute attribute = column->attribute;
    const auto [entry, is_new] = result_ids.emplace(attribute.id, NewColumnId());
    attribute.id = entry->second;
    if (is_new) {
      aggregate.aggregates.push_back({.column = attribute,
                                      .function = "first",
                                      .mode = query.mode,
                                      .arguments = {column->reference, MakeLiteral(Value::Boolean(false))}});
    }
    column = MakeColumn(std::move(attribute), column->qualifier);
  }
  relation.plan = MakePlan(std::move(aggregate), {relation.plan}, node.origin());
  relation.scope = MakeScope(std::move(columns));
  relation.frames = RenameInFrames(relation.frames, std::move(result_ids));
  relation.underlying = nullptr;
  return relation;
}

const std::array kRules{PlanRule(BindSetOperation), PlanRule(BindDeduplicate)};

}  // namespace

Relation Distinct(Relation relation) {
  const Columns& columns = relation.scope->columns();
  // An Aggregate without keys would give a row even for no input.
  relation.plan = columns.empty() ? MakePlan(Limit{.count = 1}, {relation.plan})
                                  : MakePlan(Aggregate{.keys = AsKeys(columns)}, {relation.plan});
  relation.scope = MakeScope(columns);
  relation.underlying = nullptr;
  return relation;
}

}  // namespace firesteel::core
