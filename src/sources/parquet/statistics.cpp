#include "sources/parquet/statistics.h"

#include <parquet/file_reader.h>
#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <cstring>

#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

/// A bound is stored as in a plain page, except that a string has no length before it. Nothing if it cannot be read.
Vector DecodeBound(const ValueDecoder& decoder, const pq::ColumnDescriptor& descriptor, const std::string& bound) {
  const auto size = static_cast<uint32_t>(bound.size());
  const size_t prefix = descriptor.physical_type() == pq::Type::BYTE_ARRAY ? sizeof(size) : 0;
  Buffer bytes = Buffer::Allocate(prefix + size);
  std::memcpy(bytes.mutable_data(), &size, prefix);
  std::ranges::copy(bound, bytes.mutable_data() + prefix);
  try {
    return decoder.Decode(pq::Encoding::PLAIN, bytes, 1);
  } catch (const std::exception&) {
    return {};  // Writers may cut a bound short.
  }
}

class ZoneReader {
 public:
  ZoneReader(const RowGroup& group, const FileColumn& leaf, const DataType& wanted)
      : descriptor_(*group.reader.metadata()->schema()->Column(leaf.leaf)), decoder_(group.NewDecoder(leaf, wanted)) {}

  void SetBounds(const std::string& least, const std::string& greatest, Zone& zone) const {
    if (!decoder_.KeepsOrder()) return;
    const std::array bounds{DecodeBound(decoder_, descriptor_, least), DecodeBound(decoder_, descriptor_, greatest)};
    if (!std::ranges::all_of(bounds, &Vector::exists)) return;
    zone.least = bounds[0];
    zone.greatest = bounds[1];
  }

 private:
  const pq::ColumnDescriptor& descriptor_;
  ValueDecoder decoder_;
};

}  // namespace

bool RowGroupMayMatch(const RowGroup& group, const FileColumn& leaf, const DataType& wanted, const Expr& predicate) {
  const std::unique_ptr<pq::ColumnChunkMetaData> chunk = group.reader.metadata()->ColumnChunk(leaf.leaf);
  // The library withholds the statistics of writers that are known to have got them wrong.
  const std::shared_ptr<pq::EncodedStatistics> noted = chunk->encoded_statistics();
  if (noted == nullptr) return true;
  Zone zone;
  if (noted->has_null_count) {
    zone.may_have_nulls = noted->null_count > 0;
    zone.may_have_values = noted->null_count != chunk->num_values();
  }
  if (noted->has_min && noted->has_max) ZoneReader(group, leaf, wanted).SetBounds(noted->min(), noted->max(), zone);
  return MayMatch(zone, predicate);
}

std::vector<RowRange> PagesRuledOut(const RowGroup& group, pq::RowGroupPageIndexReader& index, const FileColumn& leaf,
                                    const DataType& wanted, const Expr& predicate) {
  // Some writers call a page of NaNs a page of NULLs.
  if (leaf.type.IsFloating()) return {};
  const std::shared_ptr<pq::ColumnIndex> bounds = index.GetColumnIndex(leaf.leaf);
  const std::shared_ptr<pq::OffsetIndex> places = bounds != nullptr ? index.GetOffsetIndex(leaf.leaf) : nullptr;
  if (places == nullptr) return {};
  const std::vector<pq::PageLocation>& pages = places->page_locations();
  if (pages.size() != bounds->null_pages().size()) FailCorrupt("its page indexes disagree");
  const ZoneReader zones(group, leaf, wanted);
  std::vector<RowRange> ruled_out;
  for (size_t page = 0; page < pages.size(); ++page) {
    Zone zone{.may_have_nulls = !bounds->has_null_counts() || bounds->null_counts()[page] != 0,
              .may_have_values = !bounds->null_pages()[page]};
    if (zone.may_have_values)
      zones.SetBounds(bounds->encoded_min_values()[page], bounds->encoded_max_values()[page], zone);
    if (MayMatch(zone, predicate)) continue;
    const int64_t end = page + 1 < pages.size() ? pages[page + 1].first_row_index : group.reader.metadata()->num_rows();
    ruled_out.emplace_back(pages[page].first_row_index, end);
  }
  return ruled_out;
}

}  // namespace firesteel::core::parquet_files
