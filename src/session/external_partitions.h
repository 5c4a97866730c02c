#pragma once

#include <map>
#include <set>
#include <string>

#include "catalog/metastore.h"

// What the folders of an external table say of its partitions.
namespace firesteel::core {

/// The columns that the folders at the table's location name, in the types that it gives them, if any.
Schema FindFolderColumns(const CatalogTable& table, const QueryContext& context);

/// Adds the partitions that have files below the table's location, and from now on lets only the catalog say which
/// there are.
void RecoverFolders(CatalogTable& table, const QueryContext& context);

/// Removes the partitions whose folders are gone.
void ForgetMissingFolders(CatalogTable& table, const QueryContext& context);

}  // namespace firesteel::core
