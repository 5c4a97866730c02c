#include <algorithm>
#include <optional>
#include <utility>

#include "eval/binding.h"
#include "eval/step.h"
#include "formats/datetimes.h"
#include "functions/cast.h"
#include "functions/collations/binding.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

/// A larger dictionary is not computed as a whole, since the results would all be in memory at once.
constexpr size_t kLargestComputedDictionary = size_t{1} << 20U;

/// Whether rows with equal arguments may share a result. Equal ciphertexts would show which values are equal.
bool SharesResults(const Expr& expr) {
  return expr.deterministic() && !(expr.Is<Call>() && expr.As<Call>()->function == "aes_encrypt");
}

/// The index of the only operand that is not foldable, if the result depends on nothing else.
std::optional<size_t> OnlyVaryingOperand(const Expr& expr) {
  const std::vector<ExprPtr>& operands = expr.children();
  if (!SharesResults(expr) || std::ranges::count(operands, false, &Expr::foldable) != 1) return std::nullopt;
  return std::ranges::find(operands, false, &Expr::foldable) - operands.begin();
}

/// Runs a function or a cast, once for constant arguments and once an entry for a dictionary.
class KernelStep final : public Step {
 public:
  KernelStep(const Expr& expr, std::vector<Step*> operands, Kernel kernel)
      : operands_(std::move(operands)),
        kernel_(std::move(kernel)),
        type_(expr.type()),
        origin_(expr.origin()),
        shares_results_(SharesResults(expr)),
        varying_operand_(OnlyVaryingOperand(expr)) {}

  Vector Run(Frame& frame) override {
    std::vector<Vector> arguments;
    arguments.reserve(operands_.size());
    for (Step* operand : operands_) arguments.push_back(frame.Evaluate(*operand));

    if (shares_results_ && frame.size() > 1 && std::ranges::all_of(arguments, &Vector::is_constant)) {
      for (Vector& argument : arguments) argument = argument.Repeat(0, 1);
      return Call({arguments, 1, frame.position()}).Repeat(0, frame.size());
    }
    if (varying_operand_ && arguments[*varying_operand_].is_dictionary()) {
      UpdateDictionary(arguments);
      if (entry_results_.exists()) return entry_results_.Select(arguments[*varying_operand_].indices());
    }
    return Call({arguments, frame.size(), frame.position()});
  }

 private:
  Vector Call(const KernelInput& input) {
    return WithOrigin(origin_, [&] { return kernel_(input); }).WithType(type_);
  }

  /// Computes all entries once the rows seen outnumber them: at worst that doubles the work.
  void UpdateDictionary(const std::vector<Vector>& arguments) {
    const Vector& dictionary = arguments[*varying_operand_];
    if (!entries_.IsSameAs(dictionary.base())) {
      entries_ = dictionary.base();
      entry_results_ = {};
      rows_seen_ = 0;
    }
    const size_t rows_before = std::exchange(rows_seen_, rows_seen_ + dictionary.size());
    const size_t count = entries_.size();
    if (rows_before > count || rows_seen_ <= count || count > kLargestComputedDictionary) return;

    std::vector<Vector> for_entries;
    for (size_t i = 0; i < arguments.size(); ++i) {
      for_entries.push_back(i == *varying_operand_ ? entries_ : arguments[i].Repeat(0, count));
    }
    try {
      entry_results_ = Call({for_entries, count, {}}).Flatten();
    } catch (const QueryError&) {
      entry_results_ = {};  // The entry that failed may be one that no row uses, so go on row by row.
    }
  }

  std::vector<Step*> operands_;
  Kernel kernel_;
  DataType type_;
  Origin origin_;
  bool shares_results_;
  std::optional<size_t> varying_operand_;

  Vector entries_;
  Vector entry_results_;
  size_t rows_seen_ = 0;
};

std::unique_ptr<Step> CompileCall(const Expr& expr, StepCompiler& compiler) {
  const Call& call = *expr.As<Call>();
  std::vector<Step*> operands = compiler.CompileAll(expr.children());
  std::vector<Argument> arguments = DescribeArguments(expr.children(), compiler.settings());
  for (size_t i = 0; i < arguments.size(); ++i) {
    // Compiling the operand anew for its value would take exponential time over nested calls.
    if (arguments[i].constant) arguments[i].constant = [operand = operands[i]] { return EvaluateOnce(*operand); };
  }
  ScalarBinding binding =
      WithOrigin(expr.origin(), [&] { return BindScalar({call.function, arguments, call.mode, compiler.settings()}); });
  Check(binding.signature.result_type.SameAs(expr.type()), "a function keeps its type when it is bound again");
  return std::make_unique<KernelStep>(expr, std::move(operands), std::move(binding.kernel));
}

std::unique_ptr<Step> CompileCast(const Expr& expr, StepCompiler& compiler) {
  CastKernel cast = BindCast(expr.child()->type(), expr.type(), expr.As<Cast>()->mode, compiler.settings());
  // Words such as 'today' are dates only where they are constants.
  const auto* literal = expr.child()->As<Literal>();
  if (literal != nullptr && !literal->value.is_null() && literal->value.type().Is(TypeId::kString) &&
      expr.type().IsDatetime()) {
    if (std::optional<Value> special =
            ParseSpecialDatetime(literal->value.AsString(), expr.type().id(), compiler.settings())) {
      cast = [value = *std::move(special)](const Vector& input) { return Vector::Constant(value, input.size()); };
    }
  }
  return std::make_unique<KernelStep>(
      expr, compiler.CompileAll(expr.children()),
      [cast = std::move(cast)](const KernelInput& input) { return cast(input.arguments[0]); });
}

const StepKind kCall(KindOf<Call>(), CompileCall);
const StepKind kCast(KindOf<Cast>(), CompileCast);

}  // namespace
}  // namespace firesteel::core
