#include "eval/evaluator.h"

#include "eval/step.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {

struct Evaluator::Program {
  StepCompiler compiler;
  std::vector<ExprPtr> exprs;
  std::vector<Step*> outputs;
};

Evaluator::Evaluator(std::span<const ExprPtr> exprs, std::span<const Attribute> input, const Settings& settings)
    : program_(std::make_unique<Program>(StepCompiler(input, settings), std::vector(exprs.begin(), exprs.end()))) {
  program_->outputs = program_->compiler.CompileAll(exprs);
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

std::vector<Vector> Evaluator::Evaluate(const Batch& batch) {
  Frame frame(batch);
  std::vector<Vector> results;
  results.reserve(program_->outputs.size());
  for (size_t i = 0; i < program_->outputs.size(); ++i) {
    results.push_back(batch.size() == 0 ? Vector::FromValues(program_->exprs[i]->type(), {})
                                        : frame.Evaluate(*program_->outputs[i]));
  }
  return results;
}

RowFilter::RowFilter(const ExprPtr& predicate, std::span<const Attribute> input, const Settings& settings) {
  const std::vector<ExprPtr> conjuncts = predicate->deterministic() ? Conjuncts(predicate) : std::vector{predicate};
  for (const ExprPtr& conjunct : conjuncts) conjuncts_.emplace_back(std::span(&conjunct, 1), input, settings);
}

Selection RowFilter::Matches(const Batch& batch) {
  Selection rows = TrueRows(conjuncts_.front().Evaluate(batch).front());
  for (size_t i = 1; i < conjuncts_.size() && rows.size() > 0; ++i) {
    const bool all_left = rows.size() == batch.size();
    const Selection kept = TrueRows(conjuncts_[i].Evaluate(all_left ? batch : batch.Select(rows)).front());
    rows = all_left ? kept : rows.Select(kept);
  }
  return rows;
}

Value EvaluateConstant(const ExprPtr& expr, const Settings& settings) {
  if (const auto* literal = expr->As<Literal>()) return literal->value;
  StepCompiler compiler({}, settings);
  return EvaluateOnce(compiler.Compile(expr));
}

}  // namespace firesteel::core
