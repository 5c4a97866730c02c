#include "analyzer/aggregation.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "analyzer/relation.h"
#include "functions/variant/checks.h"
#include "plan/expr_nodes.h"
#include "plan/unresolved_exprs.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyKeys{"GROUPING_SIZE_LIMIT_EXCEEDED", "54000", ErrorKind::kAnalysis};
constexpr size_t kMaxGroupingKeys = 64;

template <typename Calls, typename Visit>
void ForEachOperand(Calls& calls, const Visit& visit) {
  for (auto& call : calls) {
    std::ranges::for_each(call.arguments, visit);
    if (call.filter != nullptr) visit(call.filter);
  }
}

bool Associates(const Expr& expr) {
  constexpr auto kFunctions = std::to_array<std::string_view>({"+", "*", "&", "|", "^", "greatest", "least"});
  const auto* call = expr.As<Call>();
  if (call == nullptr) return expr.Is<And>() || expr.Is<Or>();
  // Months and days that are added to a date do not.
  return expr.type().IsNumeric() && std::ranges::contains(kFunctions, call->function);
}

/// Equal for expressions that are the same up to order.
uint64_t HashLeaves(const Expr& expr) {
  uint64_t sum = expr.children().empty() ? expr.hash() : 0;
  for (const ExprPtr& child : expr.children()) sum += HashLeaves(*child);
  return sum;
}

/// Whether `right` compares as `left` does once its operands are swapped.
bool Mirrors(const Expr& left, const Expr& right) {
  using Pair = std::pair<std::string_view, std::string_view>;
  constexpr auto kMirrors = std::to_array<Pair>(
      {{"=", "="}, {"!=", "!="}, {"<=>", "<=>"}, {"<", ">"}, {">", "<"}, {"<=", ">="}, {">=", "<="}});
  return left.Is<Call>() && right.Is<Call>() &&
         std::ranges::contains(kMirrors, Pair(left.As<Call>()->function, right.As<Call>()->function));
}

/// The operands of a chain such as a + (b + c).
void CollectOperands(const Expr& chain, std::vector<const Expr*>& operands) {
  for (const ExprPtr& child : chain.children()) {
    if (child->payload() == chain.payload() && child->type() == chain.type()) {
      CollectOperands(*child, operands);
    } else {
      operands.push_back(child.get());
    }
  }
}

bool SameOperands(const Expr& left, const Expr& right) {
  std::vector<const Expr*> wanted;
  std::vector<const Expr*> unmatched;
  CollectOperands(left, wanted);
  CollectOperands(right, unmatched);
  if (wanted.size() != unmatched.size()) return false;
  for (const Expr* operand : wanted) {
    const auto match =
        std::ranges::find_if(unmatched, [&](const Expr* other) { return SameUpToOrder(*operand, *other); });
    if (match == unmatched.end()) return false;
    unmatched.erase(match);
  }
  return true;
}

}  // namespace

bool SameUpToOrder(const Expr& left, const Expr& right) {
  if (left == right) return true;
  if (left.children().empty() || left.type() != right.type() || !left.deterministic()) return false;
  const auto same = [](const ExprPtr& first, const ExprPtr& second) { return SameUpToOrder(*first, *second); };
  if (Mirrors(left, right) && same(left.child(0), right.child(1)) && same(left.child(1), right.child(0))) return true;
  if (left.payload() != right.payload()) return false;
  return Associates(left) ? SameOperands(left, right) : std::ranges::equal(left.children(), right.children(), same);
}

void Aggregation::GroupBy(std::span<const NamedExpr> keys, const std::optional<GroupingSets>& sets) {
  for (const NamedExpr& key : keys) RefuseVariantKey(key.expr->type(), KeyUse::kGrouping);
  std::vector<size_t> index_of_written;
  for (NamedExpr key : keys) {
    const std::optional<size_t> earlier = FindKey(key.expr);
    index_of_written.push_back(earlier.value_or(keys_.size()));
    if (earlier.has_value()) continue;
    key_indices_.emplace(key.expr, keys_.size());
    if (!key.expr->children().empty()) computed_keys_.emplace(HashLeaves(*key.expr), keys_.size());
    if (const auto* column = key.expr->As<ColumnRef>(); column != nullptr && !sets.has_value())
      key.column.id = column->id;
    keys_.push_back(std::move(key));
  }
  if (sets.has_value()) NumberSets(*sets, index_of_written);
  for (size_t key = 0; key < keys_.size(); ++key) key_indices_.emplace(MakeColumnRef(keys_[key].column), key);
}

void Aggregation::NumberSets(const GroupingSets& sets, std::span<const size_t> index_of_written) {
  if (keys_.size() > kMaxGroupingKeys) Fail(kTooManyKeys, "Grouping sets can have at most {} keys.", kMaxGroupingKeys);
  grouping_id_ = NewAttribute("grouping_id", TypeId::kLong, /*nullable=*/false);
  const uint64_t all_left_out = keys_.empty() ? 0 : ~uint64_t{0} >> (kMaxGroupingKeys - keys_.size());
  for (const std::vector<size_t>& set : sets) {
    uint64_t id = all_left_out;
    for (const size_t written : set) id &= ~BitOfKey(index_of_written[written], keys_.size());
    set_ids_.push_back(id);
    for (size_t key = 0; key < keys_.size(); ++key)
      keys_[key].column.nullable |= (id & BitOfKey(key, keys_.size())) != 0;
  }
}

