#pragma once

#include <string>
#include <variant>
#include <vector>

#include "session/session.h"

// What DESCRIBE EXTENDED, its JSON form and SHOW TABLE EXTENDED say of a table beside its columns.
namespace firesteel::core {

struct CreationTime {
  int64_t micros = 0;
};

struct TableDetail {
  std::string label;
  std::variant<std::string, int64_t, CreationTime, std::vector<std::string>, std::vector<Option>> value;

  std::string Text() const;
};

std::vector<TableDetail> DetailsOf(const CatalogTable& table, QueryContext& context);
std::vector<TableDetail> DetailsOf(const CatalogTable& table, const PartitionTexts& partition,
                                   const Settings& settings);

/// `table` is null for a temporary view.
std::string DescribeAsJson(const std::string& name, const Schema& schema, const CatalogTable* table,
                           const std::vector<TableDetail>& details);

}  // namespace firesteel::core
