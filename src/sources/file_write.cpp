#include "sources/file_write.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <unordered_map>

#include "formats/option_map.h"
#include "functions/cast.h"
#include "plan/shared_settings.h"
#include "sources/attempt_files.h"
#include "sources/file_table.h"
#include "sources/folder_commit.h"
#include "sources/part_file.h"
#include "sources/partition_folders.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoPath{"_LEGACY_ERROR_TEMP_2047", "42000", ErrorKind::kIllegalArgument};
constexpr ErrorClass kNoSuchColumn{"_LEGACY_ERROR_TEMP_1155", "42703", ErrorKind::kAnalysis};
constexpr ErrorClass kOnlyPartitionColumns{"ALL_PARTITION_COLUMNS_NOT_ALLOWED", "KD005", ErrorKind::kAnalysis};
constexpr ErrorClass kBadPartitionType{"INVALID_PARTITION_COLUMN_DATA_TYPE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kNoColumns{"EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "0A000", ErrorKind::kAnalysis};

const Setting<int64_t> kMaxRecordsPerFile{"spark.sql.files.maxRecordsPerFile", "0"};

/// Which columns name folders, and which go into files.
struct ColumnRoles {
  std::vector<size_t> folder_ordinals;
  Schema folder_columns;
  std::vector<size_t> data_ordinals;
  Schema data_columns;
};

ColumnRoles AssignRoles(const Schema& schema, const WriteRequest& request, const Settings& settings) {
  if (schema.empty()) Fail(kNoColumns, "Rows without columns cannot be written as {}.", request.format);
  CheckDistinctNames(schema, settings);
  ColumnRoles roles;
  for (const std::string& name : request.partition_by) {
    const auto found = std::ranges::find_if(schema, [&](const Field& field) {
      return settings.Get(kCaseSensitive) ? field.name == name : EqualsIgnoreCase(field.name, name);
    });
    if (found == schema.end()) {
      Fail(kNoSuchColumn, "The partition column {} is not in {}.", QuoteName(name),
           DataType::Struct(schema).ToString());
    }
    if (found->type.IsNested()) {
      Fail(kBadPartitionType, "The column {} of type {} cannot name folders.", QuoteName(name), found->type.ToSql());
    }
    roles.folder_ordinals.push_back(static_cast<size_t>(found - schema.begin()));
    roles.folder_columns.push_back({name, found->type});
  }
  CheckDistinctNames(roles.folder_columns, settings);
  for (size_t ordinal = 0; ordinal < schema.size(); ++ordinal) {
    if (std::ranges::contains(roles.folder_ordinals, ordinal)) continue;
    roles.data_ordinals.push_back(ordinal);
    roles.data_columns.push_back(schema[ordinal]);
  }
  if (roles.data_columns.empty()) Fail(kOnlyPartitionColumns, "At least one column must not be a partition column.");
  return roles;
}

Publication PublicationOf(const WriteRequest& request, const OptionMap& options, const Settings& settings) {
  const std::string overwrites = options.Find("partitionOverwriteMode").value_or(settings.Get(kOverwriteMode));
  const bool is_dynamic = EqualsIgnoreCase(overwrites, "dynamic");
  if (!is_dynamic && !EqualsIgnoreCase(overwrites, "static")) {
    FailInvalidOption("partitionOverwriteMode", overwrites, "static or dynamic");
  }
  if (request.mode == SaveMode::kAppend) return Publication::kAdd;
  if (request.mode != SaveMode::kOverwrite) return Publication::kCreate;
  return is_dynamic && !request.partition_by.empty() ? Publication::kReplacePartitions : Publication::kReplace;
}

using MakeFile = std::function<std::unique_ptr<FileWriter>(const std::string& name)>;

uint64_t MostRowsInFile(const WriteRequest& request, const Settings& settings) {
  const uint64_t rows = OptionMap(request.options)
                            .FindCount("maxRecordsPerFile")
                            .value_or(std::max<int64_t>(0, settings.Get(kMaxRecordsPerFile)));
  return rows == 0 ? std::numeric_limits<uint64_t>::max() : rows;
}

