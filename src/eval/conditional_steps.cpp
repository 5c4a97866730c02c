#include <utility>

#include "column/scatter.h"
#include "eval/step.h"
#include "plan/expr_nodes.h"

// Each operand sees only the rows that those before it leave undecided, so it cannot fail on the others.
namespace firesteel::core {
namespace {

/// AND, for which FALSE decides a row, and OR, for which TRUE does.
template <uint8_t kDeciding>
class ConnectiveStep final : public Step {
 public:
  ConnectiveStep(const Expr& expr, StepCompiler& compiler) : operands_(compiler.CompileAll(expr.children())) {}

  Vector Run(Frame& frame) override {
    const size_t size = frame.size();
    Selection open_rows = AllRows(size);
    Buffer met_null;
    for (size_t i = 0; i < operands_.size() && open_rows.size() > 0; ++i) {
      const Vector operand = frame.Evaluate(*operands_[i], open_rows).Flatten();
      if (operand.MayHaveNulls()) NoteNulls(operand, open_rows, size, met_null);
      open_rows = open_rows.Select(Undecided(operand));
    }

    Buffer values = Buffer::Allocate(size);
    auto* flags = values.mutable_data<uint8_t>();
    std::fill_n(flags, size, kDeciding);
    for (const uint32_t row : open_rows) flags[row] = kDeciding ^ 1U;
    if (auto* nulls = met_null.mutable_data<uint8_t>()) {
      for (size_t row = 0; row < size; ++row) nulls[row] &= flags[row] ^ kDeciding;
    }
    return Vector::Flat(TypeId::kBoolean, size, std::move(values), std::move(met_null));
  }

 private:
  static void NoteNulls(const Vector& operand, const Selection& rows, size_t size, Buffer& met_null) {
    if (!met_null.exists()) met_null = Buffer::Zeroed(size);
    for (size_t i = 0; i < rows.size(); ++i) met_null.mutable_data<uint8_t>()[rows[i]] |= operand.nulls()[i];
  }

  static Selection Undecided(const Vector& operand) {
    const size_t size = operand.size();
    const auto* values = operand.values<uint8_t>();
    const uint8_t* nulls = operand.nulls();
    Buffer flags = Buffer::Allocate(size);
    auto* is_open = flags.mutable_data<uint8_t>();
    for (size_t row = 0; row < size; ++row) {
      is_open[row] = ((values[row] & 1U) ^ kDeciding) | (nulls != nullptr ? nulls[row] : 0);
    }
    return Selection::OfFlags(is_open, size);
  }

  std::vector<Step*> operands_;
};

class CaseStep final : public Step {
 public:
  CaseStep(const Expr& expr, StepCompiler& compiler)
      : operands_(compiler.CompileAll(expr.children())), type_(expr.type()) {}

  Vector Run(Frame& frame) override {
    std::vector<ScatteredRows> parts;
    Selection open_rows = AllRows(frame.size());
    for (size_t i = 0; i + 1 < operands_.size() && open_rows.size() > 0; i += 2) {
      const Selection chosen = TrueRows(frame.Evaluate(*operands_[i], open_rows));
      if (chosen.size() == 0) continue;
      const Selection rows = open_rows.Select(chosen);
      parts.emplace_back(frame.Evaluate(*operands_[i + 1], rows), rows);
      open_rows = open_rows.Select(OtherRows(chosen, open_rows.size()));
    }
    if (open_rows.size() > 0) parts.emplace_back(frame.Evaluate(*operands_.back(), open_rows), open_rows);
    return Scatter(type_, frame.size(), parts);
  }

 private:
  std::vector<Step*> operands_;
  DataType type_;
};

class CoalesceStep final : public Step {
 public:
  CoalesceStep(const Expr& expr, StepCompiler& compiler)
      : operands_(compiler.CompileAll(expr.children())), type_(expr.type()) {}

  Vector Run(Frame& frame) override {
    std::vector<ScatteredRows> parts;
    Selection open_rows = AllRows(frame.size());
    for (size_t i = 0; i < operands_.size() && open_rows.size() > 0; ++i) {
      const Vector operand = frame.Evaluate(*operands_[i], open_rows);
      parts.emplace_back(operand, open_rows);
      if (!operand.MayHaveNulls()) break;
      open_rows = open_rows.Select(Selection::OfFlags(operand.Flatten().nulls(), operand.size()));
    }
    return Scatter(type_, frame.size(), parts);
  }

 private:
  std::vector<Step*> operands_;
  DataType type_;
};

const StepKind kAnd(KindOf<And>(), CompileAs<ConnectiveStep<0>>);
const StepKind kOr(KindOf<Or>(), CompileAs<ConnectiveStep<1>>);
const StepKind kCase(KindOf<CaseWhen>(), CompileAs<CaseStep>);
const StepKind kCoalesce(KindOf<Coalesce>(), CompileAs<CoalesceStep>);

}  // namespace
}  // namespace firesteel::core
