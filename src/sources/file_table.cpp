#include "sources/file_table.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "base/file_uri.h"
#include "column/vector_builder.h"
#include "eval/evaluator.h"
#include "exec/shipped_files.h"
#include "formats/option_map.h"
#include "optimizer/expr_properties.h"
#include "plan/column_ranges.h"
#include "plan/divisible_table.h"
#include "plan/file_metadata.h"
#include "plan/filtered_scan.h"
#include "plan/format_names.h"
#include "plan/memory_table.h"
#include "plan/node_definition.h"
#include "plan/path_errors.h"
#include "plan/plan_identity.h"
#include "sources/file_defaults.h"
#include "sources/file_faults.h"
#include "sources/file_system.h"
#include "sources/partition_folders.h"
#include "sources/table_files.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicateColumn{"COLUMN_ALREADY_EXISTS", "42711", ErrorKind::kAnalysis};
constexpr ErrorClass kUnsupportedType{"UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kUnableToInfer{"UNABLE_TO_INFER_SCHEMA", "42KD9", ErrorKind::kAnalysis};

struct FormatFunctions {
  FileFormat::Inspect inspect;
  FileFormat::Scan scan;
};

std::map<std::string_view, FormatFunctions>& Formats() {
  static std::map<std::string_view, FormatFunctions> formats;
  return formats;
}

auto FindNamed(const Schema& schema, std::string_view name) {
  return std::ranges::find_if(schema, [&](const Field& field) { return EqualsIgnoreCase(field.name, name); });
}

std::vector<std::string> RootsOf(const ReadRequest& request, const Settings& settings) {
  std::vector<std::string> roots = request.paths;
  const std::optional<std::string> path = OptionMap(request.options).Find("path");
  if (path && !std::ranges::contains(roots, *path)) roots.push_back(*path);
  for (std::string& root : roots) {
    root = FullPath(root, settings);
    while (root.size() > 1 && root.ends_with('/')) root.pop_back();
  }
  return roots;
}

std::vector<ListedFile> ListFor(const Files& files, const ReadRequest& request, const QueryContext& context) {
  if (files.listed_partitions.has_value()) return ListPartitionFiles(request, *files.listed_partitions, context);
  try {
    return ListFiles(request, context);
  } catch (const QueryError& error) {
    if (error.error_class().name != kOnlySubfolders.name || context.settings().Get(kFileDefaults) != "spark") throw;
    return {};
  }
}

/// The files that are at the roots now, with the columns of `old`. A partition column that they lack is NULL.
Files WithCurrentFiles(const Files& old, const QueryContext& context) {
  ReadRequest request{.format = old.format, .paths = old.roots, .options = old.read.options};
  std::erase_if(request.options, [](const Option& option) { return EqualsIgnoreCase(option.key, "path"); });
  Files files = old;
  files.read.files = ListFor(old, request, context);
  const PartitionColumns found = FindPartitionColumns(files.read.files, old.partitions.columns, context.settings());
  files.partitions.values_by_file.assign(files.read.files.size(), {});
  for (const Field& column : old.partitions.columns) {
    const auto place = static_cast<size_t>(FindNamed(found.columns, column.name) - found.columns.begin());
    for (size_t file = 0; file < files.read.files.size(); ++file) {
      files.partitions.values_by_file[file].push_back(place < found.columns.size() ? found.values_by_file[file][place]
                                                                                   : Value::Null(column.type));
    }
  }
  return files;
}

/// Removes the conjuncts that read only `columns`, and gives their conjunction; nullptr if there are none.
ExprPtr TakeConjunctsOn(std::span<const Attribute> columns, std::vector<ExprPtr>& conjuncts) {
  const ColumnSet ids = IdsOf(columns);
  const auto taken = std::ranges::stable_partition(
      conjuncts, [&](const ExprPtr& conjunct) { return columns.empty() || !ReadsOnly(*conjunct, ids); });
  ExprPtr predicate = taken.empty() ? nullptr : MakeAnd(taken);
  conjuncts.erase(taken.begin(), taken.end());
  return predicate;
}

/// A row for each file, with some of its partition values.
Batch PartitionValues(const Files& files, std::span<const size_t> indices) {
  std::vector<Vector> columns;
  for (const size_t index : indices) {
    VectorBuilder values(files.partitions.columns[index].type, files.read.files.size());
    for (const std::vector<Value>& of_file : files.partitions.values_by_file) values.AppendValue(of_file[index]);
    columns.push_back(values.Finish());
  }
  return {std::move(columns), files.read.files.size()};
}

class FileTable final : public Table,
                        public ReadsFiles,
                        public FiltersRows,
                        public HasFileMetadata,
                        public HasColumnRanges,
                        public DivisibleTable {
 public:
  /// Partition columns come last, unless the files have a column of the same name: then they take its place.
  explicit FileTable(Files files) : files_(std::make_shared<Files>(std::move(files))), schema_(files_->read.schema) {
    for (size_t index = 0; index < schema_.size(); ++index) columns_.push_back({.index = index});
    for (size_t index = 0; index < files_->partitions.columns.size(); ++index) {
      const Field& field = files_->partitions.columns[index];
      const auto place = static_cast<size_t>(FindNamed(schema_, field.name) - schema_.cbegin());
      schema_.resize(std::max(schema_.size(), place + 1));
      columns_.resize(schema_.size());
      schema_[place] = field;
      columns_[place] = {.kind = ColumnSource::Kind::kPartition, .index = index};
    }
    if (!files_->has_metadata) return;
    schema_.push_back({"_metadata", MetadataType(*files_), false});
    columns_.push_back({.kind = ColumnSource::Kind::kMetadata});
  }

  const Schema& schema() const override { return schema_; }
  Payload Save() const override { return {KindOf<Files>(), Listed()}; }

  std::string Describe() const override {
    const std::shared_ptr<const Files> listed = Listed();
    const std::vector<ListedFile>& files = listed->read.files;
    const std::string first = listed->format + " " + (files.empty() ? "(no files)" : files.front().path);
    return files.size() > 1 ? Format("{} and {} more", first, files.size() - 1) : first;
  }

  TableSize Size() const override {
    const std::shared_ptr<const Files> listed = Listed();
    const uint64_t bytes = TotalBytes(listed->read.files);
    return {.rows = static_cast<double>(bytes) / listed->read.bytes_per_record, .bytes = bytes};
  }

  bool IsStoredByColumn() const override { return Listed()->format == "parquet"; }

  std::optional<Bounds> RangeOf(size_t ordinal, QueryContext& context) const override {
    if (!IsStoredByColumn() || !columns_[ordinal].is_in_files()) return std::nullopt;
    const OpenedFiles opened = OpenSource(FilesToScan(context), {&ordinal, 1}, context);
    return dynamic_cast<const NotesRanges&>(*opened.data).RangeOf(0);
  }

  std::vector<std::string> FileUris() const override {
    std::vector<std::string> uris;
    const std::shared_ptr<const Files> listed = Listed();
    for (const ListedFile& file : listed->read.files) uris.push_back(FileUri(file.path));
    return uris;
  }

  TablePtr WithFileMetadata(QueryContext& context) const override {
    Files files = *FilesToScan(context);
    files.has_metadata = true;
    return std::make_shared<FileTable>(std::move(files));
  }

  std::vector<std::string> Roots() const override { return Listed()->roots; }

  void ListAgain(const QueryContext& context) const override {
    const std::scoped_lock lock(mutex_);
    try {
      List(context);
    } catch (const QueryError&) {
      is_stale_ = true;
    }
  }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    return OpenSource(FilesToScan(context), ordinals, context).source;
  }

  std::unique_ptr<Source> OpenFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                       QueryContext& context) const override {
    std::vector<Attribute> data_columns;
    for (size_t place = 0; place < scan.columns.size(); ++place) {
      if (columns_[scan.ordinals[place]].is_in_files()) data_columns.push_back(scan.columns[place]);
    }
    OpenedFiles opened = OpenSource(FilesPassing(scan, conjuncts, context), scan.ordinals, context);
    const ColumnSet in_files = IdsOf(data_columns);
    const auto first_left = std::ranges::find_if_not(conjuncts, [&](const ExprPtr& conjunct) {
      return ReadsOnly(*conjunct, in_files) && opened.data->AddFilter(conjunct, data_columns);
    });
    conjuncts.erase(conjuncts.begin(), first_left);
    return std::move(opened.source);
  }

  /// What a program adds to its context, and the strings of an RDD that a reader is given, lie in a private folder.
  bool IsShared() const override {
    const std::optional<std::filesystem::path> folder = ContextFolder();
    const auto is_private = [&](const ListedFile& file) { return file.path.starts_with((*folder / "").native()); };
    return !folder.has_value() || std::ranges::none_of(Listed()->read.files, is_private);
  }

  std::vector<TablePtr> Divide(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                               QueryContext& context) const override {
    const std::shared_ptr<const Files> files = FilesPassing(scan, conjuncts, context);
    const OpenedFiles opened = OpenSource(files, scan.ordinals, context);
    std::vector<TablePtr> parts;
    for (Files& part : DivideFiles(*files, opened.data->morsels())) {
      parts.push_back(std::make_shared<FileTable>(std::move(part)));
    }
    return parts;
  }

 private:
  struct OpenedFiles {
    FileSource* data;  ///< Belongs to `source`.
    std::unique_ptr<Source> source;
  };

  /// Applies and removes the conjuncts on partition columns.
  std::shared_ptr<const Files> FilesPassing(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                            const QueryContext& context) const {
    std::vector<Attribute> partition_columns;
    std::vector<size_t> partition_indices;
    for (size_t place = 0; place < scan.columns.size(); ++place) {
      const ColumnSource source = columns_[scan.ordinals[place]];
      if (source.kind != ColumnSource::Kind::kPartition) continue;
      partition_columns.push_back(scan.columns[place]);
      partition_indices.push_back(source.index);
    }
    std::shared_ptr<const Files> files = FilesToScan(context);
    const ExprPtr predicate = TakeConjunctsOn(partition_columns, conjuncts);
    if (predicate == nullptr) return files;
    RowFilter filter(predicate, partition_columns, context.settings());
    const Selection kept = filter.Matches(PartitionValues(*files, partition_indices));
    return std::make_shared<Files>(OnlyFiles(*files, {kept.data(), kept.size()}));
  }

  OpenedFiles OpenSource(std::shared_ptr<const Files> files, std::span<const size_t> ordinals,
                         QueryContext& context) const {
    std::vector<size_t> data_ordinals;
    std::vector<ColumnSource> columns;
    for (const size_t ordinal : ordinals) {
      ColumnSource& column = columns.emplace_back(columns_[ordinal]);
      if (column.is_in_files()) data_ordinals.push_back(std::exchange(column.index, data_ordinals.size()));
    }
    std::unique_ptr<FileSource> data = Formats().at(files->format).scan(files->read, data_ordinals, context);
    FileSource* const its_data = data.get();
    return {its_data, MakeTableSource(std::move(files), std::move(data), std::move(columns), context.settings())};
  }

  std::shared_ptr<const Files> Listed() const {
    const std::scoped_lock lock(mutex_);
    return files_;
  }

  std::shared_ptr<const Files> FilesToScan(const QueryContext& context) const {
    const std::scoped_lock lock(mutex_);
    if (is_stale_) List(context);
    return files_;
  }

  /// Requires the lock.
  void List(const QueryContext& context) const {
    files_ = std::make_shared<Files>(WithCurrentFiles(*files_, context));
    is_stale_ = false;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Files> files_;  ///< Guarded by mutex_.
  mutable bool is_stale_ = false;               ///< Guarded by mutex_.
  Schema schema_;
  std::vector<ColumnSource> columns_;
};

