#include "column/nested.h"
#include "eval/step.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

class LiteralStep final : public Step {
 public:
  LiteralStep(const Expr& expr, StepCompiler& /*compiler*/) : value_(expr.As<Literal>()->value) {}
  Vector Run(Frame& frame) override { return Vector::Constant(value_, frame.size()); }

 private:
  Value value_;
};

class ColumnStep final : public Step {
 public:
  ColumnStep(const Expr& expr, StepCompiler& compiler) : index_(compiler.IndexOf(expr.As<ColumnRef>()->id)) {}
  Vector Run(Frame& frame) override { return frame.Column(index_); }

 private:
  size_t index_;
};

class GetFieldStep final : public Step {
 public:
  GetFieldStep(const Expr& expr, StepCompiler& compiler)
      : structs_(compiler.Compile(expr.child())), index_(expr.As<GetField>()->index) {}
  Vector Run(Frame& frame) override { return StructField(frame.Evaluate(structs_), index_); }

 private:
  Step& structs_;
  size_t index_;
};

const StepKind kLiteral(KindOf<Literal>(), CompileAs<LiteralStep>);
const StepKind kColumn(KindOf<ColumnRef>(), CompileAs<ColumnStep>);
const StepKind kGetField(KindOf<GetField>(), CompileAs<GetFieldStep>);

}  // namespace
}  // namespace firesteel::core
