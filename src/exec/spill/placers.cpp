#include "exec/spill/placers.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "column/collation.h"
#include "column/key_encoder.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

/// Keeps the partition of a key unrelated to its place in a hash table.
constexpr uint64_t kHashSeed = 0x243F6A8885A308D3;

void MixColumnInto(std::span<uint64_t> hashes, const Vector& column) {
  if (column.type().physical() == PhysicalType::kString && ComparesBySlots(column.type())) {
    const VectorReader<StringRef> texts(column);
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = CombineHashes(hashes[row], texts.IsNull(row) ? kHashSeed : HashBytes(texts[row].view()));
    }
    return;
  }
  if (column.type().physical() > PhysicalType::kInt64) {
    const EncodedKeys encoded({&column, 1}, hashes.size());
    for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = CombineHashes(hashes[row], HashBytes(encoded[row]));
    return;
  }
  VisitScalarType(column.type().physical(), [&]<typename T> {
    if constexpr (std::is_integral_v<T>) {
      const VectorReader<T> values(column);
      for (size_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = CombineHashes(hashes[row], values.IsNull(row) ? kHashSeed : static_cast<uint64_t>(values[row]));
      }
    }
  });
}

}  // namespace

Placer PlaceByHash(std::vector<size_t> keys, uint32_t count) {
  return {count, [keys = std::move(keys), count](size_t /*index*/, const Batch& block, uint32_t* partitions) {
            ForEachSlice(block, [&](const Batch& slice, size_t first) {
              BudgetVector<uint64_t> hashes(slice.size(), kHashSeed);
              for (const size_t key : keys) MixColumnInto(hashes, slice.column(key));
              std::ranges::transform(hashes, partitions + first, [count](uint64_t hash) {
                return static_cast<uint32_t>(((hash >> 32U) * count) >> 32U);
              });
            });
          }};
}

}  // namespace firesteel::core
