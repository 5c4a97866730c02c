#pragma once

#include <string>

#include "catalog/metastore.h"
#include "plan/table_statements.h"

// The lengths and collations of the strings in a table's columns.
namespace firesteel::core {

/// `column` with the table's DEFAULT COLLATION for each STRING in it that names none.
ColumnDefinition WithDefaultCollation(ColumnDefinition column, const CatalogTable& table);

/// Records in the metadata of `field` the CHAR and VARCHAR that the SQL `written_type` has, if any.
void RecordLengths(const std::string& written_type, Field& field);

/// Throws if a string in `field` has the indeterminate collation.
void CheckDeterminate(const Field& field);

/// The same, and for a map with collated keys.
void CheckStorableCollations(const Field& field, const Settings& settings);

/// Whether `changed` has the type of `column`, with its lengths, but perhaps other collations.
bool DiffersOnlyInCollations(const Field& column, const ColumnDefinition& changed);

}  // namespace firesteel::core