/// Inspects only the files that are free of faults, if faults are to be ignored. The scan still gets them all.
void InspectSoundFiles(FileFormat::Inspect inspect, FileRead& read, bool has_schema, QueryContext& context) {
  const IgnoredFaults ignored(read.options, context.settings());
  const auto try_inspect = [&](std::vector<ListedFile> files) -> std::optional<FileRead> {
    FileRead attempt{.files = std::move(files), .options = read.options, .schema = read.schema};
    try {
      inspect(attempt, has_schema, context);
    } catch (const QueryError& error) {
      if (ignored.Covers(error)) return std::nullopt;
      throw;
    }
    return attempt;
  };
  std::optional<FileRead> inspected = try_inspect(read.files);
  if (!inspected) {
    inspected = read;
    std::erase_if(inspected->files, [&](const ListedFile& file) { return !try_inspect({file}); });
    inspect(*inspected, has_schema, context);
  }
  inspected->files = std::move(read.files);
  read = std::move(*inspected);
}

TablePtr OpenFiles(const ReadRequest& written, QueryContext& context) {
  ReadRequest request = written;
  Schema given = request.schema.value_or(Schema());
  CheckDistinctNames(given, context.settings());
  for (Field& field : given) {
    field.type = field.type.AsNullable();
    field.nullable = true;
  }
  Files files{.format = ShortFormatName(request.format), .listed_partitions = TakeListedPartitions(request.options)};
  files.read = {.files = ListFor(files, request, context), .options = request.options};
  // With no folders to name them, partition columns would count as the files' own.
  if (files.listed_partitions.has_value() && files.read.files.empty()) return MakeMemoryTable(std::move(given), {});
  files.roots = RootsOf(request, context.settings());
  files.partitions = FindPartitionColumns(files.read.files, given, context.settings());
  const Schema& partition_columns = files.partitions.columns;
  std::erase_if(
      given, [&](const Field& field) { return FindNamed(partition_columns, field.name) != partition_columns.end(); });
  files.read.schema = std::move(given);
  InspectSoundFiles(Formats().at(files.format).inspect, files.read, request.schema.has_value(), context);
  return std::make_shared<FileTable>(std::move(files));
}

