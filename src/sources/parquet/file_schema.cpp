#include "sources/parquet/file_schema.h"

#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "formats/type_json.h"
#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

using pq::schema::GroupNode;
using pq::schema::Node;

constexpr ErrorClass kIllegalType{"PARQUET_TYPE_ILLEGAL", "42846", ErrorKind::kAnalysis};
constexpr int kLongestUnsigned = 20;

const GroupNode& AsGroup(const Node& node) { return static_cast<const GroupNode&>(node); }

DataType IntegerType(const pq::IntLogicalType& type) {
  const int bits = type.is_signed() ? type.bit_width() : 2 * type.bit_width();
  if (bits > 64) return DataType::Decimal(kLongestUnsigned, 0);
  if (bits <= 16) return bits == 8 ? TypeId::kByte : TypeId::kShort;
  return bits == 32 ? TypeId::kInt : TypeId::kLong;
}

std::optional<DataType> TimestampType(const pq::TimestampLogicalType& type, const ReadOptions& options) {
  if (type.time_unit() == pq::LogicalType::TimeUnit::NANOS) {
    return options.reads_nanos_as_long ? std::optional<DataType>(TypeId::kLong) : std::nullopt;
  }
  return type.is_adjusted_to_utc() || !options.infers_local_timestamps ? TypeId::kTimestamp : TypeId::kTimestampNtz;
}

DataType PlainType(pq::Type::type physical, const ReadOptions& options) {
  switch (physical) {
    case pq::Type::BOOLEAN:
      return TypeId::kBoolean;
    case pq::Type::INT32:
      return TypeId::kInt;
    case pq::Type::INT64:
      return TypeId::kLong;
    case pq::Type::INT96:
      return TypeId::kTimestamp;
    case pq::Type::FLOAT:
      return TypeId::kFloat;
    case pq::Type::DOUBLE:
      return TypeId::kDouble;
    default:
      return physical == pq::Type::BYTE_ARRAY && options.reads_binary_as_string ? TypeId::kString : TypeId::kBinary;
  }
}

std::optional<DataType> LeafType(const pq::schema::PrimitiveNode& node, const ReadOptions& options) {
  const pq::LogicalType& logical = *node.logical_type();
  if (logical.is_none() || logical.is_null()) return PlainType(node.physical_type(), options);
  if (logical.is_string() || logical.is_enum() || logical.is_JSON()) return TypeId::kString;
  if (logical.is_BSON()) return TypeId::kBinary;
  if (logical.is_date()) return TypeId::kDate;
  if (logical.is_int()) return IntegerType(static_cast<const pq::IntLogicalType&>(logical));
  if (logical.is_timestamp()) return TimestampType(static_cast<const pq::TimestampLogicalType&>(logical), options);
  if (logical.is_time()) {
    const auto& time = static_cast<const pq::TimeLogicalType&>(logical);
    if (time.time_unit() == pq::LogicalType::TimeUnit::MICROS && !time.is_adjusted_to_utc()) return TypeId::kTime;
  }
  if (logical.is_decimal()) {
    const auto& decimal = static_cast<const pq::DecimalLogicalType&>(logical);
    if (decimal.precision() <= DataType::kMaxPrecision) return DataType::Decimal(decimal.precision(), decimal.scale());
  }
  return std::nullopt;
}

Levels OfElements(Levels list) {
  const auto exists = static_cast<int16_t>(list.not_null + 1);
  return {.repetition = static_cast<int16_t>(list.repetition + 1), .exists = exists, .not_null = exists};
}

/// Today's lists wrap each element in a repeated group. In older ones, the repeated field is the element.
bool WrapsElement(const Node& repeated, const Node& list) {
  return repeated.is_group() && AsGroup(repeated).field_count() == 1 && repeated.name() != "array" &&
         repeated.name() != list.name() + "_tuple";
}

class SchemaReader {
 public:
  SchemaReader(const pq::SchemaDescriptor& schema, const ReadOptions& options) : schema_(schema), options_(options) {}

  FileColumn Struct(const GroupNode& group, Levels levels, int depth) const {
    FileColumn column{.name = group.name(), .levels = levels};
    for (int index = 0; index < group.field_count(); ++index) {
      column.children.push_back(Member(*group.field(index), levels, depth + 1));
    }
    column.type = depth > 0 && group.logical_type()->is_variant() ? TypeId::kVariant : column.TypeOfChildren();
    return column;
  }

 private:
  FileColumn Member(const Node& node, Levels levels, int depth) const {
    if (depth > DataType::kMaxNesting) FailCorrupt("its columns nest too deeply");
    if (node.is_repeated()) return List(node.name(), levels, Content(node, OfElements(levels), depth));
    if (node.is_optional()) ++levels.not_null;
    return Content(node, levels, depth);
  }

