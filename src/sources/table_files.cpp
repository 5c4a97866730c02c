#include "sources/table_files.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "functions/input_file.h"
#include "sources/file_faults.h"
#include "sources/stores/connections.h"

namespace firesteel::core {
namespace {

bool HasRowIndex(const Files& files) { return files.format == "parquet"; }

std::vector<size_t> MorselsOf(const TaskShare& share, const FileMorsels& morsels) {
  std::vector<size_t> numbers;
  size_t first_of_file = 0;
  for (size_t file = 0; file < share.pieces.size(); first_of_file += morsels.CountIn(file++)) {
    const auto [begin, end] = share.pieces[file];
    Check(end <= morsels.CountIn(file), "an executor cuts a file as the driver did");
    for (size_t piece = begin; piece < end; ++piece) numbers.push_back(first_of_file + piece);
  }
  return numbers;
}

/// The files of the morsels [begin, end), with a share that has only those.
Files ShareOf(const Files& all, const FileMorsels& morsels, size_t begin, size_t end) {
  std::vector<uint32_t> kept;
  TaskShare share;
  std::set<StoreId> stores{kLocalStore};
  while (begin < end) {
    const FileMorsels::Morsel first = morsels[begin];
    const size_t count = std::min(end - begin, morsels.CountIn(first.file) - first.piece);
    kept.push_back(static_cast<uint32_t>(first.file));
    share.pieces.push_back({first.piece, first.piece + count});
    const ListedFile& file = all.read.files[first.file];
    if (stores.insert(file.store).second) share.stores.push_back({file.path, SettingsOfStore(file.store)});
    begin += count;
  }
  Files files = OnlyFiles(all, kept);
  files.share = std::move(share);
  return files;
}

class TableSource final : public Source {
 public:
  TableSource(std::shared_ptr<const Files> files, std::unique_ptr<FileSource> data, std::vector<ColumnSource> columns,
              const Settings& settings)
      : files_(std::move(files)),
        data_(std::move(data)),
        columns_(std::move(columns)),
        ignored_(files_->read.options, settings) {
    if (files_->share) {
      shared_morsels_ = MorselsOf(*files_->share, data_->morsels());
      if (auto* format = dynamic_cast<ReadsShares*>(data_.get())) format->ReadOnly(files_->share->pieces);
    }
    if (!std::ranges::contains(columns_, ColumnSource::Kind::kMetadata, &ColumnSource::kind)) return;
    metadata_type_ = MetadataType(*files_);
    has_row_index_ = HasRowIndex(*files_);
    Check(!has_row_index_ || data_->AddRowIndex(), "a Parquet scan numbers its rows");
  }

  size_t MorselCount() const override { return files_->share ? shared_morsels_.size() : data_->MorselCount(); }
  uint32_t PartitionCount() const override { return files_->share ? 1 : data_->PartitionCount(); }
  uint32_t PartitionOf(size_t morsel) const override { return files_->share ? 0 : data_->PartitionOf(morsel); }

  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const TableSource& source) : source_(source), data_(source.data_->NewReader()) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      bool is_emitting = false;  // An error from further on is not this file's.
      try {
        ReadWithPartitions(source_.files_->share ? source_.shared_morsels_[morsel] : morsel, [&](const Batch& batch) {
          is_emitting = true;
          const Flow flow = emit(batch);
          is_emitting = false;
          return flow;
        });
      } catch (const QueryError& error) {
        if (is_emitting || !source_.ignored_.Covers(error)) throw;
        data_ = source_.data_->NewReader();
      }
    }

