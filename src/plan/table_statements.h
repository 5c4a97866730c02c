#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"
#include "plan/plan.h"
#include "plan/table_details.h"

// Statements about databases, tables, permanent views, the cache and variables. See also statements.h.
namespace firesteel::core {

/// A name as it was written, in parts. An empty one stands for the current database.
using NameParts = std::vector<std::string>;

/// What creating something does if its name is taken.
enum class IfExists : uint8_t { kFail, kIgnore, kReplace };

// Databases

struct CreateDatabase {
  static constexpr std::string_view kName = "CreateDatabase";
  NameParts name;
  bool if_not_exists = false;
  std::string comment;
  std::vector<Option> properties;
  std::string location;
};

struct AlterDatabase {
  static constexpr std::string_view kName = "AlterDatabase";
  NameParts name;
  std::optional<std::string> comment;
  std::vector<Option> properties;
  std::optional<std::string> location;
};

struct DropDatabase {
  static constexpr std::string_view kName = "DropDatabase";
  NameParts name;
  bool if_exists = false;
  bool cascade = false;
};

struct UseDatabase {
  static constexpr std::string_view kName = "UseDatabase";
  NameParts name;
};

struct UseCatalog {
  static constexpr std::string_view kName = "UseCatalog";
  std::string name;
};

struct DescribeDatabase {
  static constexpr std::string_view kName = "DescribeDatabase";
  NameParts name;
  bool extended = false;
};

struct ShowNames {
  static constexpr std::string_view kName = "ShowNames";
  enum class Kind : uint8_t { kCatalogs, kDatabases, kCurrentDatabase };
  Kind kind = Kind::kDatabases;
  std::optional<std::string> pattern;
};

// Tables

/// The property that holds the DEFAULT COLLATION of a table or a view.
inline constexpr std::string_view kCollationProperty = "collation";

struct ColumnDefinition {
  Field field;
  std::string written_type;  ///< The SQL of its type, if it was declared with one.
  std::optional<std::string> comment;
  std::optional<std::string> default_sql;
};

/// Its input, if it has one, is the query of CREATE TABLE AS.
struct CreateTable {
  static constexpr std::string_view kName = "CreateTable";
  NameParts name;
  IfExists if_exists = IfExists::kFail;
  bool must_exist = false;  ///< REPLACE TABLE
  NameParts like;           ///< If not empty, the table whose columns it takes.
  std::vector<ColumnDefinition> columns;
  std::string format;  ///< Empty for the default one.
  std::vector<Option> options;
  std::optional<std::string> location;  ///< The option `path` gives it too.
  bool needs_location = false;          ///< CREATE EXTERNAL TABLE
  bool appends_to_files = false;        ///< Whether the rows of the query may join files that are there already.
  std::vector<std::string> partition_columns;
  TableLayout layout;
  std::optional<std::string> comment;
  std::vector<Option> properties;
};

struct DropTable {
  static constexpr std::string_view kName = "DropTable";
  NameParts name;
  bool if_exists = false;
};

struct PartitionValue {
  std::string column;
  ExprPtr value;  ///< Null where the rows say which partition they go to.
};
using PartitionSpec = std::vector<PartitionValue>;

/// Its input is the query.
struct Insert {
  static constexpr std::string_view kName = "Insert";
  enum class Mode : uint8_t {
    kAppend,
    kOverwrite,  ///< The partitions that `partition` names, or as spark.sql.sources.partitionOverwriteMode says.
    kOverwritePartitions,  ///< Those that get rows.
    kOverwriteWhere,       ///< The rows for which `condition` holds.
  };
  NameParts table;
  Mode mode = Mode::kAppend;
  PartitionSpec partition;
  bool if_partition_is_new = false;
  std::vector<std::string> columns;
  bool by_name = false;
  bool needs_every_column = false;  ///< No default stands in for a missing one.
  ExprPtr condition;
};

/// FROM source INSERT ... INSERT ... Each input is an Insert or an InsertDirectory.
struct MultiInsert {
  static constexpr std::string_view kName = "MultiInsert";
};

/// INSERT OVERWRITE DIRECTORY. Its input is the query.
struct InsertDirectory {
  static constexpr std::string_view kName = "InsertDirectory";
  std::string path;
  std::string format;
  std::vector<Option> options;
};

struct LoadData {
  static constexpr std::string_view kName = "LoadData";
  bool keeps_source = false;  ///< LOCAL
  std::string path;
  bool overwrites = false;
  NameParts table;
  PartitionSpec partition;
};

struct AddPartitions {
  static constexpr std::string_view kName = "AddPartitions";
  NameParts table;
  std::vector<PartitionSpec> partitions;
  std::vector<std::string> locations;  ///< For each partition; empty for its usual folder.
  bool if_not_exists = false;
};

struct SetPartitionLocation {
  static constexpr std::string_view kName = "SetPartitionLocation";
  NameParts table;
  PartitionSpec partition;
  std::string location;
};

struct RenamePartition {
  static constexpr std::string_view kName = "RenamePartition";
  NameParts table;
  PartitionSpec from;
  PartitionSpec to;
};

/// MSCK REPAIR TABLE, and ALTER TABLE RECOVER PARTITIONS.
struct RecoverPartitions {
  static constexpr std::string_view kName = "RecoverPartitions";
  NameParts table;
  bool adds = true;    ///< Those that have folders.
  bool drops = false;  ///< Those that have none.
};

/// TRUNCATE TABLE, and ALTER TABLE DROP PARTITION.
struct DeletePartitions {
  static constexpr std::string_view kName = "DeletePartitions";
  NameParts table;
  std::vector<PartitionSpec> partitions;  ///< Empty for all rows.
  bool if_exists = false;
  bool only_rows = false;  ///< TRUNCATE, after which the partitions still exist.
};

struct RenameTable {
  static constexpr std::string_view kName = "RenameTable";
  NameParts name;
  bool is_view = false;
  NameParts new_name;
};

/// The property `comment` is the table's comment.
struct SetTableProperties {
  static constexpr std::string_view kName = "SetTableProperties";
  NameParts name;
  std::optional<bool> is_view;  ///< Unset if it may be either.
  std::vector<Option> set;
  std::vector<std::string> unset;
};

struct AddColumns {
  static constexpr std::string_view kName = "AddColumns";
  NameParts table;
  std::vector<ColumnDefinition> columns;
};

struct AlterColumn {
  static constexpr std::string_view kName = "AlterColumn";
  NameParts table;
  std::string column;
  std::optional<ColumnDefinition> retyped;  ///< Only its type counts.
  std::optional<std::string> comment;
  std::optional<std::string> default_sql;
  bool drop_default = false;
};

struct ClusterTable {
  static constexpr std::string_view kName = "ClusterTable";
  NameParts table;
  std::vector<std::string> columns;
};

/// SET LOCATION, and SET SERDEPROPERTIES, which are a table's options.
struct SetTableStorage {
  static constexpr std::string_view kName = "SetTableStorage";
  NameParts table;
  std::optional<std::string> location;
  std::vector<Option> options;
};

struct AnalyzeTable {
  static constexpr std::string_view kName = "AnalyzeTable";
  NameParts name;
  PartitionSpec partition;
  bool counts_rows = true;
  std::optional<std::vector<std::string>> columns;  ///< Empty for all.
};

struct AnalyzeDatabase {
  static constexpr std::string_view kName = "AnalyzeDatabase";
  NameParts name;
  bool counts_rows = true;
};

/// Its input is the query.
struct CreatePermanentView {
  static constexpr std::string_view kName = "CreatePermanentView";
  NameParts name;
  IfExists if_exists = IfExists::kFail;
  bool must_exist = false;  ///< ALTER VIEW AS, which also takes a temporary view.
  std::vector<std::string> columns;
  std::vector<std::optional<std::string>> column_comments;
  std::optional<std::string> comment;
  std::vector<Option> properties;
  std::string query_text;
  std::optional<ViewSchemaMode> schema_mode;
};

struct SetViewSchemaMode {
  static constexpr std::string_view kName = "SetViewSchemaMode";
  NameParts name;
  ViewSchemaMode mode = ViewSchemaMode::kBinding;
};

struct DescribeTable {
  static constexpr std::string_view kName = "DescribeTable";
  NameParts name;
  bool extended = false;
  NameParts column;  ///< Empty for the whole table.
  PartitionSpec partition;
  bool as_json = false;
};

/// SHOW TABLE EXTENDED
struct ShowTableDetails {
  static constexpr std::string_view kName = "ShowTableDetails";
  NameParts database;
  std::string pattern;  ///< With a partition, the name of one table.
  PartitionSpec partition;
};

struct ShowOfTable {
  static constexpr std::string_view kName = "ShowOfTable";
  enum class Kind : uint8_t { kColumns, kPartitions, kProperties, kCreateStatement, kCreateSerdeStatement };
  Kind kind = Kind::kColumns;
  NameParts name;
  std::optional<std::string> property;
  PartitionSpec partition;
};

// The cache

/// Its input, if it has one, is the query of a new temporary view.
struct CacheTable {
  static constexpr std::string_view kName = "CacheTable";
  NameParts name;
  bool lazy = false;
  std::optional<std::string> level;
};

struct UncacheTable {
  static constexpr std::string_view kName = "UncacheTable";
  NameParts name;
  bool if_exists = false;
};

struct ClearTheCache {
  static constexpr std::string_view kName = "ClearCache";
};

struct RefreshTable {
  static constexpr std::string_view kName = "RefreshTable";
  NameParts name;
};

struct RefreshPath {
  static constexpr std::string_view kName = "RefreshPath";
  std::string path;
};

// Variables

struct DeclareVariables {
  static constexpr std::string_view kName = "DeclareVariables";
  std::vector<NameParts> names;
  bool replace = false;
  std::optional<DataType> type;
  ExprPtr default_value;  ///< May be null.
};

/// Takes the one row of its input.
struct SetVariables {
  static constexpr std::string_view kName = "SetVariables";
  std::vector<NameParts> names;
};

struct DropVariable {
  static constexpr std::string_view kName = "DropVariable";
  NameParts name;
  bool if_exists = false;
};

}  // namespace firesteel::core
