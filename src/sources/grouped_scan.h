#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sources/file_table.h"
#include "sources/filtered_rows.h"
#include "sources/open_file_set.h"

// What the scans of Parquet and ORC share. As in Spark, files are cut by bytes before any footer is read, and a row
// group or stripe belongs to the piece that holds its middle.
namespace firesteel::core {

/// An open file whose rows are stored in groups. Several threads may read different groups at once.
class GroupedFile {
 public:
  using RowsCallback = std::function<Flow(const StoredRows&)>;

  virtual ~GroupedFile() = default;

  /// Offers the group's rows a batch at a time. It may leave out rows that cannot pass all of `tests`.
  virtual Flow ReadGroup(size_t number, std::span<const ScanTest> tests, const RowsCallback& take) = 0;

  /// The number of the first group whose middle is not before `offset`.
  size_t GroupAt(uint64_t offset) const;

 protected:
  void AddGroup(const ListedFile& file, uint64_t offset, uint64_t bytes);

 private:
  std::vector<uint64_t> middles_;
};

class GroupedScan : public FileSource {
 public:
  const FileMorsels& morsels() const final { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() final;
  bool AddFilter(const ExprPtr& predicate, std::span<const Attribute> columns) final;

 protected:
  /// `format` is for messages, and must outlive it.
  GroupedScan(std::string_view format, const FileRead& read, QueryContext& context);

 private:
  class Reader;

  /// It and the file's methods run within NamingFile.
  virtual std::unique_ptr<GroupedFile> Open(const ListedFile& file) const = 0;

  std::string_view format_;
  std::span<const ListedFile> files_;
  QueryContext& context_;
  FileMorsels morsels_;
  OpenFileSet<GroupedFile> open_files_;
  std::vector<ScanTest> tests_;
};

}  // namespace firesteel::core
