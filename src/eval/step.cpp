#include "eval/step.h"

#include <utility>

namespace firesteel::core {
namespace {

std::unordered_map<const NodeKind*, StepKind::Compile>& StepKinds() {
  static std::unordered_map<const NodeKind*, StepKind::Compile> kinds;
  return kinds;
}

/// Computes a foldable expression when a row first needs it, so that one in a branch that no row takes cannot fail.
class FoldedStep final : public Step {
 public:
  explicit FoldedStep(std::unique_ptr<Step> step) : step_(std::move(step)) {}

  Vector Run(Frame& frame) override {
    if (!result_.exists()) {
      const Batch one_row({}, 1);
      Frame one_row_frame(one_row);
      result_ = step_->Run(one_row_frame).Repeat(0, frame.size());
    }
    if (result_.size() != frame.size()) result_ = result_.Repeat(0, frame.size());
    return result_;
  }

 private:
  std::unique_ptr<Step> step_;
  Vector result_;
};

}  // namespace

Frame::Frame(Frame& parent, Selection rows)
    : batch_(parent.batch_), size_(rows.size()), parent_(&parent), rows_of_parent_(std::move(rows)) {}

Vector Frame::Column(size_t index) const {
  return parent_ == nullptr ? batch_.column(index) : parent_->Column(index).Select(rows_of_parent_);
}

std::optional<Vector> Frame::FindResult(const Step& step) const {
  if (const auto found = shared_results_.find(&step); found != shared_results_.end()) return found->second;
  if (parent_ == nullptr) return std::nullopt;
  return parent_->FindResult(step).transform([&](const Vector& result) { return result.Select(rows_of_parent_); });
}

Vector Frame::Evaluate(Step& step) {
  if (!step.is_shared()) return step.Run(*this);
  if (std::optional<Vector> known = FindResult(step)) return *std::move(known);
  Vector result = step.Run(*this);
  shared_results_.emplace(&step, result);
  return result;
}

Vector Frame::Evaluate(Step& step, const Selection& rows) {
  if (rows.size() == size_) return Evaluate(step);
  return Frame(*this, rows).Evaluate(step);
}

StepKind::StepKind(const NodeKind& kind, Compile compile) { StepKinds().emplace(&kind, compile); }

StepCompiler::StepCompiler(std::span<const Attribute> input, const Settings& settings) : settings_(settings) {
  for (size_t i = 0; i < input.size(); ++i) column_indices_.emplace(input[i].id, i);
}

Step& StepCompiler::Compile(const ExprPtr& expr) {
  // Two calls of rand() are two draws; one call that a macro such as BETWEEN uses twice is one.
  Step*& known = expr->deterministic() ? deterministic_steps_[expr] : other_steps_[expr];
  if (known != nullptr) {
    if (!expr->foldable()) known->MarkShared();
    return *known;
  }
  const auto kind = StepKinds().find(&expr->payload().kind());
  Check(kind != StepKinds().end(), "only resolved expressions are evaluated");
  std::unique_ptr<Step> step = kind->second(*expr, *this);
  if (expr->foldable()) step = std::make_unique<FoldedStep>(std::move(step));
  known = steps_.emplace_back(std::move(step)).get();
  return *known;
}

std::vector<Step*> StepCompiler::CompileAll(std::span<const ExprPtr> exprs) {
  std::vector<Step*> steps;
  steps.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) steps.push_back(&Compile(expr));
  return steps;
}

size_t StepCompiler::IndexOf(ColumnId id) const {
  const auto found = column_indices_.find(id);
  Check(found != column_indices_.end(), "an expression reads only the columns of its input");
  return found->second;
}

Value EvaluateOnce(Step& step) {
  const Batch one_row({}, 1);
  return Frame(one_row).Evaluate(step).GetValue(0);
}

Selection TrueRows(const Vector& condition) {
  const Vector flat = condition.Flatten();
  const auto* values = flat.values<uint8_t>();
  const uint8_t* nulls = flat.nulls();
  const size_t size = flat.size();
  if (nulls == nullptr) return Selection::OfFlags(values, size);
  BudgetVector<uint8_t> flags(size);
  uint8_t* is_true = flags.data();
  for (size_t row = 0; row < size; ++row) is_true[row] = values[row] & (nulls[row] ^ 1U);
  return Selection::OfFlags(is_true, size);
}

}  // namespace firesteel::core
