#include "session/warehouse.h"

#include <unistd.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "analyzer/unreadable_definitions.h"
#include "catalog/names.h"
#include "session/catalog_file.h"
#include "session/catalog_text.h"
#include "session/path_caching.h"
#include "session/warehouse_table.h"
#include "sources/file_listing.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDatabase = "database";
constexpr std::string_view kTable = "table";
constexpr std::string_view kFunction = "function";

/// A row of the table `objects`.
struct Record {
  std::string name;
  std::string definition;
  std::string folder;

  bool operator==(const Record&) const = default;
};

std::vector<Record> AsRecords(const Sqlite::Rows& rows) {
  std::vector<Record> records;
  for (const auto& row : rows) records.push_back({row[0], row[1], row[2]});
  return records;
}

std::vector<Record> List(Sqlite& sql, std::string_view kind, std::string_view database) {
  return AsRecords(sql.Run("SELECT name, definition, folder FROM objects WHERE kind = ? AND database = ? ORDER BY name",
                           {kind, database}));
}

std::optional<Record> Find(Sqlite& sql, std::string_view kind, std::string_view database, std::string_view name) {
  const std::vector<Record> found =
      AsRecords(sql.Run("SELECT name, definition, folder FROM objects WHERE kind = ? AND database = ? AND name = ?",
                        {kind, database, name}));
  return found.empty() ? std::nullopt : std::optional(found.front());
}

bool Remove(Sqlite& sql, std::string_view kind, std::string_view database, std::string_view name) {
  return !sql.Run("DELETE FROM objects WHERE kind = ? AND database = ? AND name = ? RETURNING 1",
                  {kind, database, name})
              .empty();
}

void Insert(Sqlite& sql, std::string_view kind, std::string_view database, const Record& record) {
  sql.Run("INSERT INTO objects VALUES (?, ?, ?, ?, nullif(?, ''))",
          {kind, database, record.name, record.definition, record.folder});
}

Database ReadDatabase(const Record& record) {
  Database database{.name = record.name};
  FromCatalogText(record.definition, database);
  return database;
}

bool HasFolder(const CatalogTablePtr& table) {
  return table != nullptr && table->kind == TableKind::kManaged && !table->location.empty();
}

/// Whether the same files, read in the same way, are the rows of both.
bool HaveSameRows(const CatalogTable& left, const CatalogTable& right) {
  const auto same_column = [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; };
  const auto same_option = [](const Option& a, const Option& b) { return a.key == b.key && a.value == b.value; };
  return left.created_micros == right.created_micros && left.location == right.location &&
         std::ranges::equal(left.schema, right.schema, same_column) &&
         std::ranges::equal(left.FileOptions(), right.FileOptions(), same_option);
}

[[noreturn]] void FailLocationExists(const CatalogTable& table) {
  Fail(kLocationExists, "The folder {} of the managed table {} is in use. Remove it, or give it as the LOCATION.",
       table.location, QuoteParts(table.FullName()));
}

fs::path NormalPath(const std::string& path) { return fs::path(LocalPath(path)).lexically_normal(); }

const UnreadableDefinition* AsUnreadable(const CatalogTable& view) {
  return view.view->query->As<UnreadableDefinition>();
}
const UnreadableDefinition* AsUnreadable(const CatalogFunction& function) {
  return function.call->As<UnreadableDefinition>();
}

class WarehouseMetastore final : public Metastore {
 public:
  explicit WarehouseMetastore(const Settings& settings) { Switch(settings); }

  void Switch(const Settings& settings) {
    const std::string warehouse = AbsoluteLocation(settings.Find(kWarehouseKey).value_or("spark-warehouse"));
    const std::string path = settings.Find(kCatalogPathKey).value_or(warehouse + "/firesteel-catalog.sqlite");
    const std::scoped_lock lock(mutex_);
    warehouse_ = warehouse;
    folders_.warehouse = fs::path(AsFolder(warehouse)).parent_path();
    if (path == path_) return;
    path_ = path;
    file_.reset();
    tables_.clear();
    functions_.clear();
  }

