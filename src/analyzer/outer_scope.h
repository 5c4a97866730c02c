#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// What a subquery sees of the query around it. Each value that it takes from there becomes one of its arguments.
class OuterScope {
 public:
  /// `outer` binds the expression or join in which the subquery stands, and must outlive this.
  explicit OuterScope(ExprBinder& outer) : outer_(outer) {}

  ExprBinder& outer() const { return outer_; }

  /// As in Spark, a name reaches only one query outwards.
  std::optional<Term> Find(const UnresolvedColumn& name, const Origin& origin);

  /// A value of the outer query, as the subquery reads it.
  Term Import(const Term& value);

  const std::vector<ExprPtr>& arguments() const { return arguments_; }

  /// Runs `bind` for a node of the subquery. Nodes are bound from the leaves up, but name it from the root down.
  Relation InNode(const std::function<Relation()>& bind);

  /// Each use of an argument, for the name of the subquery.
  std::string Text() const;

 private:
  ExprBinder& outer_;
  std::vector<ExprPtr> arguments_;
  std::multimap<size_t, std::string> texts_by_node_;
  size_t node_count_ = 0;
  size_t node_ = 0;
};

/// What a name means without looking outside the binder's own query.
std::optional<Term> FindOwnColumn(const ExprBinder& binder, const UnresolvedColumn& name, const Origin& origin);

/// In a subquery's WHERE or HAVING, an aggregate of nothing but outer columns belongs to the outer query. Gives nothing
/// for any other call of an aggregate.
std::optional<Term> BindOuterAggregate(ExprBinder& binder, const Expr& call);

}  // namespace firesteel::core