ExprPtr Aggregation::AddCall(AggregateCall call) {
  const ExprPtr identity = MakeUnresolved(
      UnresolvedCall{.name = call.function, .distinct = call.distinct, .filter = call.filter}, call.arguments);
  ExprPtr& result = call_results_[identity];
  if (result == nullptr) {
    result = MakeColumnRef(call.column);
    calls_.push_back(std::move(call));
  }
  return result;
}

std::optional<size_t> Aggregation::FindKey(const ExprPtr& expr) const {
  if (const auto found = key_indices_.find(expr); found != key_indices_.end()) return found->second;
  if (computed_keys_.empty()) return std::nullopt;
  for (auto [entry, end] = computed_keys_.equal_range(HashLeaves(*expr)); entry != end; ++entry) {
    if (SameUpToOrder(*keys_[entry->second].expr, *expr)) return entry->second;
  }
  return std::nullopt;
}

bool Aggregation::IsCallResult(const Expr& expr) const {
  const auto* column = expr.As<ColumnRef>();
  return column != nullptr &&
         std::ranges::any_of(calls_, [&](const AggregateCall& call) { return call.column.id == column->id; });
}

ExprPtr Aggregation::WithGroupingNulls(const ExprPtr& expr) const {
  if (!grouping_id_.has_value() || expr->nullable() || expr->foldable()) return expr;
  const std::optional<size_t> key = FindKey(expr);
  if (!key.has_value() || !keys_[*key].column.nullable) return expr;
  return std::make_shared<Expr>(expr->payload(), expr->children(), expr->type(), /*nullable=*/true, expr->origin());
}

ExprPtr Aggregation::Lift(const ExprPtr& expr, Definitions& definitions, const UngroupedHandler& on_ungrouped) {
  if (input_ids_.empty()) input_ids_ = IdsOf(input_->output());
  return RewriteDown(expr, [&](const ExprPtr& part) -> ExprPtr {
    // A constant stays one even if it is also a key: a function may need its value.
    if (part->foldable()) return part;
    if (const std::optional<size_t> key = FindKey(part)) return MakeColumnRef(keys_[*key].column, part->origin());
    const auto* column = part->As<ColumnRef>();
    if (column == nullptr) return nullptr;
    if (!definitions.Contains(column->id)) {
      if (input_ids_.contains(column->id)) on_ungrouped(*part);
      return part;
    }
    if (!lifted_definitions_.contains(column->id)) {
      const auto lift = [&](const ExprPtr& operand) { return Lift(operand, definitions, on_ungrouped); };
      lifted_definitions_.emplace(column->id, definitions.Redefine(column->id, lift));
    }
    return lifted_definitions_.at(column->id);
  });
}

PlanPtr Aggregation::Build(const Definitions& definitions) {
  std::vector<ExprPtr> operands;
  for (const NamedExpr& key : keys_) operands.push_back(key.expr);
  ForEachOperand(calls_, [&](const ExprPtr& operand) { operands.push_back(operand); });
  input_ = definitions.Provide(input_, operands);

  // A random key is drawn once a row, in a node of its own.
  std::vector<NamedExpr> drawn;
  for (NamedExpr& key : keys_) {
    if (key.expr->deterministic()) continue;
    drawn.push_back(NameExpr(key.column.name, key.expr));
    key.expr = MakeColumnRef(drawn.back().column);
  }
  input_ = AppendColumns(input_, std::move(drawn));

  if (grouping_id_.has_value()) return BuildOverGroupingSets();
  return MakePlan(Aggregate{.keys = keys_, .aggregates = calls_}, {input_});
}

PlanPtr Aggregation::BuildOverGroupingSets() const {
  Expand expand;
  Aggregate aggregate{.aggregates = calls_};

  // What the aggregates read goes through unchanged, even where it is also a key.
  ColumnSet read;
  ForEachOperand(calls_, [&](const ExprPtr& operand) { CollectColumns(*operand, read); });
  std::vector<ExprPtr> carried;
  std::unordered_map<ColumnId, ExprPtr> copies;
  for (const Attribute& column : input_->output()) {
    if (read.erase(column.id) == 0) continue;
    carried.push_back(MakeColumnRef(column));
    expand.columns.push_back(NewAttribute(column.name, column.type, column.nullable));
    copies.emplace(column.id, MakeColumnRef(expand.columns.back()));
  }
  ForEachOperand(aggregate.aggregates, [&](ExprPtr& operand) { operand = Substitute(operand, copies); });

  const auto add_key = [&](const Attribute& column) {
    expand.columns.push_back(column);
    aggregate.keys.push_back(PassThrough(column));
  };
  for (const NamedExpr& key : keys_) add_key(key.column);
  add_key(*grouping_id_);
  // A set that is listed twice gives its rows twice.
  const bool has_repeats = std::unordered_set(set_ids_.begin(), set_ids_.end()).size() < set_ids_.size();
  if (has_repeats) add_key(NewAttribute("grouping_position", TypeId::kInt, /*nullable=*/false));

  for (const uint64_t set_id : set_ids_) {
    std::vector<ExprPtr> projection = carried;
    for (size_t key = 0; key < keys_.size(); ++key) {
      const bool left_out = (set_id & BitOfKey(key, keys_.size())) != 0;
      projection.push_back(left_out ? MakeLiteral(Value::Null(keys_[key].column.type)) : keys_[key].expr);
    }
    projection.push_back(MakeLiteral(Value::Long(static_cast<int64_t>(set_id))));
    if (has_repeats) projection.push_back(MakeLiteral(Value::Int(static_cast<int32_t>(expand.projections.size()))));
    expand.projections.push_back(std::move(projection));
  }
  return MakePlan(std::move(aggregate), {MakePlan(std::move(expand), {input_})});
}

}  // namespace firesteel::core
