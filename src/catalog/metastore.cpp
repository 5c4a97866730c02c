#include "catalog/metastore.h"

#include <mutex>
#include <utility>

#include "functions/current_database.h"
#include "plan/listed_partitions.h"
#include "plan/memory_table.h"
#include "plan/path_errors.h"

namespace firesteel::core {
namespace {

class MemoryMetastore final : public Metastore {
 public:
  bool AddDatabase(Database database) override {
    const std::scoped_lock lock(mutex_);
    const std::string name = database.name;
    return databases_.try_emplace(name, Contents{.database = std::move(database)}).second;
  }

  void UpdateDatabase(Database database) override {
    const std::scoped_lock lock(mutex_);
    const auto found = databases_.find(database.name);
    if (found != databases_.end()) found->second.database = std::move(database);
  }

  void RemoveDatabase(const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    databases_.erase(name);
  }

  std::optional<Database> FindDatabase(const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    const auto found = databases_.find(name);
    return found == databases_.end() ? std::nullopt : std::optional(found->second.database);
  }

  std::vector<Database> ListDatabases() const override {
    const std::scoped_lock lock(mutex_);
    std::vector<Database> databases;
    for (const auto& [name, contents] : databases_) databases.push_back(contents.database);
    return databases;
  }

  bool Exchange(const CatalogTablePtr& removed, const CatalogTablePtr& added) override {
    const std::scoped_lock lock(mutex_);
    if (removed != nullptr && Lookup(removed->database, removed->name) != removed) return false;
    if (added != nullptr) {
      const CatalogTablePtr occupant = Lookup(added->database, added->name);
      if (!databases_.contains(added->database) || (occupant != nullptr && occupant != removed)) return false;
    }
    if (removed != nullptr) databases_.at(removed->database).tables.erase(removed->name);
    if (added != nullptr) databases_.at(added->database).tables.emplace(added->name, added);
    return true;
  }

  CatalogTablePtr FindTable(const std::string& database, const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    return Lookup(database, name);
  }

  std::vector<CatalogTablePtr> ListTables(const std::string& database) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<CatalogTablePtr> tables;
    if (const auto found = databases_.find(database); found != databases_.end()) {
      for (const auto& [name, table] : found->second.tables) tables.push_back(table);
    }
    return tables;
  }

  bool PutFunction(CatalogFunction function, bool replace) override {
    const std::scoped_lock lock(mutex_);
    const auto found = databases_.find(function.database);
    if (found == databases_.end() || (!replace && found->second.functions.contains(function.name))) return false;
    const std::string name = function.name;
    found->second.functions[name] = std::move(function);
    return true;
  }

  bool RemoveFunction(const std::string& database, const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    const auto found = databases_.find(database);
    return found != databases_.end() && found->second.functions.erase(name) > 0;
  }

  std::optional<CatalogFunction> FindFunction(const std::string& database, const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    const auto found = databases_.find(database);
    if (found == databases_.end() || !found->second.functions.contains(name)) return std::nullopt;
    return found->second.functions.at(name);
  }

  std::vector<CatalogFunction> ListFunctions(const std::string& database) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<CatalogFunction> functions;
    if (const auto found = databases_.find(database); found != databases_.end()) {
      for (const auto& [name, function] : found->second.functions) functions.push_back(function);
    }
    return functions;
  }

 private:
  struct Contents {
    Database database;
    std::map<std::string, CatalogTablePtr> tables;
    std::map<std::string, CatalogFunction> functions;
  };

  CatalogTablePtr Lookup(const std::string& database, const std::string& name) const {
    const auto contents = databases_.find(database);
    if (contents == databases_.end()) return nullptr;
    const auto found = contents->second.tables.find(name);
    return found == contents->second.tables.end() ? nullptr : found->second;
  }

  mutable std::mutex mutex_;
  std::map<std::string, Contents> databases_;
};

}  // namespace

std::vector<std::string> CatalogTable::FullName() const { return {std::string(kCatalogName), database, name}; }

std::string CatalogTable::PartitionPath(const PartitionTexts& partition) const {
  std::vector<std::string> folders;
  for (size_t i = 0; i < partition.size(); ++i) {
    folders.push_back(PartitionFolderName(partition_columns[i], partition[i].value_or("")));
  }
  return JoinText(folders, "/");
}

std::string CatalogTable::LocationOf(const PartitionTexts& partition) const {
  if (const auto found = partition_locations.find(partition); found != partition_locations.end()) return found->second;
  return partition.empty() ? location : Format("{}/{}", location, PartitionPath(partition));
}

std::vector<Option> CatalogTable::FileOptions() const {
  std::vector<Option> all = options;
  if (!EqualsIgnoreCase(format, "hive")) return all;
  for (const auto& [key, value] : properties) {
    const bool describes_files = key.starts_with("skip.") || key.starts_with("serialization.") ||
                                 key.ends_with(".delim") || key.ends_with("Char") || key == "mode" ||
                                 key == "timestamp.formats";
    if (describes_files) all.push_back({key, value});
  }
  return all;
}

TablePtr CatalogTable::Open(QueryContext& context) const {
  if (rows != nullptr) return rows;
  ReadRequest request{.format = format, .paths = {location}, .options = FileOptions(), .schema = schema};
  if (tracks_partitions) {
    std::vector<ListedPartition> partitions;
    for (const PartitionTexts& partition : declared_partitions) {
      partitions.push_back(
          {PartitionPath(partition), partition_locations.contains(partition) ? LocationOf(partition) : ""});
    }
    request.options.push_back(ListingOption(partitions));
  }
  try {
    return OpenDataSource(request, context);
  } catch (const QueryError& error) {
    // As in Spark, the folder need not exist until something is inserted. Subfolders may become partitions.
    const std::string_view name = error.error_class().name;
    if (name != kPathNotFound.name && (name != kOnlySubfolders.name || partition_columns.empty())) throw;
    return MakeMemoryTable(schema, {});
  }
}

std::unique_ptr<Metastore> MakeMemoryMetastore() {
  auto metastore = std::make_unique<MemoryMetastore>();
  metastore->AddDatabase({.name = std::string(kDefaultDatabase), .comment = "default database"});
  return metastore;
}

}  // namespace firesteel::core
