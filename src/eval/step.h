#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/settings.h"
#include "column/batch.h"
#include "plan/expr.h"

// The inside of the evaluator: an expression compiles to a graph of steps, which run on frames.
namespace firesteel::core {

class Step;

/// The rows that an expression is evaluated for: all of a batch, or those that reach one branch of a condition.
class Frame {
 public:
  explicit Frame(const Batch& batch) : batch_(batch), size_(batch.size()) {}
  Frame(Frame& parent, Selection rows);

  size_t size() const { return size_; }
  Position position() const { return batch_.position(); }
  Vector Column(size_t index) const;

  /// Runs `step` on these rows, unless its result is known already. The frame has at least one row.
  Vector Evaluate(Step& step);

  /// The same for some of these rows, at least one.
  Vector Evaluate(Step& step, const Selection& rows);

 private:
  std::optional<Vector> FindResult(const Step& step) const;

  const Batch& batch_;
  size_t size_;
  const Frame* parent_ = nullptr;
  Selection rows_of_parent_;
  std::unordered_map<const Step*, Vector> shared_results_;
};

/// One compiled expression node.
class Step {
 public:
  virtual ~Step() = default;
  virtual Vector Run(Frame& frame) = 0;

  /// Whether several steps use the result, so that a frame should remember it.
  bool is_shared() const { return is_shared_; }
  void MarkShared() { is_shared_ = true; }

 private:
  bool is_shared_ = false;
};

/// Turns expressions into steps, and owns the steps.
class StepCompiler {
 public:
  StepCompiler(std::span<const Attribute> input, const Settings& settings);

  Step& Compile(const ExprPtr& expr);
  std::vector<Step*> CompileAll(std::span<const ExprPtr> exprs);

  const Settings& settings() const { return settings_; }
  size_t IndexOf(ColumnId id) const;

 private:
  const Settings& settings_;
  std::unordered_map<ColumnId, size_t> column_indices_;
  ExprMap<Step*> deterministic_steps_;
  std::unordered_map<ExprPtr, Step*> other_steps_;
  std::vector<std::unique_ptr<Step>> steps_;
};

/// The value of a step that reads no column.
Value EvaluateOnce(Step& step);

/// A constant of this type tells at start-up how to compile one kind of expression.
class StepKind {
 public:
  using Compile = std::unique_ptr<Step> (*)(const Expr& expr, StepCompiler& compiler);
  StepKind(const NodeKind& kind, Compile compile);
};

/// For a StepKind whose step is constructed from the expression and the compiler.
template <typename StepType>
std::unique_ptr<Step> CompileAs(const Expr& expr, StepCompiler& compiler) {
  return std::make_unique<StepType>(expr, compiler);
}

/// The rows where a BOOLEAN vector is true.
Selection TrueRows(const Vector& condition);

}  // namespace firesteel::core
