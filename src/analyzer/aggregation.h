#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/definitions.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Indices of keys.
using GroupingSets = std::vector<std::vector<size_t>>;

/// The bit of a grouping id that is 1 where the key is left out. The first key has the highest.
constexpr uint64_t BitOfKey(size_t key, size_t key_count) { return uint64_t{1} << (key_count - 1 - key); }

/// Whether two expressions are equal but for the order of operands, as a + 1 and 1 + a are.
bool SameUpToOrder(const Expr& left, const Expr& right);

/// The keys and aggregates of one SELECT, gathered while its expressions are bound.
///
/// Those expressions are first bound over the input's columns, with a new column standing for each aggregate call.
/// Lift then moves them above the aggregation.
class Aggregation {
 public:
  explicit Aggregation(PlanPtr input) : input_(std::move(input)) {}

  /// Call at most once. Equal keys become one.
  void GroupBy(std::span<const NamedExpr> keys, const std::optional<GroupingSets>& sets);

  /// Gives a reference to the result. Equal calls share one.
  ExprPtr AddCall(AggregateCall call);

  const std::vector<NamedExpr>& keys() const { return keys_; }
  size_t call_count() const { return calls_.size(); }

  /// The index of the key that `expr` computes, or whose result it refers to.
  std::optional<size_t> FindKey(const ExprPtr& expr) const;

  /// Whether `expr` is what AddCall gave.
  bool IsCallResult(const Expr& expr) const;

  /// In Spark, a sort cannot reach an aggregation through window functions, nor through a HAVING that needs more than
  /// the items. It can then use no aggregate, and only the keys that are plain columns.
  bool sealed() const { return sealed_; }
  void Seal() { sealed_ = true; }

  /// Set if there are grouping sets.
  const std::optional<Attribute>& grouping_id() const { return grouping_id_; }

  /// `expr`, marked as nullable if it is a key that grouping sets can turn into NULL. Doing so as each expression is
  /// bound lets whatever is computed from it know that too.
  ExprPtr WithGroupingNulls(const ExprPtr& expr) const;

  /// Is shown each input column that is neither grouped nor aggregated.
  using UngroupedHandler = std::function<void(const Expr& column)>;

  /// `expr`, reading the keys' results instead of computing them.
  ExprPtr Lift(const ExprPtr& expr, Definitions& definitions, const UngroupedHandler& on_ungrouped);

  /// The Aggregate node. May be called again once there are more calls; the earlier columns keep their ids.
  PlanPtr Build(const Definitions& definitions);

 private:
  void NumberSets(const GroupingSets& sets, std::span<const size_t> index_of_written);
  PlanPtr BuildOverGroupingSets() const;

  PlanPtr input_;
  ColumnSet input_ids_;  ///< Filled by the first Lift.
  std::vector<NamedExpr> keys_;
  ExprMap<size_t> key_indices_;
  std::unordered_multimap<uint64_t, size_t> computed_keys_;  ///< Indices, by a hash that ignores operands' order.
  std::vector<uint64_t> set_ids_;
  std::optional<Attribute> grouping_id_;
  std::vector<AggregateCall> calls_;
  ExprMap<ExprPtr> call_results_;
  std::unordered_map<ColumnId, ExprPtr> lifted_definitions_;
  bool sealed_ = false;
};

}  // namespace firesteel::core
