#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "catalog/catalog.h"
#include "plan/warehouse_setting.h"
#include "session/table_folders.h"

// The catalog that outlives the engine: definitions in a SQLite file, and managed tables in the warehouse folder.
namespace firesteel::core {

inline constexpr std::string_view kCatalogPathKey = "spark.firesteel.catalog.path";
inline constexpr ErrorClass kLocationExists{"LOCATION_ALREADY_EXISTS", "42710", ErrorKind::kRuntime};
inline constexpr ErrorClass kSchemaNotEmpty{"SCHEMA_NOT_EMPTY", "2BP01", ErrorKind::kAnalysis};
inline constexpr ErrorClass kStaticSetting{"CANNOT_MODIFY_STATIC_CONFIG", "46110", ErrorKind::kAnalysis};

/// It is where `settings` say. Nothing is opened until it is used, or created until it is changed.
///
/// Exchange also moves the files of a managed table from where its `rows` are to its `location`, and removes those of
/// one that is dropped, as part of the same commit.
std::unique_ptr<Metastore> MakeWarehouseMetastore(const Settings& settings);

/// Makes all sessions that share `catalog` use the warehouse and the file that `settings` name.
void SwitchWarehouse(const Catalog& catalog, const Settings& settings);

/// Whether the catalog outlives the engine.
bool IsStored(const Catalog& catalog);

/// The catalog must be stored.
TableFolders FoldersOf(const Catalog& catalog);

/// The folder in which the new managed tables of a database get theirs. The catalog must be stored.
std::filesystem::path FolderOf(const Database& database, const Catalog& catalog);

/// What DESCRIBE and spark.catalog say of it.
std::string ShownLocation(const Database& database, const Catalog& catalog);

/// Throws LOCATION_ALREADY_EXISTS unless there is nothing at the table's location, or an empty folder.
void CheckLocationIsFree(const CatalogTable& table);

/// The absolute form of a relative LOCATION, which must mean the same to a process in another folder.
std::string AbsoluteLocation(const std::string& location);

}  // namespace firesteel::core
