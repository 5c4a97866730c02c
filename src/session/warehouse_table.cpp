#include "session/warehouse_table.h"

#include <chrono>
#include <thread>

#include "catalog/names.h"
#include "plan/expr_nodes.h"
#include "plan/memory_table.h"
#include "session/writing.h"
#include "sources/file_listing.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

std::vector<Option> FileOptions(const CatalogTable& table) {
  std::vector<Option> options;
  if (EqualsIgnoreCase(table.format, "csv")) {
    // Nothing is guessed or left to a session's settings: every reader must find what any writer wrote.
    options = {{"delimiter", ","},           {"header", "false"}, {"escape", "\""},
               {"multiLine", "true"},        {"skipRows", "0"},   {"skipBlankRows", "false"},
               {"dropEmptyColumns", "false"}};
  }
  for (const Option& option : table.FileOptions()) {
    if (!EqualsIgnoreCase(option.key, "path")) options.push_back(option);
  }
  return options;
}

/// The rows of all plans, under the names of `schema`.
PlanPtr AllRows(std::span<const PlanPtr> plans, const Schema& schema) {
  PlanPtr nothing = MakeScan(MakeMemoryTable(schema, {}));
  if (plans.empty()) return nothing;
  if (plans.size() > 1) return MakePlan(Union{nothing->output()}, Inputs(plans.begin(), plans.end()));
  Project project;
  for (const Attribute& column : plans.front()->output()) {
    project.columns.push_back(NameExpr(schema[project.columns.size()].name, MakeColumnRef(column)));
  }
  return MakePlan(std::move(project), {plans.front()});
}

}  // namespace

WarehouseTable::WarehouseTable(const CatalogTable& table, std::string folder, TableFolders folders)
    : WritableTable(table.schema),
      folder_(std::move(folder)),
      folders_(std::move(folders)),
      format_(table.format),
      options_(FileOptions(table)),
      partition_columns_(table.partition_columns),
      layout_(table.layout) {}

WarehouseTable::~WarehouseTable() {
  std::error_code ignored;
  if (is_draft_) fs::remove_all(folder_, ignored);
}

std::shared_ptr<WarehouseTable> WarehouseTable::NewDraft(const CatalogTable& table, const TableFolders& folders,
                                                         const Settings& settings) {
  for (const std::string& name : table.partition_columns) {
    if (name.starts_with('.'))
      Fail(kUnsupportedFeature, "The partition column {} would name hidden folders.", QuoteName(name));
  }
  const Schema in_files(table.schema.begin(), table.schema.end() - std::ssize(table.partition_columns));
  FindDataSink(table.format)(in_files, FileOptions(table), settings);

  auto [folder, lock] = folders.NewDraft(fs::path(table.location).parent_path());
  auto draft = std::make_shared<WarehouseTable>(table, folder.string(), folders);
  draft->is_draft_ = true;
  draft->draft_lock_ = std::move(lock);
  // Only a write that overwrites a folder is synced to the disk, as it must be if old rows are about to go.
  std::error_code ignored;
  if (fs::exists(table.location, ignored)) fs::create_directory(folder, ignored);
  return draft;
}

std::string WarehouseTable::Describe() const { return Format("{} {}", AsciiLower(format_), folder_); }

ReadRequest WarehouseTable::Request() const {
  return {.format = format_, .paths = {folder_}, .options = options_, .schema = schema()};
}

TablePtr WarehouseTable::OpenFiles(QueryContext& context) const {
  // With no folders to name them, partition columns count as the files' own, and a text file has only one.
  const bool is_empty_text = EqualsIgnoreCase(format_, "text") && ListFiles(Request(), context).empty();
  return is_empty_text ? MakeMemoryTable(schema(), {}) : OpenDataSource(Request(), context);
}

/// Every write changes the folder's time, since it is staged in it or takes its place.
TableSize WarehouseTable::Size() const {
  std::error_code missing;
  const fs::file_time_type version = fs::last_write_time(folder_, missing);
  const std::scoped_lock lock(mutex_);
  if (missing || version == sized_version_) return size_;
  try {
    QueryContext context{Settings()};
    size_ = OpenFiles(context)->Size();
    sized_version_ = version;
  } catch (const QueryError&) {
    size_ = {};  // The scan reports what is wrong.
  }
  return size_;
}

std::unique_ptr<Source> WarehouseTable::Open(std::span<const size_t> ordinals, QueryContext& context) const {
  return OpenFiles(context)->Open(ordinals, context);
}

std::unique_ptr<Source> WarehouseTable::OpenFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                                     QueryContext& context) const {
  const TablePtr files = OpenFiles(context);
  const auto* filters = dynamic_cast<const FiltersRows*>(files.get());
  return filters != nullptr ? filters->OpenFiltered(scan, conjuncts, context) : files->Open(scan.ordinals, context);
}

std::vector<TablePtr> WarehouseTable::Divide(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                             QueryContext& context) const {
  return DivideTable({OpenFiles(context), scan.columns, scan.ordinals}, conjuncts, context);
}

TablePtr WarehouseTable::WithFileMetadata(QueryContext& context) const {
  const TablePtr files = OpenFiles(context);
  const auto* described = dynamic_cast<const HasFileMetadata*>(files.get());
  return described != nullptr ? described->WithFileMetadata(context) : nullptr;
}

std::vector<std::string> WarehouseTable::FileUris() const {
  std::vector<std::string> uris;
  std::error_code ignored;
  if (!fs::exists(folder_, ignored)) return uris;
  for (const ListedFile& file : ListFiles(Request(), QueryContext(Settings()))) uris.push_back("file://" + file.path);
  return uris;
}

WriteLock WarehouseTable::LockForWriting(const QueryContext& context) const {
  while (true) {
    if (WriteLock lock = folders_.TryToLock(folder_)) return lock;
    context.ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void WarehouseTable::Append(const PlanPtr& rows, QueryContext& context) const {
  Write({&rows, 1}, is_draft_ ? SaveMode::kOverwrite : SaveMode::kAppend, "static", context);
}

void WarehouseTable::Replace(std::span<const PlanPtr> rows, QueryContext& context) const {
  Write(rows, SaveMode::kOverwrite, "static", context);
}

void WarehouseTable::ReplacePartitions(const PlanPtr& rows, QueryContext& context) const {
  Write({&rows, 1}, SaveMode::kOverwrite, "dynamic", context);
}

void WarehouseTable::Write(std::span<const PlanPtr> rows, SaveMode mode, std::string overwrite_mode,
                           QueryContext& context) const {
  if (mode == SaveMode::kOverwrite) folders_.CheckCanOwn(folder_);
  WriteRequest request{
      .format = format_, .path = folder_, .mode = mode, .options = options_, .partition_by = partition_columns_};
  request.options.push_back({"partitionOverwriteMode", std::move(overwrite_mode)});
  WriteFiles(AllRows(rows, schema()), request, context, layout_);
}

}  // namespace firesteel::core
