#pragma once

#include <optional>
#include <vector>

#include "eval/evaluator.h"
#include "eval/step.h"

namespace firesteel::core {

/// A Lambda that is called for many elements at once. Its body is an ordinary expression over a batch that has a row
/// for each call, and as columns the parameters and the outer columns that it reads.
class CompiledLambda {
 public:
  CompiledLambda(const Expr& lambda, StepCompiler& compiler);

  /// Takes the outer columns for the calls that follow.
  void Enter(Frame& frame);

  /// Call i is made for the frame's row rows[i], with row i of each argument.
  Vector Call(const Selection& rows, std::vector<Vector> arguments);

 private:
  std::vector<Step*> capture_steps_;
  std::optional<Evaluator> body_;
  std::vector<Vector> captured_;
  Position position_;
};

}  // namespace firesteel::core
