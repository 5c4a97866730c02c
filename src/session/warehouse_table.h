#pragma once

#include <filesystem>
#include <mutex>
#include <string>

#include "catalog/metastore.h"
#include "plan/data_sink.h"
#include "plan/divisible_table.h"
#include "plan/file_metadata.h"
#include "plan/filtered_scan.h"
#include "plan/plan_identity.h"
#include "scheduler/stored_table.h"
#include "session/table_folders.h"

namespace firesteel::core {

/// The rows of a managed table as files in a folder, which each scan lists anew.
class WarehouseTable final : public WritableTable,
                             public ReadsFiles,
                             public FiltersRows,
                             public HasFileMetadata,
                             public DivisibleTable {
 public:
  WarehouseTable(const CatalogTable& table, std::string folder, TableFolders folders);
  ~WarehouseTable() override;

  /// Rows for `table` in a hidden folder beside its location, to which committing the table moves them. Unless that is
  /// tried, the folder goes when the result does. Throws if the format cannot hold the columns.
  static std::shared_ptr<WarehouseTable> NewDraft(const CatalogTable& table, const TableFolders& folders,
                                                  const Settings& settings);

  /// From now on the folder outlives this object.
  void Keep() const { is_draft_ = false; }

  const std::string& folder() const { return folder_; }

  std::string Describe() const override;
  TableSize Size() const override;
  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override;
  std::unique_ptr<Source> OpenFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                       QueryContext& context) const override;
  std::vector<TablePtr> Divide(const Scan& scan, std::vector<ExprPtr>& conjuncts, QueryContext& context) const override;

  TablePtr WithFileMetadata(QueryContext& context) const override;

  std::vector<std::string> FileUris() const override;
  std::vector<std::string> Roots() const override { return {folder_}; }
  void ListAgain(const QueryContext& /*context*/) const override {}

  WriteLock LockForWriting(const QueryContext& context) const override;
  void Append(const PlanPtr& rows, QueryContext& context) const override;
  void Replace(std::span<const PlanPtr> rows, QueryContext& context) const override;

  /// Replaces the partitions that `rows` has rows for, and leaves the files of the others alone.
  void ReplacePartitions(const PlanPtr& rows, QueryContext& context) const;

 private:
  ReadRequest Request() const;
  TablePtr OpenFiles(QueryContext& context) const;
  void Write(std::span<const PlanPtr> rows, SaveMode mode, std::string overwrite_mode, QueryContext& context) const;

  std::string folder_;
  TableFolders folders_;
  std::string format_;
  std::vector<Option> options_;
  std::vector<std::string> partition_columns_;
  TableLayout layout_;
  mutable bool is_draft_ = false;
  WriteLock draft_lock_;

  mutable std::mutex mutex_;  ///< Guards what follows.
  mutable TableSize size_;
  mutable std::filesystem::file_time_type sized_version_;
};

}  // namespace firesteel::core
