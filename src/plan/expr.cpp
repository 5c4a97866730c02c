#include "plan/expr.h"

#include <algorithm>

#include "base/hash.h"
#include "functions/registry.h"
#include "plan/expr_nodes.h"
#include "plan/lambdas.h"
#include "plan/python_nodes.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

bool IsDeterministic(const Payload& payload) {
  if (const auto* python = payload.As<PythonCall>()) return python->function.deterministic;
  const auto* call = payload.As<Call>();
  return call == nullptr || GetFunction<ScalarFunction>(call->function).deterministic;
}

/// A leaf other than a literal stands for something that is known only at run time.
bool MayBeFoldable(const Payload& payload, bool has_children) {
  if (payload.As<Subquery>() != nullptr || payload.As<PythonCall>() != nullptr) return false;
  if (payload.As<Lambda>() != nullptr) return false;
  return has_children || payload.As<Literal>() != nullptr || payload.As<Call>() != nullptr;
}

template <typename Rewrite>
ExprPtr RewriteChildren(const ExprPtr& expr, const Rewrite& rewrite) {
  std::vector<ExprPtr> children;
  for (size_t i = 0; i < expr->children().size(); ++i) {
    ExprPtr child = rewrite(expr->child(i));
    if (child == expr->child(i)) continue;
    if (children.empty()) children = expr->children();
    children[i] = std::move(child);
  }
  return children.empty() ? expr : expr->WithChildren(std::move(children));
}

}  // namespace

Expr::Expr(Payload payload, std::vector<ExprPtr> children, DataType type, bool nullable, Origin origin)
    : payload_(std::move(payload)),
      children_(std::move(children)),
      type_(std::move(type)),
      origin_(std::move(origin)),
      nullable_(nullable),
      deterministic_(IsDeterministic(payload_)),
      foldable_(deterministic_ && MayBeFoldable(payload_, !children_.empty())) {
  const auto* column = As<ColumnRef>();
  const Payload::Summary summary =
      column != nullptr ? Payload::Summary{HashInteger(static_cast<uint64_t>(column->id))} : payload_.Summarize();
  hash_ = summary.hash;
  depth_ = summary.depth;
  for (const ExprPtr& child : children_) {
    hash_ = CombineHashes(hash_, child->hash_);
    depth_ = std::max(depth_, child->depth_);
    deterministic_ = deterministic_ && child->deterministic_;
    foldable_ = foldable_ && child->foldable_;
  }
  CheckTreeDepth(++depth_, origin_);
}

ExprPtr Expr::WithChildren(std::vector<ExprPtr> children) const {
  return std::make_shared<Expr>(payload_, std::move(children), type_, nullable_, origin_);
}

bool Expr::operator==(const Expr& other) const {
  if (this == &other) return true;
  if (hash_ != other.hash_) return false;
  if (Is<ColumnRef>() && other.Is<ColumnRef>()) return As<ColumnRef>()->id == other.As<ColumnRef>()->id;
  return type_ == other.type_ && payload_ == other.payload_ &&
         std::ranges::equal(children_, other.children_, ExprEqual());
}

ExprPtr RewriteUp(const ExprPtr& expr, const ExprRewriter& rewrite) {
  const ExprPtr rebuilt = RewriteChildren(expr, [&](const ExprPtr& child) { return RewriteUp(child, rewrite); });
  const ExprPtr replacement = rewrite(rebuilt);
  return replacement != nullptr ? replacement : rebuilt;
}

ExprPtr RewriteDown(const ExprPtr& expr, const ExprRewriter& rewrite) {
  if (ExprPtr replacement = rewrite(expr)) return replacement;
  return RewriteChildren(expr, [&](const ExprPtr& child) { return RewriteDown(child, rewrite); });
}

bool AnyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         std::ranges::any_of(expr.children(), [&](const ExprPtr& child) { return AnyExpr(*child, test); });
}

void CollectColumns(const Expr& expr, ColumnSet& columns) {
  if (const auto* column = expr.As<ColumnRef>()) columns.insert(column->id);
  if (expr.foldable()) return;
  for (const ExprPtr& child : expr.children()) CollectColumns(*child, columns);
}

ExprPtr Substitute(const ExprPtr& expr, const std::unordered_map<ColumnId, ExprPtr>& replacements) {
  return RewriteDown(expr, [&](const ExprPtr& node) -> ExprPtr {
    const auto* column = node->As<ColumnRef>();
    if (column == nullptr) return nullptr;
    const auto found = replacements.find(column->id);
    return found == replacements.end() ? node : found->second;
  });
}

}  // namespace firesteel::core
