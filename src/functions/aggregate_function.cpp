#include "functions/aggregate_function.h"

#include <vector>

#include "column/vector_builder.h"

namespace firesteel::core {

Vector Accumulator::UpdateRunning(std::span<const uint32_t> groups, std::span<const Vector> arguments,
                                  std::span<const uint32_t> stops) {
  VectorBuilder results(Results(0, 0).type(), stops.size());
  std::vector<Vector> slices(arguments.size());
  size_t begin = 0;
  for (const uint32_t stop : stops) {
    const size_t count = stop + 1 - begin;
    for (size_t index = 0; index < arguments.size(); ++index) slices[index] = arguments[index].Slice(begin, count);
    Update(groups.subspan(begin, count), slices);
    results.AppendRow(Results(groups[stop], 1), 0);
    begin += count;
  }
  return results.Finish();
}

}  // namespace firesteel::core
