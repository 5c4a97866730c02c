#include "plan/expr_nodes.h"

#include <algorithm>

#include "functions/cast.h"
#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<Literal>();
template const NodeKind& KindOf<ColumnRef>();
template const NodeKind& KindOf<Call>();
template const NodeKind& KindOf<Cast>();
template const NodeKind& KindOf<And>();
template const NodeKind& KindOf<Or>();
template const NodeKind& KindOf<CaseWhen>();
template const NodeKind& KindOf<Coalesce>();
template const NodeKind& KindOf<InList>();
template const NodeKind& KindOf<GetField>();
template const NodeKind& KindOf<Placeholder>();

namespace {

template <typename Connective>
void AppendOperands(const ExprPtr& expr, std::vector<ExprPtr>& operands) {
  if (!expr->Is<Connective>()) {
    operands.push_back(expr);
    return;
  }
  for (const ExprPtr& child : expr->children()) AppendOperands<Connective>(child, operands);
}

template <typename Connective>
ExprPtr Connect(std::span<const ExprPtr> operands, bool value_of_none) {
  std::vector<ExprPtr> flat;
  for (const ExprPtr& operand : operands) AppendOperands<Connective>(operand, flat);
  if (flat.empty()) return MakeLiteral(Value::Boolean(value_of_none));
  if (flat.size() == 1) return flat.front();
  const bool nullable = std::ranges::any_of(flat, &Expr::nullable);
  return MakeExpr(Connective{}, std::move(flat), TypeId::kBoolean, nullable);
}

}  // namespace

ExprPtr MakeLiteral(Value value, Origin origin) {
  DataType type = value.type();
  const bool nullable = value.is_null();
  return MakeExpr(Literal{std::move(value)}, {}, std::move(type), nullable, std::move(origin));
}

ExprPtr MakeColumnRef(const Attribute& column, Origin origin) {
  return MakeExpr(ColumnRef{column.id, column.name}, {}, column.type, column.nullable, std::move(origin));
}

ExprPtr MakeCast(const ExprPtr& expr, const DataType& type, ErrorMode mode) {
  if (expr->type() == type) return expr;
  const bool nullable = expr->nullable() || CastMayGiveNull(expr->type(), type, mode);
  return MakeExpr(Cast{mode}, {expr}, type, nullable, expr->origin());
}

ExprPtr MakeAnd(std::span<const ExprPtr> operands) { return Connect<And>(operands, true); }
ExprPtr MakeOr(std::span<const ExprPtr> operands) { return Connect<Or>(operands, false); }

std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate) {
  std::vector<ExprPtr> conjuncts;
  if (predicate != nullptr) AppendOperands<And>(predicate, conjuncts);
  return conjuncts;
}

bool IsCallTo(const Expr& expr, std::string_view function) {
  const auto* call = expr.As<Call>();
  return call != nullptr && call->function == function;
}

}  // namespace firesteel::core
