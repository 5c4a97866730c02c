// The relations of everyday DataFrame calls: those that the engine's own plans say directly.
#include <spark/connect/relations.pb.h>

#include <array>

#include "connect/translate/frame_store.h"
#include "connect/translate/translation.h"
#include "plan/grouping_sets.h"
#include "plan/memory_table.h"

namespace firesteel::core {
namespace {

const Setting<bool> kRetainGroupColumns{"spark.sql.retainGroupColumns", "true"};

using Names = std::vector<std::string>;

template <typename Strings>
Names NamesOf(const Strings& strings) {
  return {strings.begin(), strings.end()};
}

ExprPtr IntLiteral(int32_t number) { return MakeLiteral(Value::Int(number)); }

PlanPtr TranslateProject(const pb::Relation& relation, Translation& translation) {
  const pb::Project& project = relation.project();
  PlanPtr input =
      project.has_input() ? translation.Translate(project.input()) : MakePlan(UnresolvedTable{MakeOneRowTable()});
  return MakePlan(UnresolvedSelect{.items = translation.TranslateEach(project.expressions())}, {std::move(input)});
}

PlanPtr TranslateFilter(const pb::Relation& relation, Translation& translation) {
  const pb::Filter& filter = relation.filter();
  return MakePlan(UnresolvedFilter{translation.Translate(filter.condition())}, {translation.Translate(filter.input())});
}

JoinType JoinTypeOf(const pb::Join& join) {
  switch (join.join_type()) {
    case pb::Join::JOIN_TYPE_INNER:
    case pb::Join::JOIN_TYPE_CROSS:
      return JoinType::kInner;
    case pb::Join::JOIN_TYPE_FULL_OUTER:
      return JoinType::kFull;
    case pb::Join::JOIN_TYPE_LEFT_OUTER:
      return JoinType::kLeft;
    case pb::Join::JOIN_TYPE_RIGHT_OUTER:
      return JoinType::kRight;
    case pb::Join::JOIN_TYPE_LEFT_ANTI:
      return JoinType::kAnti;
    case pb::Join::JOIN_TYPE_LEFT_SEMI:
      return JoinType::kSemi;
    default:
      Fail(kInvalidPlanInput, "A join has no type.");
  }
}

/// Adds the whole row as a struct to one input of joinWith, and gives what selects it, or its one field, afterwards.
ExprPtr PackRow(PlanPtr& input, const std::string& name, bool stays_struct) {
  const ExprPtr star = MakeUnresolved(UnresolvedStar{});
  const ExprPtr row = MakeUnresolved(Alias{.names = {name}}, {MakeUnresolvedCall("struct", {star})});
  input = MakePlan(UnresolvedWithColumns{{row}}, {input});
  return stays_struct ? MakeUnresolved(UnresolvedColumn{{name}}) : MakeUnresolved(UnresolvedStar{.qualifier = {name}});
}

/// If `condition` only equates columns of the DataFrame `frame_id` with themselves, the same with the second of each
/// pair taken from `other_id`. Else nullptr.
ExprPtr EquateWithOtherFrame(const ExprPtr& condition, int64_t frame_id, int64_t other_id) {
  const auto* call = condition->As<UnresolvedCall>();
  if (call == nullptr || condition->children().size() != 2) return nullptr;
  const ExprPtr& first = condition->child(0);
  const ExprPtr& second = condition->child(1);
  if (call->name == "and" || call->name == "or") {
    const std::vector operands{EquateWithOtherFrame(first, frame_id, other_id),
                               EquateWithOtherFrame(second, frame_id, other_id)};
    return operands[0] != nullptr && operands[1] != nullptr ? condition->WithChildren(operands) : nullptr;
  }
  const auto* column = first->As<UnresolvedColumn>();
  const bool equates = call->name == "==" || call->name == "<=>";
  if (!equates || column == nullptr || column->frame_id != frame_id || *first != *second) return nullptr;
  return condition->WithChildren({first, MakeUnresolved(UnresolvedColumn{column->parts, other_id})});
}

/// Classic PySpark reads df.join(df, df.a == df.a) as comparing the left side with the right.
void TellSidesApart(const pb::Join& join, ExprPtr& condition, PlanPtr& right) {
  const int64_t frame_id = join.left().common().plan_id();
  if (condition == nullptr || join.right().common().plan_id() != frame_id) return;
  const int64_t right_id = ~frame_id;  // Clients count up from zero.
  if (ExprPtr rewritten = EquateWithOtherFrame(condition, frame_id, right_id)) {
    condition = std::move(rewritten);
    right = MakePlan(FrameTag{right_id}, {right});
  }
}

PlanPtr TranslateJoin(const pb::Relation& relation, Translation& translation) {
  const pb::Join& join = relation.join();
  UnresolvedJoin result{.type = JoinTypeOf(join), .using_columns = NamesOf(join.using_columns())};
  if (join.has_join_condition()) result.condition = translation.Translate(join.join_condition());
  std::vector inputs{translation.Translate(join.left()), translation.Translate(join.right())};
  if (translation.settings().Get(kClassicBinding)) TellSidesApart(join, result.condition, inputs[1]);
  if (!join.has_join_data_type()) return MakePlan(std::move(result), std::move(inputs));

  UnresolvedSelect pair{.items = {PackRow(inputs[0], "__left_row", join.join_data_type().is_left_struct()),
                                  PackRow(inputs[1], "__right_row", join.join_data_type().is_right_struct())}};
  return MakePlan(UnresolvedAlias{.columns = {"_1", "_2"}},
                  {MakePlan(std::move(pair), {MakePlan(std::move(result), std::move(inputs))})});
}

UnresolvedSetOperation::Kind SetKindOf(const pb::SetOperation& operation) {
  switch (operation.set_op_type()) {
    case pb::SetOperation::SET_OP_TYPE_UNION:
      return UnresolvedSetOperation::Kind::kUnion;
    case pb::SetOperation::SET_OP_TYPE_INTERSECT:
      return UnresolvedSetOperation::Kind::kIntersect;
    case pb::SetOperation::SET_OP_TYPE_EXCEPT:
      return UnresolvedSetOperation::Kind::kExcept;
    default:
      Fail(kInvalidPlanInput, "A set operation has no type.");
  }
}

PlanPtr TranslateSetOperation(const pb::Relation& relation, Translation& translation) {
  const pb::SetOperation& operation = relation.set_op();
  const UnresolvedSetOperation result{.kind = SetKindOf(operation),
                                      .all = operation.is_all(),
                                      .by_name = operation.by_name(),
                                      .allow_missing_columns = operation.allow_missing_columns()};
  if (result.by_name ? result.kind != UnresolvedSetOperation::Kind::kUnion : result.allow_missing_columns) {
    Fail(kInvalidPlanInput, "Only a union can match columns by name, and only that can allow missing columns.");
  }
  return MakePlan(result,
                  {translation.Translate(operation.left_input()), translation.Translate(operation.right_input())});
}

PlanPtr TranslateSort(const pb::Relation& relation, Translation& translation) {
  const pb::Sort& sort = relation.sort();
  if (!sort.is_global()) return nullptr;
  // As in SQL, the key lit(1) stands for the first column.
  return MakePlan(UnresolvedSort{.keys = translation.TranslateEach(sort.order()), .from_sql = true},
                  {translation.Translate(sort.input())});
}

PlanPtr TranslateLimit(const pb::Relation& relation, Translation& translation) {
  const pb::Limit& limit = relation.limit();
  return MakePlan(UnresolvedLimit{.count = IntLiteral(limit.limit())}, {translation.Translate(limit.input())});
}

PlanPtr TranslateOffset(const pb::Relation& relation, Translation& translation) {
  const pb::Offset& offset = relation.offset();
  return MakePlan(UnresolvedLimit{.offset = IntLiteral(offset.offset())}, {translation.Translate(offset.input())});
}

/// A set may name a key in other words than the list of keys does. That adds a key, which the analyzer merges.
void AddGroupingSets(const pb::Aggregate& aggregate, Translation& translation, GroupBy& group_by) {
  ExprMap<size_t> positions;
  for (size_t i = 0; i < group_by.keys.size(); ++i) positions.emplace(group_by.keys[i], i);
  auto& sets = group_by.sets.emplace();
  for (const pb::Aggregate_GroupingSets& written : aggregate.grouping_sets()) {
    std::vector<size_t>& set = sets.emplace_back();
    for (const ExprPtr& key : translation.TranslateEach(written.grouping_set())) {
      const auto [entry, is_new] = positions.emplace(key, group_by.keys.size());
      if (is_new) group_by.keys.push_back(key);
      set.push_back(entry->second);
    }
  }
  if (sets.empty()) Fail(kInvalidPlanInput, "groupingSets() needs at least one set.");
}

PlanPtr TranslateAggregate(const pb::Relation& relation, Translation& translation) {
  const pb::Aggregate& aggregate = relation.aggregate();
  const pb::Aggregate::GroupType type = aggregate.group_type();
  if (type == pb::Aggregate::GROUP_TYPE_PIVOT) return nullptr;
  GroupBy group_by{.keys = translation.TranslateEach(aggregate.grouping_expressions())};
  UnresolvedSelect select;
  if (translation.settings().Get(kRetainGroupColumns)) select.items = group_by.keys;
  for (const pb::Expression& item : aggregate.aggregate_expressions()) {
    select.items.push_back(translation.Translate(item));
  }
  if (type == pb::Aggregate::GROUP_TYPE_ROLLUP) group_by.sets = RollupSets(group_by.keys.size());
  if (type == pb::Aggregate::GROUP_TYPE_CUBE) group_by.sets = CubeSets(group_by.keys.size());
  if (type == pb::Aggregate::GROUP_TYPE_GROUPING_SETS) AddGroupingSets(aggregate, translation, group_by);
  select.group_by = std::move(group_by);
  return MakePlan(std::move(select), {translation.Translate(aggregate.input())});
}

PlanPtr TranslateDeduplicate(const pb::Relation& relation, Translation& translation) {
  const pb::Deduplicate& deduplicate = relation.deduplicate();
  if (deduplicate.within_watermark()) {
    Fail(kUnsupportedFeature, "dropDuplicatesWithinWatermark() is for streams. Use dropDuplicates().");
  }
  const PlanPtr input = translation.Translate(deduplicate.input());
  if (deduplicate.all_columns_as_keys()) return MakePlan(UnresolvedDeduplicate{}, {input});
  // All rows agree in none of their columns.
  if (deduplicate.column_names().empty()) return MakePlan(UnresolvedLimit{.count = IntLiteral(1)}, {input});
  return MakePlan(UnresolvedDeduplicate{NamesOf(deduplicate.column_names())}, {input});
}

PlanPtr TranslateAlias(const pb::Relation& relation, Translation& translation) {
  const pb::SubqueryAlias& alias = relation.subquery_alias();
  if (!alias.qualifier().empty()) Fail(kUnsupportedFeature, "The alias of a DataFrame cannot have a qualifier.");
  return MakePlan(UnresolvedAlias{.name = alias.alias()}, {translation.Translate(alias.input())});
}

PlanPtr TranslateToDf(const pb::Relation& relation, Translation& translation) {
  const pb::ToDF& to_df = relation.to_df();
  return MakePlan(UnresolvedAlias{.columns = NamesOf(to_df.column_names())}, {translation.Translate(to_df.input())});
}

PlanPtr TranslateRename(const pb::Relation& relation, Translation& translation) {
  const pb::WithColumnsRenamed& renamed = relation.with_columns_renamed();
  UnresolvedRename rename;
  const auto add = [&](const std::string& old_name, const std::string& new_name) {
    rename.old_names.push_back(old_name);
    rename.new_names.push_back(new_name);
  };
  for (const auto& pair : renamed.renames()) add(pair.col_name(), pair.new_col_name());
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Spark 3.5 sends a map.
  if (renamed.renames().empty()) {
    for (const auto& [old_name, new_name] : renamed.rename_columns_map()) add(old_name, new_name);
  }
#pragma GCC diagnostic pop
  return MakePlan(std::move(rename), {translation.Translate(renamed.input())});
}

PlanPtr TranslateWithColumns(const pb::Relation& relation, Translation& translation) {
  const pb::WithColumns& edit = relation.with_columns();
  return MakePlan(UnresolvedWithColumns{translation.TranslateEach(edit.aliases())},
                  {translation.Translate(edit.input())});
}

PlanPtr TranslateDrop(const pb::Relation& relation, Translation& translation) {
  const pb::Drop& drop = relation.drop();
  return MakePlan(UnresolvedDrop{NamesOf(drop.column_names()), translation.TranslateEach(drop.columns())},
                  {translation.Translate(drop.input())});
}

PlanPtr TranslateHint(const pb::Relation& relation, Translation& translation) {
  const pb::Hint& hint = relation.hint();
  if (hint.name() == kBindHint) return nullptr;
  return MakePlan(UnresolvedHint{hint.name(), translation.TranslateEach(hint.parameters())},
                  {translation.Translate(hint.input())});
}

/// A watermark changes nothing in a batch query.
PlanPtr TranslateWatermark(const pb::Relation& relation, Translation& translation) {
  return translation.Translate(relation.with_watermark().input());
}

const std::array kTranslators{
    RelationTranslator(pb::Relation::kProject, TranslateProject),
    RelationTranslator(pb::Relation::kFilter, TranslateFilter),
    RelationTranslator(pb::Relation::kJoin, TranslateJoin),
    RelationTranslator(pb::Relation::kSetOp, TranslateSetOperation),
    RelationTranslator(pb::Relation::kSort, TranslateSort),
    RelationTranslator(pb::Relation::kLimit, TranslateLimit),
    RelationTranslator(pb::Relation::kOffset, TranslateOffset),
    RelationTranslator(pb::Relation::kAggregate, TranslateAggregate),
    RelationTranslator(pb::Relation::kDeduplicate, TranslateDeduplicate),
    RelationTranslator(pb::Relation::kSubqueryAlias, TranslateAlias),
    RelationTranslator(pb::Relation::kToDf, TranslateToDf),
    RelationTranslator(pb::Relation::kWithColumnsRenamed, TranslateRename),
    RelationTranslator(pb::Relation::kWithColumns, TranslateWithColumns),
    RelationTranslator(pb::Relation::kDrop, TranslateDrop),
    RelationTranslator(pb::Relation::kHint, TranslateHint),
    RelationTranslator(pb::Relation::kWithWatermark, TranslateWatermark),
};

}  // namespace
}  // namespace firesteel::core
