#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include "plan/plan_nodes.h"

namespace firesteel::core {

/// Values that an expression reads as columns, because they must be computed by a node below it: window functions,
/// lateral aliases, and arguments that a macro uses several times. One may read another.
class Definitions {
 public:
  /// Each gives a reference to the new column. Equal deterministic expressions share one.
  ExprPtr Define(const ExprPtr& expr);
  /// `window` has one call.
  ExprPtr Define(Window window);

  bool Contains(ColumnId id) const { return by_id_.contains(id); }

  /// A new column, defined like `id` but with each operand rewritten.
  ExprPtr Redefine(ColumnId id, const ExprRewriter& rewrite);

  /// `plan`, under the nodes that compute the defined columns that `exprs` need.
  PlanPtr Provide(PlanPtr plan, std::span<const ExprPtr> exprs) const;

  /// The columns that `exprs` read, directly or through definitions, other than defined ones.
  std::vector<ExprPtr> Sources(std::span<const ExprPtr> exprs) const;

 private:
  using Body = std::variant<NamedExpr, Window>;
  struct Definition {
    Body body;
    std::vector<ExprPtr> reads;  ///< Column references.
    uint32_t depth = 0;          ///< Greater than that of any definition that it reads.
  };
  class Layers;

  ExprPtr Add(Body body);

  std::unordered_map<ColumnId, Definition> by_id_;
  ExprMap<ExprPtr> by_expr_;
};

}  // namespace firesteel::core
