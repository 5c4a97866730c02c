#include "functions/aggregates/arguments.h"

#include <algorithm>
#include <limits>

#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnexpectedNull{"DATATYPE_MISMATCH.UNEXPECTED_NULL", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kValueOutOfRange{"DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "42K09", ErrorKind::kAnalysis};

void ClearWhereNull(const Vector& column, uint8_t* flags) {
  if (!column.MayHaveNulls()) return;
  const size_t size = column.size();
  const uint8_t* nulls = (column.is_flat() ? column : column.base()).nulls();
  if (column.is_constant()) {
    if (nulls[0] != 0) std::fill_n(flags, size, 0);
  } else if (column.is_dictionary()) {
    const uint32_t* indices = column.indices().data();
    for (size_t row = 0; row < size; ++row) flags[row] &= nulls[indices[row]] ^ 1U;
  } else {
    for (size_t row = 0; row < size; ++row) flags[row] &= nulls[row] ^ 1U;
  }
}

}  // namespace

Value ExpectConstantValue(const BindRequest& request, size_t index, const DataType& type) {
  Value value = ExpectConstant(request, index, type);
  if (value.is_null()) Fail(kUnexpectedNull, "Argument {} of `{}` must not be NULL.", index + 1, request.name);
  return value;
}

int32_t ExpectPositiveConstant(const BindRequest& request, size_t index) {
  constexpr int32_t kLargest = std::numeric_limits<int32_t>::max();
  const int64_t value = ExpectConstantValue(request, index, TypeId::kLong).AsInt64();
  if (value < 1 || value > kLargest) FailArgumentRange(request, index, Format("from 1 to {}", kLargest));
  return static_cast<int32_t>(value);
}

void FailArgumentRange(const BindRequest& request, size_t index, std::string_view expected) {
  Fail(kValueOutOfRange, "Argument {} of `{}` must be {}.", index + 1, request.name, expected);
}

Selection RowsWithoutNulls(std::span<const Vector> columns) {
  BudgetVector<uint8_t> flags(columns.front().size(), 1);
  for (const Vector& column : columns) ClearWhereNull(column, flags.data());
  return Selection::OfFlags(flags.data(), flags.size());
}

NonNullRows::NonNullRows(std::span<const uint32_t> groups, std::span<const Vector> arguments)
    : groups_(groups), arguments_(arguments) {
  if (std::ranges::none_of(arguments, &Vector::MayHaveNulls)) return;
  const Selection kept = RowsWithoutNulls(arguments);
  if (kept.size() == groups.size()) return;

  kept_groups_.resize(kept.size());
  for (size_t row = 0; row < kept.size(); ++row) kept_groups_[row] = groups[kept[row]];
  for (const Vector& argument : arguments) kept_arguments_.push_back(argument.Select(kept));
  groups_ = kept_groups_;
  arguments_ = kept_arguments_;
}

}  // namespace firesteel::core
