#include "sources/parquet/ranges.h"

#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <algorithm>

#include "sources/column_matching.h"
#include "sources/parquet/file_schema.h"
#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr size_t kMostFiles = 8;
constexpr int64_t kMostGroupsOfFile = 8;

template <typename Statistics>
void Widen(const pq::Statistics& statistics, std::optional<Bounds>& range) {
  const auto& typed = static_cast<const Statistics&>(statistics);
  const Bounds known = range.value_or(Bounds{typed.min(), typed.max()});
  range = {std::min<int64_t>(known.min, typed.min()), std::max<int64_t>(known.max, typed.max())};
}

/// The first and the last group are among those asked, since the file may be sorted.
void WidenByGroups(const pq::FileMetaData& footer, int leaf, std::optional<Bounds>& range) {
  const int64_t groups = footer.num_row_groups();
  const int64_t picked = std::min(groups, kMostGroupsOfFile);
  for (int64_t pick = 0; pick < picked; ++pick) {
    const auto group = static_cast<int>(pick * (groups - 1) / std::max<int64_t>(1, picked - 1));
    const std::shared_ptr<pq::Statistics> statistics = footer.RowGroup(group)->ColumnChunk(leaf)->statistics();
    if (statistics == nullptr || !statistics->HasMinMax()) continue;
    if (statistics->physical_type() == pq::Type::INT32) Widen<pq::Int32Statistics>(*statistics, range);
    if (statistics->physical_type() == pq::Type::INT64) Widen<pq::Int64Statistics>(*statistics, range);
  }
}

}  // namespace

std::optional<Bounds> NotedRange(std::span<const ListedFile> files, const std::string& column,
                                 const ReadOptions& options) {
  if (files.size() > kMostFiles) return std::nullopt;
  std::optional<Bounds> range;
  for (const ListedFile& file : files) {
    NamingFile(file, [&] {
      const std::shared_ptr<pq::FileMetaData> footer = OpenParquet(file).reader->metadata();
      const FileColumn columns = DescribeColumns(*footer, options);
      const std::optional<size_t> place = FindStoredField(columns.type.fields(), column, options.is_case_sensitive);
      if (place.has_value() && columns.children[*place].leaf >= 0) {
        WidenByGroups(*footer, columns.children[*place].leaf, range);
      }
    });
  }
  return range;
}

}  // namespace firesteel::core::parquet_files
