#include "exec/expressions.h"

#include <algorithm>
#include <utility>

#include "eval/evaluator.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

class ProjectConsumer final : public Consumer {
 public:
  ProjectConsumer(Evaluator evaluator, Consumer& next) : evaluator_(std::move(evaluator)), next_(next) {}
  Flow Push(Batch batch) override { return next_.Push({evaluator_.Evaluate(batch), batch.size()}); }

 private:
  Evaluator evaluator_;
  Consumer& next_;
};

}  // namespace

Dealing DealingFor(const Plan& node) {
  Dealing dealing = Dealing::kAscending;
  ForEachExpr(node, [&](const ExprPtr& expr) {
    if (!expr->deterministic()) dealing = Dealing::kPartitions;
  });
  return dealing;
}

std::vector<ExprPtr> ExprsOf(std::span<const NamedExpr> columns) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(columns.size());
  for (const NamedExpr& column : columns) exprs.push_back(column.expr);
  return exprs;
}

ExprPtr Guarded(const ExprPtr& argument, const ExprPtr& filter) {
  if (filter == nullptr || argument->children().empty()) return argument;
  return MakeExpr(CaseWhen{}, {filter, argument, MakeLiteral(Value::Null(argument->type()))}, argument->type(), true);
}

Transform Projection(std::vector<ExprPtr> exprs, const std::vector<Attribute>& input, const Settings& settings) {
  const Dealing dealing = std::ranges::all_of(exprs, &Expr::deterministic) ? Dealing::kAscending : Dealing::kPartitions;
  return {.new_consumer =
              [exprs = std::move(exprs), &input, &settings](Consumer& next) {
                return std::make_unique<ProjectConsumer>(Evaluator(exprs, input, settings), next);
              },
          .dealing = dealing};
}

}  // namespace firesteel::core
