#include <numeric>

#include "eval/step.h"
#include "plan/key_filter.h"

namespace firesteel::core {
namespace {

/// Rests while nearly all rows pass, since the join will test them anyway.
class KeyFilterStep final : public Step {
 public:
  KeyFilterStep(const Expr& expr, StepCompiler& compiler)
      : payload_(expr.payload()), values_(compiler.Compile(expr.child())) {}

  Vector Run(Frame& frame) override {
    const size_t rows = frame.size();
    if (rows_to_rest_ > 0) {
      rows_to_rest_ -= std::min(rows_to_rest_, rows);
      return Vector::Constant(Value::Boolean(true), rows);
    }
    Buffer passes = Buffer::Allocate(rows);
    auto* flags = passes.mutable_data<uint8_t>();
    payload_.As<KeyFilter>()->keys.Test(frame.Evaluate(values_).Flatten(), flags);
    Note(rows, std::reduce(flags, flags + rows, uint32_t{0}, std::plus<uint32_t>()));
    return Vector::Flat(TypeId::kBoolean, rows, std::move(passes));
  }

 private:
  static constexpr size_t kTrialRows = 8 * kBatchRows;
  static constexpr size_t kRestRows = 16 * kTrialRows;
  static constexpr double kUselessShare = 0.8;

  void Note(size_t tested, size_t passed) {
    tested_ += tested;
    passed_ += passed;
    if (tested_ < kTrialRows) return;
    if (static_cast<double>(passed_) > kUselessShare * static_cast<double>(tested_)) rows_to_rest_ = kRestRows;
    tested_ = passed_ = 0;
  }

  Payload payload_;
  Step& values_;
  size_t tested_ = 0;
  size_t passed_ = 0;
  size_t rows_to_rest_ = 0;
};

const StepKind kKeyFilterStep(KindOf<KeyFilter>(), CompileAs<KeyFilterStep>);

}  // namespace
}  // namespace firesteel::core
