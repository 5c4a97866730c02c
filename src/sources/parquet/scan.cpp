#include <parquet/file_reader.h>
#include <parquet/page_index.h>

#include <algorithm>
#include <numeric>

#include "plan/column_ranges.h"
#include "sources/grouped_scan.h"
#include "sources/parquet/format.h"
#include "sources/parquet/library.h"
#include "sources/parquet/ranges.h"
#include "sources/parquet/statistics.h"

namespace firesteel::core::parquet_files {
namespace {

struct WantedColumns {
  const Settings& settings;
  ReadOptions options;
  Schema fields;
  bool has_row_index = false;  ///< After the fields.
};

Vector RowNumbers(uint64_t first, size_t count) {
  Buffer numbers = Buffer::Allocate<uint64_t>(count);
  std::iota(numbers.mutable_data<uint64_t>(), numbers.mutable_data<uint64_t>() + count, first);
  return Vector::Flat(TypeId::kLong, count, std::move(numbers));
}

class OpenFile final : public GroupedFile {
 public:
  OpenFile(const ListedFile& listed, const WantedColumns& wanted)
      : listed_(listed),
        wanted_(wanted),
        file_(OpenParquet(listed)),
        columns_(DescribeColumns(*file_.reader->metadata(), wanted.options)),
        calendars_(CalendarsOf(*file_.reader->metadata(), wanted.options)),
        page_index_(file_.reader->GetPageIndexReader()) {
    for (int number = 0; number < file_.reader->metadata()->num_row_groups(); ++number) {
      const std::unique_ptr<pq::RowGroupMetaData> group = file_.reader->metadata()->RowGroup(number);
      if (group->num_rows() < 0) FailCorrupt("a row group has a negative number of rows");
      AddGroup(listed, group->num_columns() > 0 ? group->ColumnChunk(0)->data_page_offset() : 0,
               group->total_compressed_size());
      first_rows_.push_back(first_rows_.back() + group->num_rows());
    }
  }

  Flow ReadGroup(size_t number, std::span<const ScanTest> tests, const RowsCallback& take) override {
    return NamingFile(listed_, [&] {
      const std::shared_ptr<pq::RowGroupReader> reader = file_.reader->RowGroup(static_cast<int>(number));
      std::vector<ByteRange> bytes_to_read;
      const RowGroup group{listed_, file_, *reader, wanted_.options, calendars_, wanted_.settings, bytes_to_read};
      const std::vector<RowRange> ranges = RowsThatMayMatch(group, static_cast<int>(number), tests);
      // What a batch costs beside its rows is much the same however few of them pass.
      const size_t batch_rows = tests.empty() ? kBatchRows : 4 * kBatchRows;
      return ranges.empty() ? Flow::kMore : ReadRanges(group, first_rows_[number], ranges, batch_rows, take);
    });
  }

 private:
  Flow ReadRanges(const RowGroup& group, uint64_t first_row, std::span<const RowRange> ranges, size_t batch_rows,
                  const RowsCallback& take) const {
    std::vector<ColumnReader> columns;
    for (const Field& field : wanted_.fields)
      columns.emplace_back(group, group.FindField(columns_, field.name), field.type);
    const std::shared_ptr<const void> fetched = file_.input->Prefetch(group.bytes_to_read);
    uint64_t next = 0;
    StoredRows stored{.columns = columns.size() + (wanted_.has_row_index ? 1 : 0)};
    stored.read = [&](size_t place, const Selection* wanted) {
      if (place == columns.size()) return OnlyWanted(RowNumbers(first_row + next, stored.rows), wanted);
      return wanted != nullptr ? columns[place].ReadSome(stored.rows, *wanted) : columns[place].Read(stored.rows);
    };
    stored.skip = [&](size_t place) {
      if (place < columns.size()) columns[place].Skip(stored.rows);
    };
    for (const RowRange& range : ranges) {
      for (ColumnReader& column : columns) column.Skip(range.begin - next);
      for (next = range.begin; next < range.end; next += stored.rows) {
        stored.rows = std::min<uint64_t>(batch_rows, range.end - next);
        stored.rows_to_come = ranges.back().end - next;
        if (take(stored) == Flow::kEnough) return Flow::kEnough;
      }
    }
    return Flow::kMore;
  }

  std::vector<RowRange> RowsThatMayMatch(const RowGroup& group, int number, std::span<const ScanTest> tests) const {
    const auto rows = static_cast<uint64_t>(group.reader.metadata()->num_rows());
    std::vector<RowRange> ruled_out;
    for (const ScanTest& test : tests) {
      if (test.places.size() != 1 || test.places.front() == wanted_.fields.size()) continue;
      const Field& field = wanted_.fields[test.places.front()];
      const FileColumn* leaf = CanUseStatistics(*test.predicate) ? group.FindField(columns_, field.name) : nullptr;
      if (leaf == nullptr || leaf->leaf < 0 || field.type.Is(TypeId::kNull)) continue;
      if (!RowGroupMayMatch(group, *leaf, field.type, *test.predicate)) return {};
      if (rows <= kBatchRows || page_index_ == nullptr) continue;
      if (const auto index = page_index_->RowGroup(number)) {
        std::ranges::copy(PagesRuledOut(group, *index, *leaf, field.type, *test.predicate),
                          std::back_inserter(ruled_out));
      }
    }
    return Complement(std::move(ruled_out), rows);
  }

  const ListedFile& listed_;
  const WantedColumns& wanted_;
  ParquetFile file_;
  FileColumn columns_;
  Calendars calendars_;
  std::shared_ptr<pq::PageIndexReader> page_index_;
  std::vector<uint64_t> first_rows_{0};
};

class Scan final : public GroupedScan, public NotesRanges {
 public:
  Scan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : GroupedScan("Parquet", read, context),
        files_(read.files),
        wanted_{.settings = context.settings(), .options = ReadOptions(read.options, context.settings())} {
    for (const size_t ordinal : ordinals) wanted_.fields.push_back(read.schema[ordinal]);
  }

  bool AddRowIndex() override {
    wanted_.has_row_index = true;
    return true;
  }

  std::optional<Bounds> RangeOf(size_t place) const override {
    return NotedRange(files_, wanted_.fields[place].name, wanted_.options);
  }

 private:
  std::unique_ptr<GroupedFile> Open(const ListedFile& file) const override {
    return std::make_unique<OpenFile>(file, wanted_);
  }

  std::span<const ListedFile> files_;
  WantedColumns wanted_;
};

}  // namespace

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<Scan>(read, ordinals, context);
}

}  // namespace firesteel::core::parquet_files
