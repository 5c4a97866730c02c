#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/data_source.h"
#include "plan/table_details.h"

namespace firesteel::core {

struct View;

using Properties = std::map<std::string, std::string>;

struct Database {
  std::string name;
  std::string comment;
  Properties properties;
  std::string location;  ///< Of its new managed tables. Empty for its folder in the warehouse.
};

enum class TableKind : uint8_t {
  kManaged,   ///< The engine holds its rows.
  kExternal,  ///< Files that are the user's, and that dropping the table leaves alone.
  kView,
};

/// The value of each partition column, cast to STRING. Unset for NULL.
using PartitionTexts = std::vector<std::optional<std::string>>;

/// What ANALYZE TABLE found. Only DESCRIBE reads it, and any write discards it.
struct RecordedStatistics {
  std::optional<int64_t> rows;
  std::map<std::string, Properties> columns;  ///< By the column's name, then by DESCRIBE's label.
};

/// A table or a permanent view.
struct CatalogTable {
  std::string database;
  std::string name;
  TableKind kind = TableKind::kManaged;
  Schema schema;  ///< Partition columns come last. Comments and defaults are in the fields' metadata, as in Spark.
  std::vector<std::string> partition_columns;
  std::string format;
  std::vector<Option> options;
  std::optional<std::string> comment;
  Properties properties;
  int64_t created_micros = 0;
  TableLayout layout;
  std::set<PartitionTexts> declared_partitions;  ///< These exist even while they have no rows.
  bool tracks_partitions = false;  ///< Of an external table: it has no other partitions, whatever its folders say.
  std::map<PartitionTexts, std::string> partition_locations;  ///< Of those that lie elsewhere than at PartitionPath.
  std::optional<RecordedStatistics> statistics;

  TablePtr rows;                     ///< Of a managed table, and of an external one while it is cached.
  std::string location;              ///< Empty for rows that are held in memory.
  std::shared_ptr<const View> view;  ///< Of a view.
  std::string view_text;

  /// {"spark_catalog", database, name}
  std::vector<std::string> FullName() const;

  /// "year=2020/month=1"
  std::string PartitionPath(const PartitionTexts& partition) const;
  std::string LocationOf(const PartitionTexts& partition) const;

  /// `options`, and those of a Hive table's properties that describe its files.
  std::vector<Option> FileOptions() const;

  /// The rows of a managed table, or the files that an external one has now.
  TablePtr Open(QueryContext& context) const;
};

using CatalogTablePtr = std::shared_ptr<const CatalogTable>;

/// A permanent function.
struct CatalogFunction {
  std::string database;
  std::string name;
  ExprPtr call;  ///< A SqlFunctionCall without arguments. It holds the text and settings that it was parsed from.
};

/// Where databases, tables and functions are recorded. Names are compared exactly. It starts with the database
/// `default`. Thread-safe, and each call is atomic.
class Metastore {
 public:
  virtual ~Metastore() = default;

  /// False if the name is taken.
  virtual bool AddDatabase(Database database) = 0;
  /// Does nothing if there is none of that name.
  virtual void UpdateDatabase(Database database) = 0;
  /// With its functions. Its tables must have been dropped.
  virtual void RemoveDatabase(const std::string& name) = 0;
  virtual std::optional<Database> FindDatabase(const std::string& name) const = 0;
  /// Ordered by name.
  virtual std::vector<Database> ListDatabases() const = 0;

  /// Takes `removed` out and puts `added` in; either may be null. False, with nothing changed, if `removed` is no
  /// longer the current entry, or if the name of `added` is taken or its database is gone.
  virtual bool Exchange(const CatalogTablePtr& removed, const CatalogTablePtr& added) = 0;
  /// nullptr if there is none.
  virtual CatalogTablePtr FindTable(const std::string& database, const std::string& name) const = 0;
  /// Ordered by name.
  virtual std::vector<CatalogTablePtr> ListTables(const std::string& database) const = 0;

  /// False if its database is gone, or if the name is taken and `replace` is false.
  virtual bool PutFunction(CatalogFunction function, bool replace) = 0;
  /// Whether there was such a function.
  virtual bool RemoveFunction(const std::string& database, const std::string& name) = 0;
  virtual std::optional<CatalogFunction> FindFunction(const std::string& database, const std::string& name) const = 0;
  /// Ordered by name.
  virtual std::vector<CatalogFunction> ListFunctions(const std::string& database) const = 0;
};

/// It forgets everything when it is destroyed.
std::unique_ptr<Metastore> MakeMemoryMetastore();

}  // namespace firesteel::core
