#include "session/string_columns.h"

#include <algorithm>

#include "catalog/column_metadata.h"
#include "column/collation.h"
#include "formats/written_types.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kIndeterminateColumn{"INDETERMINATE_COLLATION_IN_SCHEMA", "42P22", ErrorKind::kAnalysis};
constexpr ErrorClass kCollatedMapKey{"UNSUPPORTED_FEATURE.COLLATIONS_IN_MAP_KEYS", "0A000", ErrorKind::kAnalysis};

const Setting<bool> kAllowCollatedMapKeys{"spark.sql.collation.allowInMapKeys", "false"};

bool HasCollatedKey(const DataType& type) {
  if (type.Is(TypeId::kMap) && type.key().IsCollated()) return true;
  return std::ranges::any_of(type.fields(), HasCollatedKey, &Field::type);
}

}  // namespace

ColumnDefinition WithDefaultCollation(ColumnDefinition column, const CatalogTable& table) {
  const auto collation = table.properties.find(std::string(kCollationProperty));
  if (collation == table.properties.end() || column.written_type.empty()) return column;
  const WrittenType written{column.field.type, ParseWrittenType(column.written_type).strings};
  column.field.type = written.WithDefaultCollation(ParseCollation(collation->second));
  return column;
}

void RecordLengths(const std::string& written_type, Field& field) {
  // A column of a query may have kept the record of a type that it no longer has.
  if (const std::optional<std::string> sized = FindMetadata(field.metadata, kSizedTypeKey)) {
    const bool is_stale = ParseWrittenType(*sized).strings.size() != CollationsIn(field.type).size();
    if (is_stale) SetMetadata(field.metadata, kSizedTypeKey, std::nullopt);
  }
  if (written_type.empty()) return;
  const WrittenType written{field.type, ParseWrittenType(written_type).strings};
  if (written.HasLengths()) SetMetadata(field.metadata, kSizedTypeKey, written.ToString());
}

void CheckDeterminate(const Field& field) {
  if (!field.type.IsCollated() || !std::ranges::contains(CollationsIn(field.type), kIndeterminateCollation)) return;
  Fail(kIndeterminateColumn, "The column {} is made from strings with different collations. Choose one with COLLATE.",
       QuoteName(field.name));
}

void CheckStorableCollations(const Field& field, const Settings& settings) {
  CheckDeterminate(field);
  if (HasCollatedKey(field.type) && !settings.Get(kAllowCollatedMapKeys)) {
    Fail(kCollatedMapKey, "The keys of the maps in {} cannot have a collation, unless {} is true.",
         QuoteName(field.name), kAllowCollatedMapKeys.key());
  }
}

bool DiffersOnlyInCollations(const Field& column, const ColumnDefinition& changed) {
  Field other{.type = changed.field.type};
  RecordLengths(changed.written_type, other);
  return WithoutCollations(column.type).SameAs(WithoutCollations(other.type)) &&
         FindMetadata(column.metadata, kSizedTypeKey) == FindMetadata(other.metadata, kSizedTypeKey);
}

}  // namespace firesteel::core
