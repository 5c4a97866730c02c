#include "plan/named_as.h"

#include "analyzer/expr_binder.h"

namespace firesteel::core {
namespace {

Term BindNamedAsCall(ExprBinder& binder, const NamedAsCall& call, const Expr& node) {
  const ExprPtr value = binder.Bind(node.child(0)).expr;
  return {.expr = std::make_shared<Expr>(value->payload(), value->children(), value->type(), /*nullable=*/true,
                                         value->origin()),
          .text = Format("{}({})", call.function, binder.Bind(node.child(1)).text)};
}

const ExprRule kNamedAsCallRule(BindNamedAsCall);

}  // namespace
}  // namespace firesteel::core