   private:
    void ReadWithPartitions(size_t morsel, const BatchCallback& emit) {
      const FileMorsels::Morsel block = source_.BlockOf(morsel);
      const ListedFile& file = source_.files_->read.files[block.file];
      const ScopedInputBlock input({.path = file.path,
                                    .start = static_cast<int64_t>(block.begin),
                                    .length = static_cast<int64_t>(block.end - block.begin),
                                    .file_size = static_cast<int64_t>(file.size),
                                    .modified_micros = ModifiedMicros(file)});
      if (std::ranges::all_of(source_.columns_, &ColumnSource::is_in_files)) return data_->Read(morsel, emit);
      const std::vector<Value>& values = source_.files_->partitions.values_by_file[block.file];
      data_->Read(morsel, [&](const Batch& batch) {
        std::vector<Vector> columns;
        for (const auto [kind, index] : source_.columns_) {
          columns.push_back(kind == ColumnSource::Kind::kFile        ? batch.column(index)
                            : kind == ColumnSource::Kind::kPartition ? Vector::Constant(values[index], batch.size())
                                                                     : source_.MetadataOf(batch));
        }
        return emit(Batch(std::move(columns), batch.size()));
      });
    }

    const TableSource& source_;
    std::unique_ptr<MorselReader> data_;
  };

  FileMorsels::Morsel BlockOf(size_t morsel) const {
    const FileMorsels& morsels = data_->morsels();
    if (!files_->share) return morsels.BlockOf(morsel);
    FileMorsels::Morsel block = morsels[morsel];
    const PieceRange pieces = files_->share->pieces[block.file];
    block.begin = morsels[morsel - block.piece + pieces.begin].begin;
    block.end = morsels[morsel - block.piece + pieces.end - 1].end;
    return block;
  }

  Vector MetadataOf(const Batch& batch) const {
    std::vector<Vector> fields;
    for (const Value& value : DescribeInputBlock()) fields.push_back(Vector::Constant(value, batch.size()));
    if (has_row_index_) fields.push_back(batch.columns().back());
    return Vector::Struct(metadata_type_, batch.size(), {}, std::move(fields));
  }

  std::shared_ptr<const Files> files_;
  std::unique_ptr<FileSource> data_;
  std::vector<ColumnSource> columns_;
  IgnoredFaults ignored_;
  std::vector<size_t> shared_morsels_;
  DataType metadata_type_;
  bool has_row_index_ = false;
};

}  // namespace

DataType MetadataType(const Files& files) {
  const DataType of_block = InputBlockType();
  Schema fields(of_block.fields().begin(), of_block.fields().end());
  if (HasRowIndex(files)) fields.push_back({"row_index", TypeId::kLong, false});
  return DataType::Struct(std::move(fields));
}

Files OnlyFiles(const Files& all, std::span<const uint32_t> kept) {
  Files files{
      .format = all.format,
      .read = {.options = all.read.options, .schema = all.read.schema, .bytes_per_record = all.read.bytes_per_record},
      .partitions = {.columns = all.partitions.columns},
      .has_metadata = all.has_metadata};
  if (all.share) files.share = {.stores = all.share->stores};
  for (const uint32_t file : kept) {
    files.read.files.push_back(all.read.files[file]);
    files.partitions.values_by_file.push_back(all.partitions.values_by_file[file]);
    if (all.share) files.share->pieces.push_back(all.share->pieces[file]);
  }
  return files;
}

std::vector<Files> DivideFiles(const Files& all, const FileMorsels& morsels) {
  std::vector<Files> parts;
  size_t begin = 0;
  for (uint32_t partition = 0; partition < morsels.PartitionCount(); ++partition) {
    const auto rest = std::views::iota(begin, morsels.size());
    const auto is_in_it = [&](size_t morsel) { return morsels.PartitionOf(morsel) == partition; };
    const size_t end = begin + static_cast<size_t>(std::ranges::partition_point(rest, is_in_it) - rest.begin());
    parts.push_back(ShareOf(all, morsels, begin, end));
    begin = end;
  }
  return parts;
}

std::unique_ptr<Source> MakeTableSource(std::shared_ptr<const Files> files, std::unique_ptr<FileSource> data,
                                        std::vector<ColumnSource> columns, const Settings& settings) {
  return std::make_unique<TableSource>(std::move(files), std::move(data), std::move(columns), settings);
}

}  // namespace firesteel::core
