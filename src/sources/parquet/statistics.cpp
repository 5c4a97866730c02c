#include "sources/parquet/statistics.h"

#include <parquet/file_reader.h>
#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <cstring>

#include "column/compare.h"
#include "optimizer/expr_properties.h"
#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

/// What is known of the values of a row group or a page.
struct Zone {
  bool may_have_nulls = true;
  bool may_have_values = true;
  Vector least;  ///< One row; both exist, or neither.
  Vector greatest;
};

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

/// A column compared with literals.
bool ComparesColumn(const Expr& test) {
  if (!IsComparison(test) && !test.Is<InList>()) return false;
  const auto is_column = [](const ExprPtr& operand) { return operand->Is<ColumnRef>(); };
  const auto is_value = [](const ExprPtr& operand) { return operand->Is<Literal>() && !IsNullLiteral(*operand); };
  if (test.Is<InList>() && !is_column(test.child())) return false;
  const auto values = static_cast<size_t>(std::ranges::count_if(test.children(), is_value));
  return std::ranges::any_of(test.children(), is_column) && values + 1 == test.children().size();
}

bool TestsForNull(const Expr& test) {
  return (IsCallTo(test, "isnull") || IsCallTo(test, "isnotnull")) && test.child()->Is<ColumnRef>();
}

/// Whether some value of the zone may stand in the relation to the literal: "<", "<=", "=", "<=>", ">=" or ">".
bool MayCompare(const Zone& zone, std::string_view relation, const Expr& literal, bool is_literal_first) {
  const Vector value = Vector::Constant(literal.As<Literal>()->value, 1);
  const int least = CompareRows(zone.least, 0, value, 0);
  const int greatest = CompareRows(zone.greatest, 0, value, 0);
  if (relation == "=" || relation == "<=>") return least <= 0 && greatest >= 0;
  const bool wants_less = relation.starts_with('<') != is_literal_first;
  const int margin = wants_less ? -least : greatest;
  return relation.ends_with('=') ? margin >= 0 : margin > 0;
}

bool MayMatch(const Zone& zone, const Expr& test) {
  const auto may_match = [&](const ExprPtr& operand) { return MayMatch(zone, *operand); };
  if (test.Is<And>()) return std::ranges::all_of(test.children(), may_match);
  if (test.Is<Or>()) return std::ranges::any_of(test.children(), may_match);
  if (TestsForNull(test)) return IsCallTo(test, "isnull") ? zone.may_have_nulls : zone.may_have_values;
  if (!ComparesColumn(test)) return true;
  if (!zone.may_have_values || !zone.least.exists()) return zone.may_have_values;
  const std::string_view relation = test.Is<InList>() ? std::string_view("=") : test.As<Call>()->function;
  return std::ranges::any_of(test.children(), [&](const ExprPtr& operand) {
    return operand->Is<Literal>() && MayCompare(zone, relation, *operand, operand == test.child());
  });
}

}  // namespace

bool CanUseStatistics(const Expr& predicate) {
  const auto can_use = [](const ExprPtr& operand) { return CanUseStatistics(*operand); };
  if (predicate.Is<And>()) return std::ranges::any_of(predicate.children(), can_use);
  if (predicate.Is<Or>()) return std::ranges::all_of(predicate.children(), can_use);
  return TestsForNull(predicate) || ComparesColumn(predicate);
}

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
