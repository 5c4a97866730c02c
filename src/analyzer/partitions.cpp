#include "analyzer/partitions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/lowering.h"
#include "plan/partition_nodes.h"
#include "plan/partition_settings.h"
#include "plan/unresolved_frames.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

using By = UnresolvedRepartition::By;

constexpr ErrorClass kIdNotInt{"DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kBadHintParameter{"_LEGACY_ERROR_TEMP_1047", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kBadCoalesceHint{"_LEGACY_ERROR_TEMP_1048", "42000", ErrorKind::kAnalysis};

constexpr int64_t kMaxPartitions = 1'000'000;

uint32_t CheckCount(int64_t count) {
  if (count < 1 || count > kMaxPartitions) {
    Fail(kInvalidOperand, "The number of partitions must be from 1 to {}, but is {}.", kMaxPartitions, count);
  }
  return static_cast<uint32_t>(count);
}

struct KeyedInput {
  Relation relation;
  std::vector<SortKey> keys;
};

/// Binds the keys as ORDER BY would, so that they too may use columns that the input has dropped.
KeyedInput BindKeys(const PlanBinder& query, const UnresolvedSort& sort, const Plan& node) {
  if (sort.keys.empty()) return {query.Bind(node.input())};
  Relation relation = query.Bind(MakePlan(sort, node.inputs(), node.origin()));
  const PlanPtr sorted = relation.plan;
  relation.plan = sorted->input();
  return {std::move(relation), sorted->As<Sort>()->keys};
}

std::vector<SortKey> PlacementKeys(const UnresolvedRepartition& written, const Origin& origin) {
  if (written.by != By::kHash || written.keys.empty()) return written.keys;
  std::vector<ExprPtr> hashed;
  for (const SortKey& key : written.keys) hashed.push_back(key.expr);
  return {SortKey{MakeUnresolvedCall("collation_aware_hash", std::move(hashed), origin)}};
}

ExprPtr AsPartitionId(const ExprPtr& id, ErrorMode mode) {
  if (!id->type().IsIntegral() || id->type().Is(TypeId::kLong)) {
    Fail(kIdNotInt, "The number of a partition must be an INT, not {}. Cast it.", id->type().ToSql());
  }
  return MakeCast(id, TypeId::kInt, mode);
}

Relation BindRepartition(const PlanBinder& query, const UnresolvedRepartition& written, const Plan& node) {
  const Settings& settings = query.settings;
  const uint32_t count = CheckCount(written.count.value_or(settings.Get(kShufflePartitions)));
  auto [relation, keys] = BindKeys(query, {.keys = PlacementKeys(written, node.origin())}, node);
  if (written.by == By::kId) keys.at(0).expr = AsPartitionId(keys.at(0).expr, query.mode);
  const Placement by_keys = written.by == By::kRange ? Placement::kByRange : Placement::kByNumber;
  const Repartition repartition{
      .placement = keys.empty() ? Placement::kRoundRobin : by_keys,
      .keys = keys,
      .count = count,
      .merges_small = !written.count.has_value() && settings.Get(kAdaptive) && settings.Get(kMergesSmallPartitions)};
  relation.plan = count == 1 ? MakePlan(MergePartitions{1}, {relation.plan}, node.origin())
                             : MakePlan(repartition, {relation.plan}, node.origin());
  return relation;
}

Relation BindCoalesce(const PlanBinder& query, const UnresolvedCoalesce& coalesce, const Plan& node) {
  const uint32_t count = CheckCount(std::min(coalesce.count, kMaxPartitions));
  Relation relation = query.Bind(node.input());
  relation.plan = MakePlan(MergePartitions{count}, {relation.plan}, node.origin());
  return relation;
}

Relation BindSortPartitions(const PlanBinder& query, const UnresolvedSortPartitions& written, const Plan& node) {
  auto [relation, keys] = BindKeys(query, written.sort, node);
  if (!keys.empty()) relation.plan = MakePlan(SortPartitions{keys}, {relation.plan}, node.origin());
  return relation;
}

Relation BindTail(const PlanBinder& query, const UnresolvedTail& tail, const Plan& node) {
  Relation relation = query.Bind(node.input());
  relation.plan = MakePlan(Tail{std::max<int64_t>(tail.count, 0)}, {relation.plan}, node.origin());
  return relation;
}

const std::array kRules{PlanRule(BindRepartition), PlanRule(BindCoalesce), PlanRule(BindSortPartitions),
                        PlanRule(BindTail)};

/// The value of a literal that is not NULL, or nullptr.
const Value* AsValue(const Expr& parameter) {
  const auto* literal = parameter.As<Literal>();
  return literal == nullptr || literal->value.is_null() ? nullptr : &literal->value;
}

ExprPtr HintedColumn(const UnresolvedHint& hint, const ExprPtr& parameter) {
  if (parameter->Is<UnresolvedColumn>()) return parameter;
  const Value* name = AsValue(*parameter);
  if (name == nullptr || !name->type().Is(TypeId::kString)) {
    FailAt(parameter->origin(), kBadHintParameter, "The hint {} takes a number of partitions, then columns.",
           AsciiUpper(hint.name));
  }
  return MakeUnresolved(UnresolvedColumn{.parts = ParseQualifiedName(name->AsString())}, {}, parameter->origin());
}

}  // namespace

PlanPtr LowerPartitioningHint(const UnresolvedHint& hint, const PlanPtr& input) {
  const std::string name = AsciiLower(hint.name);
  std::span<const ExprPtr> parameters = hint.parameters;
  std::optional<int64_t> count;
  if (const Value* first = parameters.empty() ? nullptr : AsValue(*parameters.front());
      first != nullptr && first->type().IsIntegral()) {
    count = first->AsInt64();
    parameters = parameters.subspan(1);
  }
  if (name == "coalesce") {
    if (!count.has_value() || !parameters.empty()) Fail(kBadCoalesceHint, "The hint COALESCE takes one number.");
    return MakePlan(UnresolvedCoalesce{*count}, {input});
  }
  const bool by_range = name == "repartition_by_range";
  if (!by_range && name != "repartition" && name != "rebalance") return nullptr;
  UnresolvedRepartition repartition{.by = by_range ? By::kRange : By::kHash, .count = count};
  for (const ExprPtr& parameter : parameters) repartition.keys.push_back({HintedColumn(hint, parameter)});
  return MakePlan(std::move(repartition), {input});
}

}  // namespace firesteel::core