/// What the threads of one write share. Making it checks the columns and the options.
struct WriteJob {
  WriteJob(const FileWrite& what, const Settings& its_settings)
      : write(what),
        settings(its_settings),
        roles(AssignRoles(write.schema, write.request, settings)),
        encoding(FindDataSink(write.request.format)(roles.data_columns, write.request.options, settings)),
        most_rows_in_file(MostRowsInFile(write.request, settings)) {}

  std::unique_ptr<PartFile> NewFile(const std::string& subfolder, uint32_t partition, size_t number) {
    {
      const std::scoped_lock lock(mutex);
      folders.insert(subfolder);
    }
    // Spark takes a file's bucket from its name.
    const std::string joint = write.has_buckets ? Format("_{:05}.", partition) : subfolder.empty() ? "-" : ".";
    const std::string name =
        Format("part-{:05}-{}{}c{:03}{}", partition, write.id, joint, number, encoding->Extension());
    return std::make_unique<PartFile>(make_file(subfolder + name), *encoding);
  }

  const FileWrite& write;
  const Settings& settings;
  const ColumnRoles roles;
  const std::unique_ptr<FileEncoding> encoding;
  const uint64_t most_rows_in_file;
  MakeFile make_file;
  std::mutex mutex;
  std::set<std::string> folders;  ///< Those that have files. Guarded by `mutex`.
};

class PartitionWriter final : public Consumer {
 public:
  explicit PartitionWriter(WriteJob& job) : job_(job) {
    for (const Field& column : job.roles.folder_columns) {
      to_text_.push_back(BindCast(column.type, TypeId::kString, ErrorMode::kAnsi, job.settings));
    }
  }

  Flow Push(Batch batch) override {
    if (batch.position().partition != partition_) Finish();
    partition_ = batch.position().partition;
    std::vector<Vector> columns;
    for (const size_t ordinal : job_.roles.data_ordinals) columns.push_back(batch.column(ordinal));
    const Batch data(std::move(columns), batch.size());
    if (to_text_.empty()) {
      Append(folders_[""], data);
    } else {
      for (Folder* folder : AssignRows(batch)) Append(*folder, data.Select(Selection(std::exchange(folder->rows, {}))));
    }
    return Flow::kMore;
  }

  void Finish() override {
    for (auto& [name, folder] : folders_) {
      if (folder.file != nullptr) folder.file->Finish();
    }
    folders_.clear();
    by_values_.clear();
  }

 private:
  struct Folder {
    std::string name;
    std::unique_ptr<PartFile> file;
    size_t file_count = 0;
    BudgetVector<uint32_t> rows;  ///< Of the batch at hand.
  };
  using Texts = std::vector<VectorReader<StringRef>>;

  /// The folders that this batch has rows for.
  std::vector<Folder*> AssignRows(const Batch& batch) {
    Texts texts;
    for (size_t i = 0; i < to_text_.size(); ++i)
      texts.emplace_back(to_text_[i](batch.column(job_.roles.folder_ordinals[i])));
    std::vector<Folder*> touched;
    std::string key;
    for (uint32_t row = 0; row < batch.size(); ++row) {
      key.clear();
      for (const VectorReader<StringRef>& text : texts) {
        const std::string_view value = text.IsNull(row) ? std::string_view() : text[row].view();
        const size_t size = value.size();
        key.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(value);
      }
      Folder*& folder = by_values_[key];
      if (folder == nullptr) folder = &FolderOf(texts, row);
      if (folder->rows.empty()) touched.push_back(folder);
      folder->rows.push_back(row);
    }
    return touched;
  }

  Folder& FolderOf(const Texts& texts, size_t row) {
    std::string name;
    for (size_t i = 0; i < texts.size(); ++i) {
      const std::string_view value = texts[i].IsNull(row) ? std::string_view() : texts[i][row].view();
      name += PartitionFolderName(job_.roles.folder_columns[i].name, value) + "/";
    }
    Folder& folder = folders_[name];
    folder.name = name;
    return folder;
  }

