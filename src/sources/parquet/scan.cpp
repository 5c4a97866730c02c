#include <parquet/file_reader.h>
#include <parquet/page_index.h>

#include <algorithm>

#include "sources/filtered_rows.h"
#include "sources/open_file_set.h"
#include "sources/parquet/format.h"
#include "sources/parquet/library.h"
#include "sources/parquet/statistics.h"

// As in Spark, files are cut by bytes before any footer is read. A row group belongs to the piece that holds its
// middle.
namespace firesteel::core::parquet_files {
namespace {

uint64_t MiddleOf(const pq::RowGroupMetaData& group) {
  if (group.num_columns() == 0) return 0;
  const std::unique_ptr<pq::ColumnChunkMetaData> first = group.ColumnChunk(0);
  return static_cast<uint64_t>(first->data_page_offset()) + (static_cast<uint64_t>(group.total_compressed_size()) / 2);
}

struct OpenFile : ParquetFile {
  OpenFile(const ListedFile& listed, const ReadOptions& options)
      : ParquetFile(OpenParquet(listed)),
        columns(DescribeColumns(*reader->metadata(), options)),
        calendars(CalendarsOf(*reader->metadata(), options)),
        page_index(reader->GetPageIndexReader()) {
    for (int group = 0; group < reader->metadata()->num_row_groups(); ++group) {
      // Whatever the footer says, each group must fall into some piece, and they must keep their order.
      const uint64_t least = middles.empty() ? 0 : middles.back();
      middles.push_back(std::clamp(MiddleOf(*reader->metadata()->RowGroup(group)), least, listed.size - 1));
    }
  }

  /// The number of the first row group whose middle is not before `offset`.
  int GroupAt(uint64_t offset) const {
    return static_cast<int>(std::ranges::lower_bound(middles, offset) - middles.begin());
  }

  FileColumn columns;
  Calendars calendars;
  std::shared_ptr<pq::PageIndexReader> page_index;
  std::vector<uint64_t> middles;
};

class Scan final : public FileSource {
 public:
  Scan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : files_(read.files),
        context_(context),
        options_(read.options, context.settings()),
        morsels_(read.files, StoredMorselBytes(context.settings()), context),
        open_files_(read.files.size(), morsels_) {
    for (const size_t ordinal : ordinals) fields_.push_back(read.schema[ordinal]);
  }

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

  bool AddFilter(const ExprPtr& predicate, std::span<const Attribute> columns) override {
    tests_.emplace_back(predicate, columns);
    return true;
  }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(Scan& scan) : scan_(scan), rows_(scan.tests_, scan.context_.settings()) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const FileMorsels::Morsel piece = scan_.morsels_[morsel];
      const ListedFile& listed = scan_.files_[piece.file];
      const std::shared_ptr<OpenFile> file =
          NamingFile(listed, [&] { return scan_.open_files_.StartMorselOf(piece.file, listed, scan_.options_); });
      for (int group = file->GroupAt(piece.begin); group < file->GroupAt(piece.end); ++group) {
        if (NamingFile(listed, [&] { return ReadGroup(listed, *file, group, emit); }) == Flow::kEnough) break;
      }
      scan_.context_.CompleteWork(piece.end - piece.begin);
    }

   private:
    Flow ReadGroup(const ListedFile& listed, const OpenFile& file, int number, const BatchCallback& emit) {
      const std::shared_ptr<pq::RowGroupReader> reader = file.reader->RowGroup(number);
      const RowGroup group{listed, file, *reader, scan_.options_, file.calendars, scan_.context_.settings()};
      const std::vector<RowRange> ranges = scan_.RowsThatMayMatch(file, group, number);
      if (ranges.empty()) return Flow::kMore;
      std::vector<ColumnReader> columns;
      for (const Field& field : scan_.fields_) {
        columns.emplace_back(group, group.FindField(file.columns, field.name), field.type);
      }
      uint64_t next = 0;
      for (const RowRange& range : ranges) {
        for (ColumnReader& column : columns) column.Skip(range.begin - next);
        for (next = range.begin; next < range.end;) {
          scan_.context_.ThrowIfCancelled();
          const size_t count = std::min<uint64_t>(kBatchRows, range.end - next);
          next += count;
          Batch batch = rows_.Read({.columns = columns.size(),
                                    .rows = count,
                                    .read = [&](size_t place) { return columns[place].Read(count); },
                                    .skip = [&](size_t place) { columns[place].Skip(count); }});
          if (batch.size() > 0 && emit(std::move(batch)) == Flow::kEnough) return Flow::kEnough;
        }
      }
      return Flow::kMore;
    }

    Scan& scan_;
    FilteredRows rows_;
  };

  std::vector<RowRange> RowsThatMayMatch(const OpenFile& file, const RowGroup& group, int number) const {
    const int64_t rows = group.reader.metadata()->num_rows();
    if (rows < 0) FailCorrupt("a row group has a negative number of rows");
    std::vector<RowRange> ruled_out;
    for (const ScanTest& test : tests_) {
      if (test.places.size() != 1 || !CanUseStatistics(*test.predicate)) continue;
      const Field& field = fields_[test.places.front()];
      const FileColumn* leaf = group.FindField(file.columns, field.name);
      if (leaf == nullptr || leaf->leaf < 0 || field.type.Is(TypeId::kNull)) continue;
      if (!RowGroupMayMatch(group, *leaf, field.type, *test.predicate)) return {};
      if (rows <= static_cast<int64_t>(kBatchRows) || file.page_index == nullptr) continue;
      if (const auto index = file.page_index->RowGroup(number)) {
        std::ranges::copy(PagesRuledOut(group, *index, *leaf, field.type, *test.predicate),
                          std::back_inserter(ruled_out));
      }
    }
    return Complement(std::move(ruled_out), rows);
  }

  std::span<const ListedFile> files_;
  QueryContext& context_;
  ReadOptions options_;
  FileMorsels morsels_;
  Schema fields_;
  std::vector<ScanTest> tests_;
  OpenFileSet<OpenFile> open_files_;
};

}  // namespace

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<Scan>(read, ordinals, context);
}

}  // namespace firesteel::core::parquet_files