  /// Whether it repeats or may be NULL is already in `levels`.
  FileColumn Content(const Node& node, Levels levels, int depth) const {
    if (node.is_primitive()) return Leaf(static_cast<const pq::schema::PrimitiveNode&>(node), levels);
    const GroupNode& group = AsGroup(node);
    const bool is_list = node.logical_type()->is_list();
    const bool is_map = node.logical_type()->is_map() || node.converted_type() == pq::ConvertedType::MAP_KEY_VALUE;
    if (!is_list && !is_map) return Struct(group, levels, depth);
    if (group.field_count() != 1 || !group.field(0)->is_repeated()) FailCorrupt("a list or map has no repeated field");
    const Node& repeated = *group.field(0);
    if (is_map) return Map(node.name(), levels, repeated, depth);
    if (!WrapsElement(repeated, node))
      return List(node.name(), levels, Content(repeated, OfElements(levels), depth + 1));
    return List(node.name(), levels, Member(*AsGroup(repeated).field(0), OfElements(levels), depth + 1));
  }

  FileColumn Leaf(const pq::schema::PrimitiveNode& node, Levels levels) const {
    const std::optional<DataType> type = LeafType(node, options_);
    return {.name = node.name(),
            .type = type.value_or(TypeId::kNull),
            .unreadable = type.has_value() ? "" : node.logical_type()->ToString(),
            .levels = levels,
            .leaf = schema_.ColumnIndex(node)};
  }

  static FileColumn List(const std::string& name, Levels levels, FileColumn element) {
    FileColumn list{.name = name, .type = DataType::Array(element.type), .levels = levels};
    list.children.push_back(std::move(element));
    return list;
  }

  FileColumn Map(const std::string& name, Levels levels, const Node& entry, int depth) const {
    if (!entry.is_group() || AsGroup(entry).field_count() != 2) FailCorrupt("a map lacks its keys or values");
    FileColumn map = List(name, levels, Struct(AsGroup(entry), OfElements(levels), depth + 1));
    const std::vector<FileColumn>& parts = map.children.front().children;
    map.type = DataType::Map(parts[0].type, parts[1].type);
    return map;
  }

  const pq::SchemaDescriptor& schema_;
  const ReadOptions& options_;
};

std::optional<std::string> FindNote(const pq::FileMetaData& footer, const std::string& key) {
  const auto& notes = footer.key_value_metadata();
  const int index = notes != nullptr ? notes->FindKey(key) : -1;
  return index >= 0 ? std::optional(notes->value(index)) : std::nullopt;
}

/// As in Spark, a note that cannot be understood gives way to Parquet's own schema.
std::optional<DataType> NotedType(const pq::FileMetaData& footer) {
  try {
    return FindNote(footer, kSchemaKey).and_then(ParseTypeJson);
  } catch (const QueryError&) {
    return std::nullopt;
  }
}

}  // namespace

DataType FileColumn::TypeOfChildren() const {
  Schema fields;
  for (const FileColumn& child : children) fields.push_back({child.name, child.type});
  return DataType::Struct(std::move(fields));
}

FileColumn DescribeColumns(const pq::FileMetaData& footer, const ReadOptions& options) {
  return SchemaReader(*footer.schema(), options).Struct(*footer.schema()->group_node(), {}, 0);
}

void CheckReadable(const FileColumn& column, const std::string& path) {
  for (const FileColumn& child : column.children) CheckReadable(child, path);
  if (column.unreadable.empty()) return;
  const bool has_nanos = column.unreadable.starts_with("Timestamp");
  Fail(kIllegalType, "The column {} of {} has the Parquet type {}, for which Spark has none. {}",
       QuoteName(column.name), path, column.unreadable,
       has_nanos ? "Write it in microseconds, or set spark.sql.legacy.parquet.nanosAsLong=true."
                 : "Give a schema without it.");
}

Schema SchemaOfFile(const pq::FileMetaData& footer, const ReadOptions& options, const std::string& path) {
  std::optional<DataType> type = NotedType(footer);
  if (!type.has_value() || !type->Is(TypeId::kStruct)) {
    const FileColumn columns = DescribeColumns(footer, options);
    CheckReadable(columns, path);
    type = columns.type;
  }
  const DataType nullable = type->AsNullable();
  return {nullable.fields().begin(), nullable.fields().end()};
}

Calendars CalendarsOf(const pq::FileMetaData& footer, const ReadOptions& options) {
  Calendars calendars = options.calendars;
  if (const std::optional<std::string> version = FindNote(footer, kVersionKey)) {
    const auto calendar = [&](std::string_view first_gregorian_version, const std::string& key) {
      return *version < first_gregorian_version || FindNote(footer, key) ? Calendar::kJulian : Calendar::kGregorian;
    };
    calendars.datetimes = calendar("3.0.0", kJulianKey);
    calendars.int96 = calendar("3.1.0", kJulianInt96Key);
  }
  calendars.zone = FindNote(footer, kTimeZoneKey).and_then(TimeZone::Find).value_or(calendars.zone);
  return calendars;
}

}  // namespace firesteel::core::parquet_files