  bool IsStored() const {
    const std::scoped_lock lock(mutex_);
    return !file().path().empty();
  }

  TableFolders Folders() const {
    const std::scoped_lock lock(mutex_);
    file();
    return folders_;
  }

  fs::path FolderOf(const Database& database) const {
    const std::scoped_lock lock(mutex_);
    return database.location.empty() ? UsualFolder(database.name) : NormalPath(database.location);
  }

  bool AddDatabase(Database database) override {
    const std::scoped_lock lock(mutex_);
    bool is_new = false;
    file().Write([&](Sqlite& sql) {
      is_new = !Find(sql, kDatabase, "", database.name).has_value();
      if (is_new) Insert(sql, kDatabase, "", {database.name, ToCatalogText(database)});
    });
    return is_new;
  }

  void UpdateDatabase(Database database) override {
    const std::scoped_lock lock(mutex_);
    file().Write([&](Sqlite& sql) {
      if (Remove(sql, kDatabase, "", database.name))
        Insert(sql, kDatabase, "", {database.name, ToCatalogText(database)});
    });
  }

  void RemoveDatabase(const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    file().Write([&](Sqlite& sql) {
      if (!List(sql, kTable, name).empty()) {
        Fail(kSchemaNotEmpty, "Another statement has just created a table in {}, so it was not dropped.",
             QuoteName(name));
      }
      if (!file().path().empty()) folders_.RemoveAbandonedDrafts(UsualFolder(name));
      sql.Run("DELETE FROM objects WHERE database = ?", {name});
      Remove(sql, kDatabase, "", name);
    });
    std::erase_if(tables_, [&](const auto& entry) { return entry.first.first == name; });
    if (!file().path().empty()) rmdir(UsualFolder(name).c_str());  // It stays if it holds files of someone else's.
  }

  std::optional<Database> FindDatabase(const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    return Find(file().ForReading(), kDatabase, "", name).transform(ReadDatabase);
  }

  std::vector<Database> ListDatabases() const override {
    const std::scoped_lock lock(mutex_);
    std::vector<Database> databases;
    for (const Record& record : List(file().ForReading(), kDatabase, "")) databases.push_back(ReadDatabase(record));
    return databases;
  }

  bool Exchange(const CatalogTablePtr& removed, const CatalogTablePtr& added) override {
    const std::scoped_lock lock(mutex_);
    const Record record = added != nullptr ? RecordOf(*added) : Record();
    if (removed != nullptr && added != nullptr && !HasFolder(added) && record == RecordOf(*removed)) {
      // Only what this process holds has changed, such as the files of a cached table.
      if (Lookup(file().ForReading(), removed->database, removed->name) != removed) return false;
      tables_[{added->database, added->name}].table = added;
      return true;
    }
    if (added != nullptr && added->view != nullptr && (removed == nullptr || removed->view_text != added->view_text)) {
      CheckReadable(record, CatalogTable());
    }
    bool is_possible = false;
    file().Write([&](Sqlite& sql) {
      is_possible = CanExchange(sql, removed, added);
      if (!is_possible) return;
      if (removed != nullptr) Remove(sql, kTable, removed->database, removed->name);
      MoveFolders(sql, removed, added);
      if (added == nullptr) return;
      Insert(sql, kTable, added->database, record);
      CatalogFile::RaiseVersion(sql, FormatVersionOf(*added));
    });
    if (is_possible) Remember(removed, added, record);
    return is_possible;
  }

  CatalogTablePtr FindTable(const std::string& database, const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    return Lookup(file().ForReading(), database, name);
  }

