#include "functions/row_batch.h"

#include <cstring>
#include <functional>

namespace firesteel::core {
namespace {

bool HoldsStrings(const DataType& type) { return type.physical() == PhysicalType::kString; }

Buffer NullsOf(const Vector& vector) {
  if (!vector.MayHaveNulls()) return {};
  if (vector.is_flat()) return vector.null_buffer();
  if (vector.encoding() == Encoding::kNarrow) return NullsOf(vector.base());
  const uint8_t* base_nulls = vector.base().nulls();
  if (vector.is_constant() && base_nulls[0] == 0) return {};

  Buffer nulls = Buffer::Allocate(vector.size());
  auto* flags = nulls.mutable_data<uint8_t>();
  if (vector.is_constant()) {
    std::memset(flags, 1, vector.size());
  } else {
    for (const uint32_t index : vector.indices()) *flags++ = base_nulls[index];
  }
  return nulls;
}

}  // namespace

Buffer NullsOfAny(std::span<const Vector> vectors, size_t rows) {
  Buffer nulls;
  for (const Vector& vector : vectors) nulls = UniteNulls(nulls, NullsOf(vector), rows);
  return nulls;
}

RowBatch::RowBatch(const KernelInput& input, DataType result_type, ErrorMode mode)
    : input_(input), result_type_(std::move(result_type)), mode_(mode) {
  arguments_.reserve(input.arguments.size());
  for (const Vector& argument : input.arguments) {
    arguments_.push_back(argument.is_constant() && HoldsStrings(argument.type()) ? argument : argument.Flatten());
  }
  null_inputs_ = NullsOfAny(arguments_, rows());
  const size_t bytes = rows() * ByteWidth(result_type_.physical());
  results_ = null_inputs_.exists() ? Buffer::Zeroed(bytes) : Buffer::Allocate(bytes);
}

void RowBatch::SetNull(size_t row) {
  if (!null_results_.exists()) null_results_ = Buffer::Zeroed(rows());
  null_results_.mutable_data<uint8_t>()[row] = 1;
  const size_t width = ByteWidth(result_type_.physical());
  std::memset(results_.mutable_data() + (row * width), 0, width);
}

void RowBatch::SetError(size_t row, const RowError& error) {
  if (mode_ == ErrorMode::kAnsi) FailRow(error, input_.arguments, row);
  SetNull(row);
}

StringRef RowBatch::KeepLong(std::string_view text, size_t row) {
  if (!arguments_.empty() && arguments_[0].is_flat() && HoldsStrings(arguments_[0].type())) {
    const std::string_view whole = arguments_[0].values<StringRef>()[row].view();
    const std::less_equal<> not_after;
    if (not_after(whole.data(), text.data()) && not_after(text.data() + text.size(), whole.data() + whole.size())) {
      shares_first_argument_ = true;
      return StringRef(text);
    }
  }
  return heap_.Add(text);
}

Vector RowBatch::Finish() {
  Buffer nulls = UniteNulls(null_inputs_, null_results_, rows());
  if (!HoldsStrings(result_type_)) return Vector::Flat(result_type_, rows(), std::move(results_), std::move(nulls));
  std::vector<Buffer> heap = heap_.blocks();
  if (shares_first_argument_) heap.insert(heap.end(), arguments_[0].heap().begin(), arguments_[0].heap().end());
  return Vector::Strings(result_type_, rows(), std::move(results_), std::move(nulls), std::move(heap));
}

}  // namespace firesteel::core
