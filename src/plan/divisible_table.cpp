#include "plan/divisible_table.h"

#include <utility>

#include "plan/memory_table.h"

namespace firesteel::core {

std::vector<TablePtr> DivideTable(const Scan& scan, std::vector<ExprPtr>& conjuncts, QueryContext& context) {
  const auto* table = dynamic_cast<const DivisibleTable*>(scan.table.get());
  if (table != nullptr && table->IsShared()) return table->Divide(scan, conjuncts, context);
  const std::unique_ptr<Source> source = scan.table->Open(scan.ordinals, context);
  const std::unique_ptr<MorselReader> reader = source->NewReader();
  std::vector<TablePtr> parts;
  for (size_t morsel = 0; parts.size() < source->PartitionCount();) {
    std::vector<Batch> rows;
    for (; morsel < source->MorselCount() && source->PartitionOf(morsel) == parts.size(); ++morsel) {
      context.ThrowIfCancelled();
      reader->Read(morsel, [&](Batch batch) {
        rows.push_back(std::move(batch));
        return Flow::kMore;
      });
    }
    parts.push_back(MakeMemoryTable(SchemaOf(scan.columns), rows));
  }
  return parts;
}

}  // namespace firesteel::core
