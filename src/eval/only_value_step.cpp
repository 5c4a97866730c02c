#include "eval/step.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyRows{"SCALAR_SUBQUERY_TOO_MANY_ROWS", "21000", ErrorKind::kRuntime};

class OnlyValueStep final : public Step {
 public:
  OnlyValueStep(const Expr& expr, StepCompiler& compiler)
      : values_(compiler.Compile(expr.child(0))), counts_(compiler.Compile(expr.child(1))), origin_(expr.origin()) {}

  Vector Run(Frame& frame) override {
    const VectorReader<int64_t> counts(frame.Evaluate(counts_));
    for (size_t row = 0; row < counts.flat().size(); ++row) {
      if (counts[row] > 1) FailAt(origin_, kTooManyRows, "A subquery that stands for a value gave more than one row.");
    }
    return frame.Evaluate(values_);
  }

 private:
  Step& values_;
  Step& counts_;
  Origin origin_;
};

const StepKind kOnlyValue(KindOf<OnlyValue>(), CompileAs<OnlyValueStep>);

}  // namespace
}  // namespace firesteel::core
