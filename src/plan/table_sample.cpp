#include "plan/table_sample.h"

#include <algorithm>

namespace firesteel::core {
namespace {

constexpr size_t kSampledRows = 8192;
constexpr size_t kSampledMorsels = 16;

void AddRuns(MorselReader& reader, size_t morsel, size_t wanted, TableSample& sample) {
  reader.Read(morsel, [&](const Batch& batch) {
    const size_t taken = std::min(batch.size(), wanted);
    if (taken > 0) sample.runs.push_back(batch.Slice(0, taken));
    sample.rows += taken;
    wanted -= taken;
    if (wanted > 0) return Flow::kMore;
    sample.is_whole = false;
    return Flow::kEnough;
  });
}

}  // namespace

TableSample SampleTable(const Table& table, std::span<const size_t> ordinals, const Settings& settings) {
  Settings sampling = settings;
  sampling.Set(kReadsSample.key(), "true");
  QueryContext context(std::move(sampling));  // Its own, since a sample is no part of the query's progress.
  TableSample sample;
  try {
    const std::unique_ptr<Source> source = table.Open(ordinals, context);
    const std::unique_ptr<MorselReader> reader = source->NewReader();
    const size_t morsels = source->MorselCount();
    const size_t picked = std::min(morsels, kSampledMorsels);
    sample.is_whole = picked == morsels;
    for (size_t pick = 0; pick < picked; ++pick) {
      const size_t middle_of_share = ((2 * pick) + 1) * morsels / (2 * picked);
      AddRuns(*reader, middle_of_share, kSampledRows / picked, sample);
    }
  } catch (const QueryError&) {
    sample.is_whole = false;
  }
  return sample;
}

}  // namespace firesteel::core
