#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// Queries inside expressions, and lateral joins. They stay as they are through analysis, and UnnestSubqueries turns
// them into joins before anything is optimised or run.
namespace firesteel::core {

enum class SubqueryKind : uint8_t { kScalar, kExists, kIn };

/// For kIn, the children are the values to look for, one for each column of the query.
struct UnresolvedSubquery {
  static constexpr std::string_view kName = "UnresolvedSubquery";
  SubqueryKind kind = SubqueryKind::kScalar;
  PlanPtr query;
};

/// Two inputs, of which the second may read the columns of the first.
struct UnresolvedLateralJoin {
  static constexpr std::string_view kName = "UnresolvedLateralJoin";
  JoinType type = JoinType::kInner;
  ExprPtr condition;  ///< May be null.
};

/// Inside a subquery or lateral join: one of the arguments that the query around it gives.
struct OuterRef {
  static constexpr std::string_view kName = "OuterRef";
  size_t index = 0;
};

/// Children: the arguments, then for kIn the values, which have the types of the query's columns. The query's column
/// ids mean nothing outside it, and may be in use there too.
struct Subquery {
  static constexpr std::string_view kName = "Subquery";
  SubqueryKind kind = SubqueryKind::kScalar;
  PlanPtr query;
};

/// Gives each row of its one input with each row that `query` gives for that row's arguments.
struct LateralJoin {
  static constexpr std::string_view kName = "LateralJoin";
  bool outer = false;  ///< Whether a row for which the query gives nothing is kept, with NULLs.
  std::vector<ExprPtr> arguments;
  PlanPtr query;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Children: the first value that a scalar subquery gave, and how many it gave. Fails if that is more than one.
struct OnlyValue {
  static constexpr std::string_view kName = "OnlyValue";
};

/// Whether any node of `plan` reads an OuterRef.
bool HasOuterRefs(const Plan& plan);

}  // namespace firesteel::core
