#include "exec/join/join_shape.h"

#include <algorithm>
#include <utility>

#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

bool ReadsOnly(const Expr& expr, const ColumnSet& side) {
  ColumnSet read;
  CollectColumns(expr, read);
  return !read.empty() && std::ranges::all_of(read, [&](ColumnId id) { return side.contains(id); });
}

bool IsEquality(const Expr& conjunct) {
  return (IsCallTo(conjunct, "=") || IsCallTo(conjunct, "<=>")) && conjunct.deterministic() &&
         conjunct.child(0)->type().SameAs(conjunct.child(1)->type());
}

LoneRows LoneRowsOfLeft(JoinType type) {
  if (type == JoinType::kSemi) return LoneRows::kMatched;
  return type == JoinType::kInner || type == JoinType::kRight ? LoneRows::kNone : LoneRows::kUnmatched;
}

}  // namespace

JoinShape::StoredColumns JoinShape::Side::Stored() const {
  StoredColumns columns;
  for (const Attribute& column : plan->output()) columns.exprs.push_back(MakeColumnRef(column));
  for (const ExprPtr& key : keys) {
    const auto found = std::ranges::find_if(columns.exprs, [&](const ExprPtr& other) { return *other == *key; });
    columns.key_places.push_back(found - columns.exprs.begin());
    if (found == columns.exprs.end()) columns.exprs.push_back(key);
  }
  return columns;
}

JoinShape::JoinShape(const Plan& node) {
  const Join& join = *node.As<Join>();
  const bool keeps_right = join.type == JoinType::kRight || join.type == JoinType::kFull;
  probe = {.plan = node.input(0), .lone_rows = LoneRowsOfLeft(join.type)};
  build = {.plan = node.input(1), .lone_rows = keeps_right ? LoneRows::kUnmatched : LoneRows::kNone};
  build_is_left = join.build_side == JoinSide::kLeft;
  if (build_is_left) std::swap(build, probe);
  gives_pairs = join.type != JoinType::kSemi && join.type != JoinType::kAnti;

  const ColumnSet build_ids = IdsOf(build.plan->output());
  const ColumnSet probe_ids = IdsOf(probe.plan->output());
  const auto add_key = [&](const ExprPtr& build_key, const ExprPtr& probe_key) {
    if (!ReadsOnly(*build_key, build_ids) || !ReadsOnly(*probe_key, probe_ids)) return false;
    build.keys.push_back(build_key);
    probe.keys.push_back(probe_key);
    return true;
  };
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
    if (IsEquality(*conjunct) &&
        (add_key(conjunct->child(0), conjunct->child(1)) || add_key(conjunct->child(1), conjunct->child(0)))) {
      null_matches_null.push_back(IsCallTo(*conjunct, "<=>"));
    } else {
      others.push_back(conjunct);
    }
  }
  if (!others.empty()) residual = MakeAnd(others);
  others.erase(std::ranges::find_if_not(others, [&](const ExprPtr& test) { return ReadsOnly(*test, probe_ids); }),
               others.end());
  if (!others.empty() && join.condition->deterministic()) probe_test = MakeAnd(others);
}

}  // namespace firesteel::core
