#include "functions/row_adapter.h"

#include "column/collation.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

/// How many of the leading arguments have the overload's types already.
size_t CountExactTypes(const RowLogic& overload, const BindRequest& request) {
  size_t count = 0;
  while (count < request.arguments.size() &&
         WithoutCollations(request.arguments[count].type) == overload.argument_types()[count])
    ++count;
  return count;
}

const RowLogic& ChooseOverload(const std::vector<RowLogic>& overloads, const BindRequest& request) {
  const RowLogic* best = nullptr;
  for (const RowLogic& overload : overloads) {
    if (overload.argument_types().size() != request.arguments.size()) continue;
    if (best == nullptr || CountExactTypes(overload, request) > CountExactTypes(*best, request)) best = &overload;
  }
  Check(best != nullptr, "a function has an overload for each number of arguments that it allows");
  return *best;
}

}  // namespace

RowLogic::RowLogic(std::span<const TypeId> argument_types, TypeId result_type, bool may_be_null, bool may_fail)
    : argument_types_(argument_types.begin(), argument_types.end()),
      result_type_(result_type),
      always_nullable_(may_be_null),
      may_fail_(may_fail) {}

// Out of line, so that the hundreds of declarations that copy a RowLogic stay small.
RowLogic::RowLogic(const RowLogic& other) = default;
RowLogic& RowLogic::operator=(const RowLogic& other) = default;
RowLogic::~RowLogic() = default;

RowLogic& RowLogic::Takes(std::vector<DataType> argument_types) {
  Check(argument_types.size() == argument_types_.size(), "there is a type for each parameter");
  argument_types_ = std::move(argument_types);
  return *this;
}

RowLogic& RowLogic::Gives(DataType result_type) {
  result_type_ = std::move(result_type);
  return *this;
}

RowLogic& RowLogic::AlwaysNullable() {
  always_nullable_ = true;
  return *this;
}

ScalarBinding RowLogic::Bind(const BindRequest& request) const {
  Check(request.arguments.size() == argument_types_.size(), "a function's logic takes as many arguments as it allows");
  for (size_t index = 0; index < argument_types_.size(); ++index) {
    if (request.arguments[index].type != argument_types_[index]) ExpectType(request, index, argument_types_[index]);
  }
  const ErrorMode mode = ErrorModeOf(request);
  const bool nullable = always_nullable_ || (may_fail_ && mode != ErrorMode::kAnsi) || AnyNullable(request);
  return {.signature = {argument_types_, result_type_, nullable}, .kernel = MakeKernel(mode), .propagates_null = true};
}

Kernel RowLogic::MakeKernel(ErrorMode mode) const {
  return [loop = loop_, type = result_type_, mode](const KernelInput& input) {
    RowBatch batch(input, type, mode);
    loop(batch);
    return batch.Finish();
  };
}

ScalarFunction RowFunction(const RowLogic& logic) {
  return {.bind = [logic](const BindRequest& request) { return logic.Bind(request); }};
}

ScalarFunction OverloadedRowFunction(std::vector<RowLogic> overloads) {
  return {.bind = [overloads = std::move(overloads)](const BindRequest& request) {
    return ChooseOverload(overloads, request).Bind(request);
  }};
}

}  // namespace firesteel::core
