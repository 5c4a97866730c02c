#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/settings.h"
#include "column/batch.h"
#include "plan/expr.h"

namespace firesteel::core {

/// Computes resolved expressions a batch at a time. Belongs to one thread. `settings` must outlive it.
class Evaluator {
 public:
  /// Batches will have the columns `input`. A subexpression that several share is computed once.
  Evaluator(std::span<const ExprPtr> exprs, std::span<const Attribute> input, const Settings& settings);
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  /// One vector an expression.
  std::vector<Vector> Evaluate(const Batch& batch);

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

/// Finds the rows for which a predicate is true. Belongs to one thread. `settings` must outlive it.
class RowFilter {
 public:
  RowFilter(const ExprPtr& predicate, std::span<const Attribute> input, const Settings& settings);

  Selection Matches(const Batch& batch);

 private:
  std::vector<Evaluator> conjuncts_;
};

/// The value of a foldable expression. Throws what evaluating it throws.
Value EvaluateConstant(const ExprPtr& expr, const Settings& settings);

}  // namespace firesteel::core
