#include "column/scatter.h"

#include <algorithm>
#include <numeric>

#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

template <typename T>
Vector ScatterSlots(const DataType& type, size_t size, std::span<const ScatteredRows> parts) {
  Buffer values = Buffer::Allocate<T>(size);
  const bool has_nulls = std::ranges::any_of(parts, &Vector::MayHaveNulls, &ScatteredRows::values);
  Buffer nulls = has_nulls ? Buffer::Allocate(size) : Buffer();
  std::vector<Buffer> heap;
  for (const ScatteredRows& part : parts) {
    const VectorReader<T> reader(part.values);
    const std::span<const uint32_t> rows(part.rows.data(), part.rows.size());
    T* slots = values.mutable_data<T>();
    for (size_t i = 0; i < rows.size(); ++i) slots[rows[i]] = reader[i];
    if (auto* flags = nulls.mutable_data<uint8_t>()) {
      for (size_t i = 0; i < rows.size(); ++i) flags[rows[i]] = reader.IsNull(i) ? 1 : 0;
    }
    heap.insert(heap.end(), reader.flat().heap().begin(), reader.flat().heap().end());
  }
  if (std::is_same_v<T, StringRef>) return Vector::Strings(type, size, values, nulls, std::move(heap));
  return Vector::Flat(type, size, values, nulls);
}

Vector ScatterNested(const DataType& type, size_t size, std::span<const ScatteredRows> parts) {
  VectorBuilder all(type, size);
  BudgetVector<uint32_t> places(size);
  for (const ScatteredRows& part : parts) {
    auto place = static_cast<uint32_t>(all.size());
    for (const uint32_t row : part.rows) places[row] = place++;
    all.AppendVector(part.values);
  }
  return all.Finish().Select(Selection(std::move(places)));
}

}  // namespace

Vector Scatter(const DataType& type, size_t size, std::span<const ScatteredRows> parts) {
  if (parts.back().rows.size() == size) return parts.back().values.WithType(type);
  if (type.IsNested()) return ScatterNested(type, size, parts);
  return VisitScalarType(type.physical(), [&]<typename T> { return ScatterSlots<T>(type, size, parts); });
}

Selection AllRows(size_t size) {
  BudgetVector<uint32_t> rows(size);
  std::ranges::iota(rows, 0U);
  return Selection(std::move(rows));
}

Selection OtherRows(const Selection& rows, size_t size) {
  BudgetVector<uint8_t> flags(size, 1);
  uint8_t* is_other = flags.data();
  for (const uint32_t row : rows) is_other[row] = 0;
  return Selection::OfFlags(is_other, size);
}

}  // namespace firesteel::core
