#include "plan/table_sample.h"

#include <algorithm>

namespace firesteel::core {
namespace {

/// Whether the morsel has rows.
bool AddRuns(MorselReader& reader, size_t morsel, size_t wanted, TableSample& sample) {
  const size_t rows_before = sample.rows;
  reader.Read(morsel, [&](const Batch& batch) {
    const size_t taken = std::min(batch.size(), wanted);
    if (taken > 0) sample.runs.push_back(batch.Slice(0, taken));
    sample.rows += taken;
    wanted -= taken;
    if (wanted > 0) return Flow::kMore;
    sample.is_whole = false;
    return Flow::kEnough;
  });
  return sample.rows > rows_before;
}

}  // namespace

TableSample SampleTable(const Table& table, std::span<const size_t> ordinals, SampleSize size, QueryContext& context) {
  constexpr size_t kMostEmptyMorsels = 256;
  TableSample sample;
  try {
    const std::unique_ptr<Source> source = table.Open(ordinals, context);
    const std::unique_ptr<MorselReader> reader = source->NewReader();
    const size_t morsels = source->MorselCount();
    const size_t shares = std::min(morsels, size.places);
    sample.is_whole = shares == morsels;
    for (size_t share = 0; share < shares; ++share) {
      const size_t first = share * morsels / shares;
      const size_t count = ((share + 1) * morsels / shares) - first;
      // From the middle of the share on. Of the morsels that a large row group spans, only one has its rows.
      for (size_t tried = 0; tried < std::min(count, kMostEmptyMorsels); ++tried) {
        const size_t wanted = (size.rows - sample.rows) / (shares - share);
        if (!AddRuns(*reader, first + (((count / 2) + tried) % count), wanted, sample)) continue;
        ++sample.places;
        break;
      }
    }
  } catch (const QueryError&) {
    sample.is_whole = false;
  }
  return sample;
}

}  // namespace firesteel::core