  void Append(Folder& folder, const Batch& rows) {
    for (size_t done = 0; done < rows.size();) {
      if (folder.file == nullptr) folder.file = job_.NewFile(folder.name, partition_, folder.file_count++);
      const size_t count = std::min<uint64_t>(rows.size() - done, job_.most_rows_in_file - folder.file->rows());
      folder.file->Append(rows.Slice(done, count));
      done += count;
      if (folder.file->rows() == job_.most_rows_in_file) std::exchange(folder.file, nullptr)->Finish();
    }
  }

  WriteJob& job_;
  std::vector<CastKernel> to_text_;
  uint32_t partition_ = 0;
  std::map<std::string, Folder> folders_;
  std::unordered_map<std::string, Folder*> by_values_;
};

Sink SinkOf(WriteJob& job) {
  return {.new_consumer = [&job] { return std::make_unique<PartitionWriter>(job); }, .dealing = Dealing::kPartitions};
}

/// `fill` gives the staged write all its files, and names their folders in the job.
std::optional<std::string> StageAndPublish(const WriteRequest& request, const Schema& schema, const TableWrite& table,
                                           QueryContext& context,
                                           const std::function<void(WriteJob&, StagedWrite&)>& fill) {
  const Settings& settings = context.settings();
  const OptionMap options(request.options);
  const std::string path = request.path.empty() ? options.Find("path").value_or("") : request.path;
  FindDataSink(request.format);  // An unknown format is the first thing to report.
  if (path.empty()) Fail(kNoPath, "'path' is not specified. Name the folder to write to.");
  const FileWrite write{.request = request, .schema = schema, .has_buckets = table.has_buckets, .id = NewWriteId()};
  WriteJob job(write, settings);
  const Publication publication = PublicationOf(request, options, settings);

  const Location target = Locate(path, request.options, settings);
  if (publication == Publication::kCreate && Exists(target, context)) {
    if (request.mode == SaveMode::kIgnore) return std::nullopt;
    FailPathExists(target.path);
  }

  const std::unique_ptr<StagedWrite> staged = StageWrite(target, publication, write.id, context);
  job.make_file = [&](const std::string& name) { return staged->NewFile(name); };
  fill(job, *staged);
  context.ThrowIfCancelled();
  // A file without rows still tells a reader the columns.
  if (job.folders.empty() && request.partition_by.empty()) job.NewFile("", 0, 0)->Finish();
  if (table.before_publishing) table.before_publishing(job.folders);
  staged->Publish();
  return target.path;
}

}  // namespace

std::optional<std::string> WriteFolder(const WriteRequest& request, const Schema& schema, const TableWrite& table,
                                       QueryContext& context, const ProduceRows& produce) {
  return StageAndPublish(request, schema, table, context,
                         [&](WriteJob& job, StagedWrite& /*staged*/) { produce(SinkOf(job)); });
}

std::optional<std::string> WriteFolderInTasks(const WriteRequest& request, const Schema& schema,
                                              const TableWrite& table, QueryContext& context, const RunWriters& run) {
  return StageAndPublish(request, schema, table, context, [&](WriteJob& job, StagedWrite& staged) {
    FileWrite write = job.write;
    write.token = OpenToAttempts(staged);
    for (const std::string& name : AcceptAttempts(staged, run(write))) {
      job.folders.insert(name.substr(0, name.rfind('/') + 1));
    }
  });
}

std::string WriteAttempt(const FileWrite& write, int64_t attempt_id, const Settings& settings,
                         const ProduceRows& produce) {
  AttemptFiles files(write.token, attempt_id);
  WriteJob job(write, settings);
  job.make_file = [&](const std::string& name) { return files.NewFile(name); };
  produce(SinkOf(job));
  return files.Receipt();
}

}  // namespace firesteel::core
