#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

inline constexpr ErrorClass kKeyPositionOutOfRange{"GROUP_BY_POS_OUT_OF_RANGE", "42805", ErrorKind::kAnalysis};
inline const Setting<bool> kGroupsByPosition{"spark.sql.groupByOrdinal", "true"};

/// Binds the items of a SELECT or withColumns(), left to right, and builds the nodes that compute them. From the bottom
/// up those are: the aggregation, HAVING, generators, windows, and the projection.
class SelectList {
 public:
  /// The arguments must outlive it.
  SelectList(const PlanBinder& query, const Relation& input, std::span<const NamedWindow> windows = {});
  SelectList(const SelectList&) = delete;
  SelectList& operator=(const SelectList&) = delete;

  ExprBinder& binder() { return binder_; }
  Aggregation& aggregation() { return aggregation_; }
  const std::vector<Term>& items() const { return items_; }

  /// The indices of the items that use the alias of an earlier one.
  const std::vector<size_t>& lateral_items() const { return lateral_items_; }

  /// An expression, a star or a generator. `bound` is the item's term, if GROUP BY has bound it already.
  void Add(const ExprPtr& item, std::optional<Term> bound = std::nullopt);
  void Add(const ColumnPtr& column) { items_.push_back(TermOf(column)); }

  /// Makes it aggregate even if no item calls an aggregate. `having` may be null. Call it after adding the items.
  void Group(const ExprPtr& having);

  Relation Build() &&;

 private:
  std::optional<Term> FindColumn(const UnresolvedColumn& name, const Origin& origin);
  std::optional<Term> FindAlias(const UnresolvedColumn& name, const Origin& origin);
  std::optional<Term> FindItem(const UnresolvedColumn& name, const Origin& origin);
  Term ReferTo(size_t index, const UnresolvedColumn& name, const Origin& origin);
  void AddGenerator(const Expr& call, std::span<const std::string> names);
  void NoteAlias(const std::string& name);
  ExprPtr BindHaving(const ExprPtr& having, bool prefer_aliases);
  bool NeedsMoreThanItems(const ExprPtr& expr) const;
  [[noreturn]] void FailUngrouped(const Expr& column) const;
  PlanPtr BuildAggregation();

  ExprBinder binder_;
  Definitions definitions_;
  Aggregation aggregation_;
  std::vector<Term> items_;
  std::unordered_map<std::string, std::vector<size_t>> aliases_;  ///< Indices of items, by NameKey.
  std::vector<size_t> lateral_items_;
  std::vector<ExprPtr> shared_items_;  ///< What items were before they became definitions.
  std::vector<Generate> generators_;
  bool grouped_ = false;
  ExprPtr having_;  ///< Lifted already.
};

}  // namespace firesteel::core