const TableLoader kLoader(KindOf<Files>(), [](const Payload& saved) -> TablePtr {
  const Files& files = *saved.As<Files>();
  if (files.share) {
    for (const StoreSettings& store : files.share->stores) Locate(store.path, store.settings, Settings());
  }
  return std::make_shared<FileTable>(files);
});

}  // namespace

FileFormat::FileFormat(std::string_view name, Inspect inspect, Scan scan) {
  Formats().emplace(name, FormatFunctions{inspect, scan});
  const DataSourceFormat registration(name, OpenFiles);
}

void CheckDistinctNames(const Schema& schema, const Settings& settings) {
  const bool is_case_sensitive = settings.Get(kCaseSensitive);
  std::set<std::string> names;
  for (const Field& field : schema) {
    if (!names.insert(is_case_sensitive ? field.name : AsciiLower(field.name)).second) {
      Fail(kDuplicateColumn, "Two columns are named {}. Rename one of them.", QuoteName(field.name));
    }
  }
}

void FailUnsupportedColumn(std::string_view format, const Field& column) {
  Fail(kUnsupportedType, "The {} format cannot hold the column {} of type {}. Use a STRING column instead.", format,
       QuoteName(column.name), column.type.ToSql());
}

void FailNothingToInferFrom(std::string_view format) {
  Fail(kUnableToInfer, "There is no {} file to infer a schema from. Check the path, or give a schema.", format);
}

}  // namespace firesteel::core
