#include "sources/orc/types.h"

#include <algorithm>

#include "sources/module_support.h"
#include "sources/orc/format.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::orc_files {
namespace {

struct Scalar {
  TypeId id;
  orc::TypeKind kind;
  bool is_noted = false;  ///< Whether only Spark's note tells it from a plain integer.
};

/// The first entry for either side is the one that is chosen.
constexpr Scalar kScalars[] = {
    {TypeId::kBoolean, orc::BOOLEAN},
    {TypeId::kByte, orc::BYTE},
    {TypeId::kShort, orc::SHORT},
    {TypeId::kInt, orc::INT},
    {TypeId::kLong, orc::LONG},
    {TypeId::kFloat, orc::FLOAT},
    {TypeId::kDouble, orc::DOUBLE},
    {TypeId::kString, orc::STRING},
    {TypeId::kString, orc::VARCHAR},
    {TypeId::kString, orc::CHAR},
    {TypeId::kBinary, orc::BINARY},
    {TypeId::kDate, orc::DATE},
    {TypeId::kTimestamp, orc::TIMESTAMP},
    {TypeId::kTimestamp, orc::TIMESTAMP_INSTANT},
    {TypeId::kTimestampNtz, orc::LONG, true},
    {TypeId::kTime, orc::LONG, true},
    {TypeId::kDayTimeInterval, orc::LONG, true},
    {TypeId::kYearMonthInterval, orc::INT, true},
};

DataType ScalarType(const orc::Type& type) {
  const Scalar* scalar = std::ranges::find(kScalars, type.getKind(), &Scalar::kind);
  if (scalar == std::end(kScalars)) FailCorrupt(Format("Spark has no type for {}.", type.toString()));
  return type.hasAttributeKey(kSparkTypeKey) ? WithNotedType(scalar->id, type.getAttributeValue(kSparkTypeKey))
                                             : scalar->id;
}

DataType DecimalType(const orc::Type& type) {
  if (type.getPrecision() == 0) return DataType::Decimal(DataType::kMaxPrecision, kScaleOfOldDecimals);
  if (type.getPrecision() > DataType::kMaxPrecision || type.getScale() > type.getPrecision()) {
    FailCorrupt(Format("Spark has no type for {}.", type.toString()));
  }
  return DataType::Decimal(static_cast<int>(type.getPrecision()), static_cast<int>(type.getScale()));
}

DataType ToSparkType(const orc::Type& type, int depth) {
  if (depth >= DataType::kMaxNesting / 2) FailCorrupt("its columns nest too deeply");
  const auto part = [&](uint64_t index) { return ToSparkType(*type.getSubtype(index), depth + 1); };
  if (type.getKind() == orc::LIST) return DataType::Array(part(0));
  if (type.getKind() == orc::MAP) return DataType::Map(part(0), part(1));
  if (type.getKind() != orc::STRUCT) return type.getKind() == orc::DECIMAL ? DecimalType(type) : ScalarType(type);
  Schema fields;
  for (uint64_t index = 0; index < type.getSubtypeCount(); ++index) {
    fields.push_back({type.getFieldName(index), part(index)});
  }
  return DataType::Struct(std::move(fields));
}

/// `column` is the one that `type` is part of.
std::unique_ptr<orc::Type> ToOrcType(const DataType& type, const Field& column) {
  if (type.Is(TypeId::kDecimal)) return orc::createDecimalType(type.precision(), type.scale());
  if (type.Is(TypeId::kArray)) return orc::createListType(ToOrcType(type.element(), column));
  if (type.Is(TypeId::kMap)) return orc::createMapType(ToOrcType(type.key(), column), ToOrcType(type.value(), column));
  if (type.Is(TypeId::kStruct) && !type.fields().empty()) {
    std::unique_ptr<orc::Type> stored = orc::createStructType();
    for (const Field& field : type.fields()) stored->addStructField(field.name, ToOrcType(field.type, column));
    return stored;
  }
  const Scalar* scalar = std::ranges::find(kScalars, type.id(), &Scalar::id);
  if (scalar == std::end(kScalars)) FailUnsupportedColumn(kFormat, column);
  std::unique_ptr<orc::Type> stored = orc::createPrimitiveType(scalar->kind);
  if (scalar->is_noted) stored->setAttribute(kSparkTypeKey, type.ToString());
  return stored;
}

}  // namespace

DataType ToSparkType(const orc::Type& type) { return ToSparkType(type, 0); }

std::unique_ptr<orc::Type> ToOrcType(const Schema& schema) {
  std::unique_ptr<orc::Type> row = orc::createStructType();
  for (const Field& column : schema) row->addStructField(column.name, ToOrcType(column.type, column));
  return row;
}

}  // namespace firesteel::core::orc_files
