#include <algorithm>
#include <utility>

#include "column/compare.h"
#include "column/vector_builder.h"
#include "eval/step.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// Up to this many items, comparing with each is quicker than searching.
constexpr size_t kShortList = 12;

/// TRUE where a row has `found`; otherwise NULL where it is `unknown`, and FALSE elsewhere.
Vector MembershipResult(const Vector& values, Buffer found, Buffer unknown) {
  const size_t size = values.size();
  if (auto* nulls = unknown.mutable_data<uint8_t>()) {
    for (size_t row = 0; row < size; ++row) nulls[row] &= found.data<uint8_t>()[row] ^ 1U;
  }
  return Vector::Flat(TypeId::kBoolean, size, std::move(found), UniteNulls(values.null_buffer(), unknown, size));
}

/// The usual case: numbers or strings against constants.
template <typename T>
class ConstantListStep final : public Step {
 public:
  ConstantListStep(const Expr& expr, StepCompiler& compiler) : operands_(compiler.CompileAll(expr.children())) {}

  Vector Run(Frame& frame) override {
    const Vector values = frame.Evaluate(*operands_.front()).Flatten();
    if (!items_.exists()) SortItems(values.type());
    const size_t size = values.size();
    const T* slots = values.values<T>();
    Buffer found = Buffer::Zeroed(size);
    auto* flags = found.mutable_data<uint8_t>();
    if (sorted_.size() <= kShortList) {
      for (const T item : sorted_) {
        for (size_t row = 0; row < size; ++row) flags[row] |= SlotsEqual(slots[row], item);
      }
    } else {
      for (size_t row = 0; row < size; ++row) flags[row] = std::ranges::binary_search(sorted_, slots[row], Less());
    }
    Buffer unknown = items_.MayHaveNulls() ? Buffer::Adopt(BudgetVector<uint8_t>(size, 1)) : Buffer();
    return MembershipResult(values, std::move(found), std::move(unknown));
  }

 private:
  struct Less {
    bool operator()(const T& left, const T& right) const { return SlotLess(left, right); }
  };

  void SortItems(const DataType& type) {
    VectorBuilder builder(type, operands_.size());
    for (Step* item : std::span(operands_).subspan(1)) builder.AppendValue(EvaluateOnce(*item));
    items_ = builder.Finish();
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!items_.IsNull(i)) sorted_.push_back(items_.values<T>()[i]);
    }
    std::ranges::sort(sorted_, Less());
  }

  std::vector<Step*> operands_;
  Vector items_;  ///< Owns the bytes of the strings in `sorted_`.
  std::vector<T> sorted_;
};

class AnyListStep final : public Step {
 public:
  AnyListStep(const Expr& expr, StepCompiler& compiler) : operands_(compiler.CompileAll(expr.children())) {}

  Vector Run(Frame& frame) override {
    const Vector values = frame.Evaluate(*operands_.front()).Flatten();
    Buffer found = Buffer::Zeroed(values.size());
    Buffer unknown = Buffer::Zeroed(values.size());
    BudgetVector<uint32_t> open_rows;
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (!values.IsNull(row)) open_rows.push_back(row);
    }
    for (size_t i = 1; i < operands_.size() && !open_rows.empty(); ++i) {
      const Selection rows(std::exchange(open_rows, {}));
      const Vector items = frame.Evaluate(*operands_[i], rows);
      for (size_t item = 0; item < rows.size(); ++item) {
        const uint32_t row = rows[item];
        if (items.IsNull(item)) unknown.mutable_data()[row] = 1;
        if (CompareRows(values, row, items, item) == 0) {
          found.mutable_data()[row] = 1;
        } else {
          open_rows.push_back(row);
        }
      }
    }
    return MembershipResult(values, std::move(found), std::move(unknown));
  }

 private:
  std::vector<Step*> operands_;
};

std::unique_ptr<Step> CompileInList(const Expr& expr, StepCompiler& compiler) {
  const DataType& type = expr.child()->type();
  // A constant is looked up item by item, so that an item after its match cannot fail.
  if (!ComparesBySlots(type) || expr.child()->foldable() ||
      !std::ranges::all_of(std::span(expr.children()).subspan(1), &Expr::foldable)) {
    return CompileAs<AnyListStep>(expr, compiler);
  }
  return VisitScalarType(type.physical(), [&]<typename T> { return CompileAs<ConstantListStep<T>>(expr, compiler); });
}

const StepKind kInList(KindOf<InList>(), CompileInList);

}  // namespace
}  // namespace firesteel::core