  std::vector<CatalogTablePtr> ListTables(const std::string& database) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<CatalogTablePtr> tables;
    for (const Record& record : List(file().ForReading(), kTable, database))
      tables.push_back(ReadTable(database, record));
    return tables;
  }

  bool PutFunction(CatalogFunction function, bool replace) override {
    const std::scoped_lock lock(mutex_);
    const Record record{function.name, ToCatalogText(function)};
    CheckReadable(record, function);
    bool is_put = false;
    file().Write([&](Sqlite& sql) {
      if (replace) Remove(sql, kFunction, function.database, function.name);
      is_put = Find(sql, kDatabase, "", function.database) && !Find(sql, kFunction, function.database, function.name);
      if (is_put) Insert(sql, kFunction, function.database, record);
    });
    if (is_put) functions_[{function.database, function.name}] = {record, function};
    return is_put;
  }

  bool RemoveFunction(const std::string& database, const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    bool existed = false;
    file().Write([&](Sqlite& sql) { existed = Remove(sql, kFunction, database, name); });
    functions_.erase({database, name});
    return existed;
  }

  std::optional<CatalogFunction> FindFunction(const std::string& database, const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    const std::optional<Record> record = Find(file().ForReading(), kFunction, database, name);
    return record.has_value() ? std::optional(ReadFunction(database, *record)) : std::nullopt;
  }

  std::vector<CatalogFunction> ListFunctions(const std::string& database) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<CatalogFunction> functions;
    for (const Record& record : List(file().ForReading(), kFunction, database)) {
      functions.push_back(ReadFunction(database, record));
    }
    return functions;
  }

 private:
  using Key = std::pair<std::string, std::string>;

  /// An object stays the same one for as long as its record does.
  struct KnownTable {
    Record record;
    CatalogTablePtr table;
  };

  struct KnownFunction {
    Record record;
    CatalogFunction function;
  };

  CatalogFile& file() const {
    if (!file_.has_value()) {
      file_.emplace(path_ == ":memory:" ? fs::path() : NormalPath(path_), folders_);
      folders_.lock_file = file_->path().string() + ".lock";
    }
    return *file_;
  }

  fs::path UsualFolder(const std::string& database) const {
    return database == kDefaultDatabase ? NormalPath(warehouse_) : NormalPath(warehouse_) / (database + ".db");
  }

  Record RecordOf(const CatalogTable& table) const {
    return {table.name, ToCatalogText(table),
            table.kind == TableKind::kManaged ? file().ToRecorded(table.location) : ""};
  }

  /// Refuses now what another process could not read, such as a view that takes a name from a variable.
  template <typename Object>
  void CheckReadable(const Record& record, Object scratch) const {
    if (file().path().empty()) return;
    FromCatalogText(record.definition, scratch);
    if (const UnreadableDefinition* unreadable = AsUnreadable(scratch)) {
      Fail(kUnsupportedFeature, "{} cannot be stored: its text must stand alone, without variables or parameters. {}",
           QuoteName(record.name), unreadable->cause);
    }
  }

  CatalogTablePtr Lookup(Sqlite& sql, const std::string& database, const std::string& name) const {
    const std::optional<Record> record = Find(sql, kTable, database, name);
    return record.has_value() ? ReadTable(database, *record) : nullptr;
  }

  CatalogTablePtr ReadTable(const std::string& database, const Record& record) const {
    KnownTable& known = tables_[{database, record.name}];
    if (known.record == record) return known.table;
    CatalogTable table{.database = database, .name = record.name};
    FromCatalogText(record.definition, table);
    if (table.kind == TableKind::kManaged) table.location = file().FromRecorded(record.folder);
    known = {record, WithRows(std::move(table), known.table)};
    return known.table;
  }

  /// Caches know a table by its `rows`, so those of `earlier` are kept if they still fit.
  CatalogTablePtr WithRows(CatalogTable table, const CatalogTablePtr& earlier) const {
    if (earlier != nullptr && HaveSameRows(*earlier, table)) {
      table.rows = earlier->rows;
    } else if (table.kind == TableKind::kManaged) {
      table.rows = std::make_shared<WarehouseTable>(table, table.location, folders_);
    }
    return std::make_shared<CatalogTable>(std::move(table));
  }

  CatalogFunction ReadFunction(const std::string& database, const Record& record) const {
    KnownFunction& known = functions_[{database, record.name}];
    if (known.record != record) {
      CatalogFunction function{.database = database, .name = record.name};
      FromCatalogText(record.definition, function);
      known = {record, std::move(function)};
    }
    return known.function;
  }

  bool CanExchange(Sqlite& sql, const CatalogTablePtr& removed, const CatalogTablePtr& added) const {
    if (removed != nullptr && Lookup(sql, removed->database, removed->name) != removed) return false;
    if (added == nullptr) return true;
    const CatalogTablePtr occupant = Lookup(sql, added->database, added->name);
    return Find(sql, kDatabase, "", added->database).has_value() && (occupant == nullptr || occupant == removed);
  }

  void MoveFolders(Sqlite& sql, const CatalogTablePtr& removed, const CatalogTablePtr& added) const {
    const std::string old_folder = HasFolder(removed) ? removed->location : "";
    if (HasFolder(removed) || HasFolder(added)) {
      folders_.RemoveAbandonedDrafts(fs::path(HasFolder(added) ? added->location : old_folder).parent_path());
    }
    std::string source;
    if (HasFolder(added)) {
      const auto& rows = dynamic_cast<const WarehouseTable&>(*added->rows);
      source = rows.folder();
      if (added->location != old_folder) CheckUnclaimed(sql, *added);
      std::error_code error;
      fs::create_directories(source, error);
      if (error) Fail(kWriteFailed, "Cannot make the folder of {}: {}.", added->location, error.message());
      if (source != added->location) file().MoveFolder(sql, source, added->location);
      rows.Keep();
    }
    if (old_folder.empty() || old_folder == source) return;
    // The table that takes its place, even an external one, may have its files there.
    const bool is_reused =
        added != nullptr && !added->location.empty() && AsFolder(added->location).starts_with(AsFolder(old_folder));
    if (!is_reused) file().MoveFolder(sql, "", old_folder);
  }

  void CheckUnclaimed(Sqlite& sql, const CatalogTable& table) const {
    CheckLocationIsFree(table);
    if (!sql.Run("SELECT 1 FROM objects WHERE folder = ?", {file().ToRecorded(table.location)}).empty()) {
      FailLocationExists(table);
    }
  }

  void Remember(const CatalogTablePtr& removed, const CatalogTablePtr& added, const Record& record) {
    if (removed != nullptr) tables_.erase({removed->database, removed->name});
    if (added == nullptr) return;
    tables_[{added->database, added->name}] = {record, HasFolder(added) ? WithRows(*added, removed) : added};
  }

  mutable std::mutex mutex_;  ///< Guards all that follows.
  std::string warehouse_;
  std::string path_;
  mutable TableFolders folders_;
  mutable std::optional<CatalogFile> file_;
  mutable std::map<Key, KnownTable> tables_;
  mutable std::map<Key, KnownFunction> functions_;
};

