#include "exec/whole_columns.h"

#include <algorithm>
#include <utility>

#include "base/threads.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

/// Enough that two threads seldom touch the same huge page first.
constexpr size_t kPartsPerTask = 256;

Vector JoinNested(const DataType& type, std::vector<Vector> parts, size_t rows, const QueryContext& context) {
  VectorBuilder builder(type, rows);
  for (Vector& part : parts) {
    context.ThrowIfCancelled();
    builder.AppendVector(std::exchange(part, {}));
  }
  return builder.Finish();
}

/// One buffer that keeps the heaps of all parts alive, since a vector's list of heaps is often copied.
std::vector<Buffer> JoinHeaps(const std::vector<Vector>& parts) {
  BudgetVector<Buffer> heaps;
  for (const Vector& part : parts) {
    const std::vector<Buffer>& heap = (part.is_flat() ? part : part.base()).heap();
    heaps.insert(heaps.end(), heap.begin(), heap.end());
  }
  if (heaps.empty()) return {};
  return {Buffer::Adopt(std::move(heaps))};
}

}  // namespace

Vector JoinParts(const DataType& type, std::vector<Vector> parts, size_t threads, const QueryContext& context) {
  std::vector<size_t> starts{0};
  for (const Vector& part : parts) starts.push_back(starts.back() + part.size());
  const size_t rows = starts.back();
  if (type.IsNested()) return JoinNested(type, std::move(parts), rows, context);
  const auto is_narrow = [](const Vector& part) { return part.encoding() == Encoding::kNarrow; };
  if (!parts.empty() && std::ranges::all_of(parts, is_narrow)) {
    for (Vector& part : parts) part = Vector(part.base());
    return Vector::Narrow(type, JoinParts(TypeId::kLong, std::move(parts), threads, context));
  }

  const size_t width = ByteWidth(type.physical());
  std::vector<Buffer> heap = JoinHeaps(parts);
  Buffer values = Buffer::Allocate(rows * width);
  Buffer nulls = std::ranges::any_of(parts, &Vector::MayHaveNulls) ? Buffer::Allocate(rows) : Buffer();
  ParallelFor(threads, (parts.size() + kPartsPerTask - 1) / kPartsPerTask, [&](size_t task) {
    for (size_t index = task * kPartsPerTask; index < std::min(parts.size(), (task + 1) * kPartsPerTask); ++index) {
      context.ThrowIfCancelled();
      const Vector flat = std::exchange(parts[index], {}).Flatten();
      std::copy_n(flat.values<char>(), flat.size() * width, values.mutable_data() + (starts[index] * width));
      if (flat.nulls() != nullptr) {
        std::copy_n(flat.nulls(), flat.size(), nulls.mutable_data<uint8_t>() + starts[index]);
      } else if (nulls.exists()) {
        std::fill_n(nulls.mutable_data() + starts[index], flat.size(), 0);
      }
    }
  });
  if (type.physical() != PhysicalType::kString) return Vector::Flat(type, rows, std::move(values), std::move(nulls));
  return Vector::Strings(type, rows, std::move(values), std::move(nulls), std::move(heap));
}

}  // namespace firesteel::core
