#include "functions/nested_rows.h"

#include <cstring>

#include "functions/row_batch.h"

namespace firesteel::core {

void CheckElementCount(uint64_t elements) {
  constexpr uint64_t kMaxElements = (uint64_t{1} << 31U) - 16;
  if (elements > kMaxElements) {
    Fail(kCollectionTooLarge, "The result would have {} elements, and the limit is {}.", elements, kMaxElements);
  }
}

Vector BuildRows(const KernelInput& input, const DataType& type,
                 const std::function<void(size_t row, VectorBuilder& results)>& append) {
  const Buffer nulls = NullsOfAny(input.arguments, input.rows);
  VectorBuilder results(type, input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    if (nulls.exists() && nulls.data()[row] != 0) {
      results.AppendNull();
    } else {
      append(row, results);
    }
  }
  return results.Finish();
}

ValuePicker::ValuePicker(size_t rows)
    : rows_(rows), source_rows_(Buffer::Zeroed<uint32_t>(rows)), nulls_(Buffer::Allocate(rows)) {
  std::memset(nulls_.mutable_data(), 1, rows);
}

Vector ValuePicker::Finish(const Vector& source) const {
  if (source.size() == 0) return Vector::Null(source.type(), rows_);
  const Vector picked = source.Select({source_rows_, rows_});
  return std::memchr(nulls_.data(), 1, rows_) == nullptr ? picked : picked.WithMoreNulls(nulls_);
}

Vector PickLists(const DataType& type, size_t rows, const Buffer& nulls, const Vector& source,
                 const std::function<bool(size_t row, PickedElements& picked)>& pick) {
  Buffer entries = Buffer::Allocate<ListEntry>(rows);
  Buffer result_nulls;
  PickedElements picked;
  for (size_t row = 0; row < rows; ++row) {
    const size_t offset = picked.size();
    if ((nulls.exists() && nulls.data()[row] != 0) || !pick(row, picked)) {
      picked.resize(offset);
      if (!result_nulls.exists()) result_nulls = Buffer::Zeroed(rows);
      result_nulls.mutable_data()[row] = 1;
    }
    CheckElementCount(picked.size());
    entries.mutable_data<ListEntry>()[row] = {static_cast<uint32_t>(offset),
                                              static_cast<uint32_t>(picked.size() - offset)};
  }
  return Vector::List(type, rows, std::move(entries), std::move(result_nulls),
                      source.Select(Selection(std::move(picked))));
}

}  // namespace firesteel::core
