#pragma once

#include <string>

#include "catalog/metastore.h"

// What the catalog's file holds for each object: JSON, in which types are Spark's JSON and queries are SQL. Names and
// the folder of a managed table are not part of it.
namespace firesteel::core {

std::string ToCatalogText(const Database& database);
std::string ToCatalogText(const CatalogTable& table);
std::string ToCatalogText(const CatalogFunction& function);

/// The first version of the file whose readers take this table for what it is.
int FormatVersionOf(const CatalogTable& table);

/// These fill in an object that has its names already. SQL that does not parse becomes an UnreadableDefinition.
void FromCatalogText(const std::string& text, Database& database);
void FromCatalogText(const std::string& text, CatalogTable& table);
void FromCatalogText(const std::string& text, CatalogFunction& function);

}  // namespace firesteel::core
