#pragma once

#include <span>
#include <vector>

#include "plan/table.h"

namespace firesteel::core {

/// Set only while a sample is read. Its rows serve for estimates, so a source may give wrong ones, or none, where the
/// right ones would be costly.
inline const Setting<bool> kReadsSample{"spark.firesteel.internal.readsSample", "false"};

/// Runs of neighbouring rows, from places spread over a table.
struct TableSample {
  std::vector<Batch> runs;
  size_t rows = 0;
  size_t places = 0;
  bool is_whole = true;
};

struct SampleSize {
  size_t rows = 0;
  size_t places = 0;
};

/// Reads the columns at `ordinals`. What cannot be read is left out, for the scan to report. `context` has
/// kReadsSample.
TableSample SampleTable(const Table& table, std::span<const size_t> ordinals, SampleSize size, QueryContext& context);

}  // namespace firesteel::core
