#pragma once

#include <string>

#include "catalog/metastore.h"

// What the catalog's file holds for each object: JSON, in which types are Spark's JSON and queries are SQL. Names and
// the folder of a managed table are not part of it.
namespace firesteel::core {

std::string ToCatalogText(const Database& database);
std::string ToCatalogText(const CatalogTable& table);
std::string ToCatalogText(const CatalogFunction& function);

/// These fill in an object that has its names already.
void FromCatalogText(const std::string& text, Database& database);
void FromCatalogText(const std::string& text, CatalogTable& table);
void FromCatalogText(const std::string& text, CatalogFunction& function);

}  // namespace firesteel::core
