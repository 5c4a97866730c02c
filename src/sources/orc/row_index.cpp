#include "sources/orc/row_index.h"

#include <set>

#include "sources/module_support.h"

namespace firesteel::core::orc_files {
namespace {

[[noreturn]] void FailDamaged() { FailCorrupt("the index of a stripe is damaged"); }

std::set<uint32_t> IndexedColumns(const orc::StripeInformation& stripe, uint32_t column_count) {
  std::set<uint32_t> columns;
  for (uint64_t number = 0; number < stripe.getNumberOfStreams(); ++number) {
    const std::unique_ptr<orc::StreamInformation> stream = stripe.getStreamInformation(number);
    if (stream->getKind() != orc::StreamKind_ROW_INDEX) continue;
    const uint64_t column = stream->getColumnId();
    if (column >= column_count || !columns.insert(static_cast<uint32_t>(column)).second) FailDamaged();
  }
  return columns;
}

}  // namespace

std::unique_ptr<orc::StripeStatistics> ReadRowIndex(const orc::Reader& reader, size_t stripe) {
  const std::unique_ptr<orc::StripeInformation> layout = reader.getStripe(stripe);
  const uint32_t column_count = reader.getStripeStatistics(stripe, /*includeRowIndex=*/false)->getNumberOfColumns();
  const std::set<uint32_t> columns = IndexedColumns(*layout, column_count);
  std::unique_ptr<orc::StripeStatistics> statistics = reader.getStripeStatistics(stripe, /*includeRowIndex=*/true);
  const uint64_t stride = reader.getRowIndexStride();
  for (const uint32_t column : columns) {
    if (stride > 0 && statistics->getNumberOfRowIndexStats(column) * stride < layout->getNumberOfRows()) FailDamaged();
  }
  return statistics;
}

}  // namespace firesteel::core::orc_files