WarehouseMetastore& WarehouseOf(const Catalog& catalog) {
  return dynamic_cast<WarehouseMetastore&>(catalog.metastore());
}

}  // namespace

std::unique_ptr<Metastore> MakeWarehouseMetastore(const Settings& settings) {
  return std::make_unique<WarehouseMetastore>(settings);
}

void SwitchWarehouse(const Catalog& catalog, const Settings& settings) { WarehouseOf(catalog).Switch(settings); }

bool IsStored(const Catalog& catalog) { return WarehouseOf(catalog).IsStored(); }

TableFolders FoldersOf(const Catalog& catalog) { return WarehouseOf(catalog).Folders(); }

fs::path FolderOf(const Database& database, const Catalog& catalog) { return WarehouseOf(catalog).FolderOf(database); }

std::string ShownLocation(const Database& database, const Catalog& catalog) {
  if (!database.location.empty()) return database.location;
  return IsStored(catalog) ? "file:" + FolderOf(database, catalog).string() : "memory:/" + database.name;
}

void CheckLocationIsFree(const CatalogTable& table) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(table.location, error))) return;
  if (!fs::is_directory(table.location, error) || !fs::is_empty(table.location, error)) FailLocationExists(table);
}

std::string AbsoluteLocation(const std::string& location) {
  if (location.empty() || location.contains(":/")) return location;
  std::error_code no_working_folder;
  const fs::path absolute = fs::absolute(location, no_working_folder);
  return no_working_folder ? location : absolute.string();
}

}  // namespace firesteel::core
