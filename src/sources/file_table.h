#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/table.h"
#include "sources/file_listing.h"
#include "sources/file_morsels.h"

// What the formats that read files share: listing, partition columns, statistics and serialisation.
namespace firesteel::core {

/// What a format knows of a read. The files are those that were there when the table was opened.
struct FileRead {
  std::vector<ListedFile> files;
  std::vector<Option> options;
  Schema schema;                ///< Without partition columns.
  double bytes_per_record = 1;  ///< An estimate.
};

/// A source whose morsels are pieces of files.
class FileSource : public Source {
 public:
  virtual const FileMorsels& morsels() const = 0;

  /// Whether it will give only rows that pass `predicate`, tried after those added before. `columns` are its own.
  virtual bool AddFilter(const ExprPtr& /*predicate*/, std::span<const Attribute> /*columns*/) { return false; }

  /// Whether each batch will have one more, last, column: the BIGINT number of the row in its file. Asked before any
  /// filter is added.
  virtual bool AddRowIndex() { return false; }

  size_t MorselCount() const final { return morsels().size(); }
  uint32_t PartitionCount() const final { return morsels().PartitionCount(); }
  uint32_t PartitionOf(size_t morsel) const final { return morsels().PartitionOf(morsel); }
};

/// A constant of this type adds a format of files at start-up.
class FileFormat {
 public:
  /// Checks the options and the schema, or infers the schema if none is given.
  using Inspect = void (*)(FileRead& read, bool has_schema, QueryContext& context);
  /// `read` outlives the source.
  using Scan = std::unique_ptr<FileSource> (*)(const FileRead& read, std::span<const size_t> ordinals,
                                               QueryContext& context);
  FileFormat(std::string_view name, Inspect inspect, Scan scan);
};

/// Throws if two columns have one name.
void CheckDistinctNames(const Schema& schema, const Settings& settings);

[[noreturn]] void FailUnsupportedColumn(std::string_view format, const Field& column);
[[noreturn]] void FailNothingToInferFrom(std::string_view format);

}  // namespace firesteel::core
