#include "eval/compiled_lambda.h"

#include "plan/expr_nodes.h"
#include "plan/lambdas.h"

namespace firesteel::core {

CompiledLambda::CompiledLambda(const Expr& lambda, StepCompiler& compiler) {
  // The lambdas around this one have been compiled first, so their parameters are columns by now.
  const size_t level = lambda.As<Lambda>()->level;
  std::vector<Attribute> columns;
  ColumnSet seen;
  RewriteUp(lambda.child(), [&](const ExprPtr& part) -> ExprPtr {
    const auto* column = part->As<ColumnRef>();
    if (column == nullptr || !seen.insert(column->id).second) return nullptr;
    columns.push_back({.id = column->id, .type = part->type()});
    capture_steps_.push_back(&compiler.Compile(part));
    return nullptr;
  });
  const ExprPtr body = RewriteDown(lambda.child(), [&](const ExprPtr& part) -> ExprPtr {
    if (part->Is<Lambda>() && part->As<Lambda>()->level == level) return part;
    const auto* variable = part->As<LambdaVariable>();
    if (variable == nullptr || variable->level != level) return nullptr;
    const size_t position = capture_steps_.size() + variable->index;
    while (columns.size() <= position) columns.push_back(NewAttribute("parameter", {}));
    return MakeExpr(ColumnRef{columns[position].id, "parameter"}, {}, part->type(), part->nullable());
  });
  body_.emplace(std::span(&body, 1), columns, compiler.settings());
}

void CompiledLambda::Enter(Frame& frame) {
  position_ = frame.position();
  captured_.clear();
  for (Step* step : capture_steps_) {
    // As the base of a dictionary, a flat column lets a function of it alone be computed once a row.
    const Vector column = frame.Evaluate(*step);
    captured_.push_back(column.is_constant() ? column : column.Flatten());
  }
}

Vector CompiledLambda::Call(const Selection& rows, std::vector<Vector> arguments) {
  std::vector<Vector> columns;
  for (const Vector& column : captured_) columns.push_back(column.Select(rows));
  std::ranges::move(arguments, std::back_inserter(columns));
  return body_->Evaluate({std::move(columns), rows.size(), position_}).front();
}

}  // namespace firesteel::core
