#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/node.h"

namespace firesteel::core {

/// An immutable expression. A resolved one (expr_nodes.h) has a type and keeps every operand in children(). An
/// unresolved one (unresolved_exprs.h) has no type yet.
class Expr {
 public:
  Expr(Payload payload, std::vector<ExprPtr> children, DataType type, bool nullable, Origin origin);

  template <typename T>
  const T* As() const {
    return payload_.As<T>();
  }
  template <typename T>
  bool Is() const {
    return As<T>() != nullptr;
  }

  const Payload& payload() const { return payload_; }
  const std::vector<ExprPtr>& children() const { return children_; }
  const ExprPtr& child(size_t index = 0) const { return children_[index]; }
  const DataType& type() const { return type_; }
  bool nullable() const { return nullable_; }
  const Origin& origin() const { return origin_; }
  uint32_t depth() const { return depth_; }
  uint64_t hash() const { return hash_; }

  /// Whether equal rows always give equal results.
  bool deterministic() const { return deterministic_; }
  /// Whether it is deterministic and reads no column, so that it can be computed while planning.
  bool foldable() const { return foldable_; }

  ExprPtr WithChildren(std::vector<ExprPtr> children) const;

  /// By structure. Origins, nullability and the spelling of column names do not count.
  bool operator==(const Expr& other) const;

 private:
  Payload payload_;
  std::vector<ExprPtr> children_;
  DataType type_;
  Origin origin_;
  uint64_t hash_ = 0;
  uint32_t depth_ = 0;
  bool nullable_;
  bool deterministic_ = true;
  bool foldable_ = true;
};

template <typename T>
ExprPtr MakeExpr(T payload, std::vector<ExprPtr> children, DataType type, bool nullable, Origin origin = {}) {
  return std::make_shared<Expr>(Payload::Of(std::move(payload)), std::move(children), std::move(type), nullable,
                                std::move(origin));
}

template <typename T>
ExprPtr MakeUnresolved(T payload, std::vector<ExprPtr> children = {}, Origin origin = {}) {
  return MakeExpr(std::move(payload), std::move(children), DataType(), true, std::move(origin));
}

struct ExprHash {
  size_t operator()(const ExprPtr& expr) const { return expr->hash(); }
};
struct ExprEqual {
  bool operator()(const ExprPtr& left, const ExprPtr& right) const { return *left == *right; }
};
template <typename T>
using ExprMap = std::unordered_map<ExprPtr, T, ExprHash, ExprEqual>;

using ColumnSet = std::unordered_set<ColumnId>;

/// Gives a replacement, or nullptr to keep the expression.
using ExprRewriter = std::function<ExprPtr(const ExprPtr&)>;

/// Children first. Unchanged subtrees are shared, and an unchanged tree is returned as it is.
ExprPtr RewriteUp(const ExprPtr& expr, const ExprRewriter& rewrite);

/// Parents first. A replacement is not looked into.
ExprPtr RewriteDown(const ExprPtr& expr, const ExprRewriter& rewrite);

/// Whether `test` holds for the expression or anything among its children, at any depth.
bool AnyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test);

/// Adds the columns that `expr` reads.
void CollectColumns(const Expr& expr, ColumnSet& columns);

/// Puts expressions in place of columns. Other columns stay.
ExprPtr Substitute(const ExprPtr& expr, const std::unordered_map<ColumnId, ExprPtr>& replacements);

}  // namespace firesteel::core
