#include "sources/parquet/write_schema.h"

#include <parquet/schema.h>

#include "column/variant.h"
#include "sources/file_table.h"
#include "sources/parquet/library.h"
#include "sources/stored_decimals.h"

namespace firesteel::core::parquet_files {
namespace {

using pq::LogicalType;
using pq::Repetition;
using pq::schema::GroupNode;
using pq::schema::NodePtr;
using pq::schema::NodeVector;

struct LeafType {
  pq::Type::type physical;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  int length = -1;
};

LeafType DecimalType(const DataType& type, const WriteOptions& options) {
  constexpr int kMostDigitsInInt = 9;
  const auto logical = LogicalType::Decimal(type.precision(), type.scale());
  if (options.uses_legacy_layout || type.precision() > DataType::kMaxShortPrecision) {
    return {pq::Type::FIXED_LEN_BYTE_ARRAY, logical, BytesForDigits(type.precision())};
  }
  return {type.precision() <= kMostDigitsInInt ? pq::Type::INT32 : pq::Type::INT64, logical};
}

std::optional<LeafType> FindLeafType(const DataType& type, const WriteOptions& options) {
  switch (type.id()) {
    case TypeId::kNull:
      return LeafType{pq::Type::BOOLEAN, LogicalType::Null()};
    case TypeId::kBoolean:
      return LeafType{pq::Type::BOOLEAN};
    case TypeId::kByte:
    case TypeId::kShort:
      return LeafType{pq::Type::INT32, LogicalType::Int(type.Is(TypeId::kByte) ? 8 : 16, /*is_signed=*/true)};
    case TypeId::kInt:
    case TypeId::kYearMonthInterval:
      return LeafType{pq::Type::INT32};
    case TypeId::kLong:
    case TypeId::kDayTimeInterval:
      return LeafType{pq::Type::INT64};
    case TypeId::kDecimal:
      return DecimalType(type, options);
    case TypeId::kFloat:
      return LeafType{pq::Type::FLOAT};
    case TypeId::kDouble:
      return LeafType{pq::Type::DOUBLE};
    case TypeId::kString:
      return LeafType{pq::Type::BYTE_ARRAY, LogicalType::String()};
    case TypeId::kBinary:
      return LeafType{pq::Type::BYTE_ARRAY};
    case TypeId::kDate:
      return LeafType{pq::Type::INT32, LogicalType::Date()};
    case TypeId::kTimestamp: {
      if (options.timestamps == TimestampLayout::kInt96) return LeafType{pq::Type::INT96};
      const bool in_millis = options.timestamps == TimestampLayout::kMillis;
      const auto unit = in_millis ? LogicalType::TimeUnit::MILLIS : LogicalType::TimeUnit::MICROS;
      return LeafType{pq::Type::INT64, LogicalType::Timestamp(/*is_adjusted_to_utc=*/true, unit)};
    }
    case TypeId::kTimestampNtz:
      return LeafType{pq::Type::INT64,
                      LogicalType::Timestamp(/*is_adjusted_to_utc=*/false, LogicalType::TimeUnit::MICROS)};
    case TypeId::kTime:
      return LeafType{pq::Type::INT64, LogicalType::Time(/*is_adjusted_to_utc=*/false, LogicalType::TimeUnit::MICROS)};
    default:
      return std::nullopt;
  }
}

/// `column` is the one that `field` is part of.
NodePtr ToNode(const Field& field, const Field& column, const WriteOptions& options) {
  const DataType& type = field.type;
  const Repetition::type repetition = field.nullable ? Repetition::OPTIONAL : Repetition::REQUIRED;
  if (type.Is(TypeId::kVariant)) {
    NodeVector parts;
    for (const Field& part : VariantStructType().fields()) parts.push_back(ToNode(part, column, options));
    return GroupNode::Make(field.name, repetition, parts, LogicalType::Variant());
  }
  if (!type.IsNested()) {
    const std::optional<LeafType> leaf = FindLeafType(type, options);
    if (!leaf.has_value()) FailUnsupportedColumn("Parquet", column);
    return pq::schema::PrimitiveNode::Make(field.name, repetition, leaf->logical, leaf->physical, leaf->length);
  }
  if (type.Is(TypeId::kArray)) {
    const bool is_legacy = options.uses_legacy_layout;
    const NodePtr element =
        ToNode({is_legacy ? "array" : "element", type.element(), type.contains_null()}, column, options);
    const NodePtr repeated = GroupNode::Make(is_legacy ? "bag" : "list", Repetition::REPEATED, {element});
    return GroupNode::Make(field.name, repetition, {repeated}, LogicalType::List());
  }
  NodeVector fields;
  for (const Field& part : (type.Is(TypeId::kMap) ? type.element() : type).fields()) {
    fields.push_back(ToNode(part, column, options));
  }
  if (fields.empty()) FailUnsupportedColumn("Parquet", column);
  if (type.Is(TypeId::kStruct)) return GroupNode::Make(field.name, repetition, fields);
  const NodePtr entries = GroupNode::Make("key_value", Repetition::REPEATED, fields);
  return GroupNode::Make(field.name, repetition, {entries}, LogicalType::Map());
}

}  // namespace

std::shared_ptr<GroupNode> ToParquetSchema(const Schema& schema, const WriteOptions& options) {
  NodeVector columns;
  for (const Field& column : schema) columns.push_back(ToNode(column, column, options));
  return std::static_pointer_cast<GroupNode>(GroupNode::Make("spark_schema", Repetition::REQUIRED, columns));
}

}  // namespace firesteel::core::parquet_files
