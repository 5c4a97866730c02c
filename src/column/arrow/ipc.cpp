#include "column/arrow/ipc.h"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "base/threads.h"
#include "column/arrow/array_buffers.h"
#include "column/variant.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedArrowType{"UNSUPPORTED_ARROWTYPE", "0A000", ErrorKind::kUnsupported};

/// In the metadata of the field `metadata` of a struct that stands for a variant.
constexpr const char* kVariantMark = "variant";

using ArrowType = std::shared_ptr<arrow::DataType>;
using ArrowArray = std::shared_ptr<arrow::Array>;

void Require(const arrow::Status& status, const ErrorClass& error_class) {
  if (!status.ok()) Fail(error_class, "Arrow reports: {}", status.message());
}

template <typename T>
T ValueOf(arrow::Result<T> result, const ErrorClass& error_class) {
  Require(result.status(), error_class);
  return std::move(result).MoveValueUnsafe();
}

// Types.

ArrowType ToArrowType(const DataType& type, const ArrowOptions& options);

arrow::FieldVector ToArrowFields(std::span<const Field> fields, const ArrowOptions& options) {
  arrow::FieldVector converted;
  for (const Field& field : fields) {
    const bool nullable = field.nullable || field.type.Is(TypeId::kNull);
    converted.push_back(arrow::field(field.name, ToArrowType(field.type, options), nullable));
  }
  return converted;
}

arrow::FieldVector WithDistinctNames(arrow::FieldVector fields) {
  std::map<std::string, std::vector<size_t>> positions;
  for (size_t i = 0; i < fields.size(); ++i) positions[fields[i]->name()].push_back(i);
  for (const auto& [name, sharers] : positions) {
    if (sharers.size() == 1) continue;
    for (size_t i = 0; i < sharers.size(); ++i) {
      fields[sharers[i]] = fields[sharers[i]]->WithName(Format("{}_{}", name, i));
    }
  }
  return fields;
}

ArrowType ToArrowType(const DataType& type, const ArrowOptions& options) {
  switch (type.id()) {
    case TypeId::kNull:
      return arrow::null();
    case TypeId::kBoolean:
      return arrow::boolean();
    case TypeId::kByte:
      return arrow::int8();
    case TypeId::kShort:
      return arrow::int16();
    case TypeId::kInt:
      return arrow::int32();
    case TypeId::kLong:
      return arrow::int64();
    case TypeId::kDecimal:
      return arrow::decimal128(std::max(type.precision(), 1), type.scale());
    case TypeId::kFloat:
      return arrow::float32();
    case TypeId::kDouble:
      return arrow::float64();
    case TypeId::kString:
      return options.large_var_types ? arrow::large_utf8() : arrow::utf8();
    case TypeId::kBinary:
      return options.large_var_types ? arrow::large_binary() : arrow::binary();
    case TypeId::kDate:
      return arrow::date32();
    case TypeId::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO, options.time_zone);
    case TypeId::kTimestampNtz:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeId::kTime:
      return arrow::time64(arrow::TimeUnit::NANO);
    case TypeId::kVariant: {
      arrow::FieldVector fields = ToArrowFields(VariantStructType().fields(), options);
      fields.back() = fields.back()->WithMetadata(arrow::key_value_metadata({kVariantMark}, {"true"}));
      return arrow::struct_(fields);
    }
    case TypeId::kYearMonthInterval:
      return arrow::month_interval();
    case TypeId::kDayTimeInterval:
      return arrow::duration(arrow::TimeUnit::MICRO);
    case TypeId::kCalendarInterval:
      return arrow::month_day_nano_interval();
    case TypeId::kArray:
      return arrow::list(ToArrowFields(type.fields(), options).front());
    case TypeId::kMap:
      return std::make_shared<arrow::MapType>(ToArrowFields(type.fields(), options).front());
    case TypeId::kStruct:
      return arrow::struct_(WithDistinctNames(ToArrowFields(type.fields(), options)));
  }
  FailInternally("each type has an Arrow type");
}

bool IsVariant(const arrow::DataType& type) {
  if (type.num_fields() != 2 || type.field(0)->name() != "value" || type.field(1)->name() != "metadata") return false;
  return type.field(1)->HasMetadata() && type.field(1)->metadata()->Contains(kVariantMark);
}

DataType FromArrowType(const arrow::DataType& type);

Schema FromArrowFields(const arrow::FieldVector& fields) {
  Schema schema;
  for (const auto& field : fields) schema.push_back({field->name(), FromArrowType(*field->type()), field->nullable()});
  return schema;
}

DataType FromArrowType(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::NA:
      return TypeId::kNull;
    case arrow::Type::BOOL:
      return TypeId::kBoolean;
    case arrow::Type::INT8:
      return TypeId::kByte;
    case arrow::Type::INT16:
      return TypeId::kShort;
    case arrow::Type::INT32:
      return TypeId::kInt;
    case arrow::Type::INT64:
      return TypeId::kLong;
    case arrow::Type::FLOAT:
      return TypeId::kFloat;
    case arrow::Type::DOUBLE:
      return TypeId::kDouble;
    case arrow::Type::DECIMAL32:
    case arrow::Type::DECIMAL64:
    case arrow::Type::DECIMAL128:
    case arrow::Type::DECIMAL256: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return DataType::Decimal(decimal.precision(), decimal.scale());
    }
    case arrow::Type::STRING:
    case arrow::Type::LARGE_STRING:
    case arrow::Type::STRING_VIEW:
      return TypeId::kString;
    case arrow::Type::BINARY:
    case arrow::Type::LARGE_BINARY:
    case arrow::Type::BINARY_VIEW:
    case arrow::Type::FIXED_SIZE_BINARY:
      return TypeId::kBinary;
    case arrow::Type::DATE32:
    case arrow::Type::DATE64:
      return TypeId::kDate;
    case arrow::Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty() ? TypeId::kTimestampNtz
                                                                               : TypeId::kTimestamp;
    case arrow::Type::TIME32:
    case arrow::Type::TIME64:
      return TypeId::kTime;
    case arrow::Type::INTERVAL_MONTHS:
      return TypeId::kYearMonthInterval;
    case arrow::Type::DURATION:
      return TypeId::kDayTimeInterval;
    case arrow::Type::INTERVAL_MONTH_DAY_NANO:
      return TypeId::kCalendarInterval;
    case arrow::Type::LIST:
    case arrow::Type::LARGE_LIST:
    case arrow::Type::FIXED_SIZE_LIST:
      return DataType::Array(FromArrowType(*type.field(0)->type()), type.field(0)->nullable());
    case arrow::Type::MAP: {
      const Schema entry = FromArrowFields(type.field(0)->type()->fields());
      return DataType::Map(entry[0].type, entry[1].type, entry[1].nullable);
    }
    case arrow::Type::STRUCT:
      return IsVariant(type) ? TypeId::kVariant : DataType::Struct(FromArrowFields(type.fields()));
    case arrow::Type::DICTIONARY:
      return FromArrowType(*static_cast<const arrow::DictionaryType&>(type).value_type());
    default:
      Fail(kUnsupportedArrowType, "The Arrow type {} has no Spark type.", type.ToString());
  }
}

// Writing.

class SharedBytes final : public arrow::MutableBuffer {
 public:
  explicit SharedBytes(core::Buffer bytes)
      : MutableBuffer(bytes.mutable_data<uint8_t>(), static_cast<int64_t>(bytes.size())), bytes_(std::move(bytes)) {}

 private:
  core::Buffer bytes_;
};

std::shared_ptr<arrow::ArrayData> ToArrayData(const ArrowType& type, const ArrayBuffers& array) {
  arrow::BufferVector buffers;
  for (const Buffer& buffer : array.buffers) {
    buffers.push_back(buffer.exists() ? std::make_shared<SharedBytes>(buffer) : nullptr);
  }
  arrow::ArrayDataVector children;
  for (int i = 0; i < type->num_fields(); ++i)
    children.push_back(ToArrayData(type->field(i)->type(), array.children[i]));
  return arrow::ArrayData::Make(type, static_cast<int64_t>(array.rows), std::move(buffers), std::move(children),
                                static_cast<int64_t>(array.null_count));
}

/// The continuation mark and a length of zero.
constexpr std::string_view kEndOfStream{"\xFF\xFF\xFF\xFF\0\0\0\0", 8};

// Reading.

ArrowArray CastTo(const ArrowArray& array, const ArrowType& type) {
  if (array->type()->Equals(type)) return array;
  arrow::compute::CastOptions options = arrow::compute::CastOptions::Safe();
  options.allow_time_truncate = true;  // Spark drops nanoseconds too.
  return ValueOf(arrow::compute::Cast(*array, type, options), kArrowTypeMismatch);
}

[[noreturn]] void FailMismatch(const arrow::Array& array, const DataType& wanted) {
  Fail(kArrowTypeMismatch, "Values of the Arrow type {} cannot be read as {}.", array.type()->ToString(),
       wanted.ToSql());
}

size_t RowsOf(int64_t length) {
  if (length > std::numeric_limits<int32_t>::max())
    Fail(kInvalidArrowData, "{} rows are too many for a batch.", length);
  return static_cast<size_t>(length);
}

Buffer NullsOf(const arrow::Array& array) {
  if (array.null_count() == 0) return {};
  return UnpackBits(array.null_bitmap_data(), array.offset(), array.length(), /*inverted=*/true);
}

/// `excused` rows are NULL because the struct that they are in is.
void CheckNulls(const arrow::Array& array, const Field& field, int64_t excused = 0) {
  if (!field.nullable && !field.type.Is(TypeId::kNull) && array.ComputeLogicalNullCount() > excused) {
    Fail(kArrowTypeMismatch, "{} has a NULL, but is declared NOT NULL.", QuoteName(field.name));
  }
}

Vector Import(const ArrowArray& array, const DataType& wanted, ArrowCast cast);

Vector ImportStruct(const arrow::Array& array, const DataType& wanted, ArrowCast cast) {
  if (array.type_id() != arrow::Type::STRUCT || std::cmp_not_equal(array.num_fields(), wanted.fields().size())) {
    FailMismatch(array, wanted);
  }
  std::vector<Vector> fields;
  for (int index = 0; const Field& field : wanted.fields()) {
    const ArrowArray values =
        ValueOf(static_cast<const arrow::StructArray&>(array).GetFlattenedField(index++), kInvalidArrowData);
    CheckNulls(*values, field, array.null_count());
    fields.push_back(Import(values, field.type, cast));
  }
  return Vector::Struct(wanted, array.length(), NullsOf(array), std::move(fields));
}

template <typename Lists>
Vector ImportListsOf(const arrow::Array& array, const DataType& wanted, ArrowCast cast) {
  const auto& lists = static_cast<const Lists&>(array);
  CheckNulls(*lists.values(), wanted.fields().front());
  Vector elements = Import(lists.values(), wanted.element(), cast);
  Buffer entries = Buffer::Allocate<ListEntry>(lists.length());
  for (int64_t row = 0; row < lists.length(); ++row) {
    entries.mutable_data<ListEntry>()[row] = {static_cast<uint32_t>(lists.value_offset(row)),
                                              static_cast<uint32_t>(lists.value_length(row))};
  }
  return Vector::List(wanted, lists.length(), std::move(entries), NullsOf(lists), std::move(elements));
}

Vector ImportLists(const arrow::Array& array, const DataType& wanted, ArrowCast cast) {
  switch (array.type_id()) {
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      return ImportListsOf<arrow::ListArray>(array, wanted, cast);
    case arrow::Type::LARGE_LIST:
      return ImportListsOf<arrow::LargeListArray>(array, wanted, cast);
    case arrow::Type::FIXED_SIZE_LIST:
      return ImportListsOf<arrow::FixedSizeListArray>(array, wanted, cast);
    default:
      FailMismatch(array, wanted);
  }
}

template <typename Strings>
Vector ImportStrings(const arrow::Array& array, const DataType& wanted) {
  const auto& strings = static_cast<const Strings&>(array);
  const std::span offsets(strings.raw_value_offsets(), strings.length() + 1);
  return StringsFromOffsets(wanted, offsets, reinterpret_cast<const char*>(strings.raw_data()), NullsOf(strings));
}

/// The Arrow type from which `wanted` is copied, chosen so that most arrays have it already.
ArrowType StorageType(const arrow::DataType& given, const DataType& wanted) {
  if (given.id() == arrow::Type::TIMESTAMP && (wanted.Is(TypeId::kTimestamp) || wanted.Is(TypeId::kTimestampNtz))) {
    return arrow::timestamp(arrow::TimeUnit::MICRO, static_cast<const arrow::TimestampType&>(given).timezone());
  }
  return ToArrowType(wanted, {.large_var_types = !arrow::is_binary_like(given.id())});
}

Vector ImportScalars(const ArrowArray& given, const DataType& wanted, ArrowCast cast) {
  const ArrowType storage = StorageType(*given->type(), wanted);
  if (cast == ArrowCast::kNone && given->type_id() != storage->id() && !wanted.Is(FromArrowType(*given->type()).id())) {
    FailMismatch(*given, wanted);
  }
  const ArrowArray array = CastTo(given, storage);
  if (arrow::is_binary_like(storage->id())) return ImportStrings<arrow::BinaryArray>(*array, wanted);
  if (arrow::is_large_binary_like(storage->id())) return ImportStrings<arrow::LargeBinaryArray>(*array, wanted);
  if (wanted.Is(TypeId::kNull)) return Vector::Null(wanted, array->length());
  const uint8_t* values = array->data()->buffers[1]->data();
  Buffer slots = wanted.Is(TypeId::kBoolean)
                     ? UnpackBits(values, array->offset(), array->length(), /*inverted=*/false)
                     : SlotsFromArrow(wanted, values + (array->offset() * storage->byte_width()), array->length());
  return Vector::Flat(wanted, array->length(), std::move(slots), NullsOf(*array));
}

Vector Import(const ArrowArray& array, const DataType& wanted, ArrowCast cast) {
  const size_t rows = RowsOf(array->length());
  if (rows == 0) return Vector::FromValues(wanted, {});
  if (array->type_id() == arrow::Type::NA) return Vector::Null(wanted, rows);
  if (array->type_id() == arrow::Type::DICTIONARY) {
    return Import(CastTo(array, static_cast<const arrow::DictionaryType&>(*array->type()).value_type()), wanted, cast);
  }
  if (wanted.Is(TypeId::kVariant))
    return VariantsFromStructs(ImportStruct(*array, VariantStructType().AsNullable(), cast));
  if (wanted.Is(TypeId::kStruct)) return ImportStruct(*array, wanted, cast);
  return wanted.IsNested() ? ImportLists(*array, wanted, cast) : ImportScalars(array, wanted, cast);
}

std::shared_ptr<arrow::RecordBatchReader> OpenStream(std::string_view stream) {
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const auto input = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(stream));
  return ValueOf(arrow::ipc::RecordBatchStreamReader::Open(input, options), kInvalidArrowData);
}

std::vector<Batch> ReadBatches(arrow::RecordBatchReader& reader, const Schema& wanted, ArrowCast cast) {
  if (std::cmp_not_equal(reader.schema()->num_fields(), wanted.size())) {
    Fail(kArrowTypeMismatch, "The data has {} columns, but its schema has {}.", reader.schema()->num_fields(),
         wanted.size());
  }
  std::vector<Batch> batches;
  while (const std::shared_ptr<arrow::RecordBatch> batch = ValueOf(reader.Next(), kInvalidArrowData)) {
    Require(batch->ValidateFull(), kInvalidArrowData);
    if (batch->num_rows() <= 0) continue;
    std::vector<Vector> columns;
    for (int index = 0; const Field& field : wanted) {
      const ArrowArray array = batch->column(index++);
      CheckNulls(*array, field);
      columns.push_back(Import(array, field.type, cast));
    }
    batches.emplace_back(std::move(columns), RowsOf(batch->num_rows()));
  }
  return batches;
}

}  // namespace

struct ArrowWriter::Layout {
  Schema schema;
  bool large_var_types = false;
  std::shared_ptr<arrow::Schema> arrow_schema;
  std::shared_ptr<arrow::Buffer> schema_message;
};

ArrowWriter::ArrowWriter(const Schema& schema, const ArrowOptions& options) {
  const std::shared_ptr<arrow::Schema> arrow_schema = arrow::schema(ToArrowFields(schema, options));
  const auto message = ValueOf(arrow::ipc::SerializeSchema(*arrow_schema, arrow::system_memory_pool()), kInternalError);
  layout_ = std::make_shared<Layout>(schema, options.large_var_types, arrow_schema, message);
}

Buffer ArrowWriter::Write(std::span<const Batch> batches, size_t threads) const {
  const Schema& schema = layout_->schema;
  arrow::ArrayDataVector columns(schema.size());
  ParallelFor(threads, schema.size(), [&](size_t index) {
    std::vector<Vector> parts;
    for (const Batch& batch : batches) parts.push_back(batch.column(index));
    columns[index] = ToArrayData(layout_->arrow_schema->field(static_cast<int>(index))->type(),
                                 ToArrayBuffers(schema[index].type, std::move(parts), layout_->large_var_types));
  });
  int64_t rows = 0;
  for (const Batch& batch : batches) rows += static_cast<int64_t>(batch.size());

  arrow::ipc::IpcWriteOptions options;
  options.max_recursion_depth = 2 * DataType::kMaxNesting;
  options.memory_pool = arrow::system_memory_pool();
  arrow::ipc::IpcPayload payload;
  const auto batch = arrow::RecordBatch::Make(layout_->arrow_schema, rows, std::move(columns));
  Require(arrow::ipc::GetRecordBatchPayload(*batch, options, &payload), kInternalError);

  const Buffer stream =
      Buffer::Allocate(layout_->schema_message->size() + GetPayloadSize(payload, options) + kEndOfStream.size());
  arrow::io::FixedSizeBufferWriter output(std::make_shared<SharedBytes>(stream));
  int32_t metadata_length = 0;
  Require(output.Write(layout_->schema_message), kInternalError);
  Require(WriteIpcPayload(payload, options, &output, &metadata_length), kInternalError);
  Require(output.Write(kEndOfStream), kInternalError);
  return stream.Slice(0, ValueOf(output.Tell(), kInternalError));
}

ArrowRows ReadArrow(std::string_view stream) {
  const auto reader = OpenStream(stream);
  ArrowRows rows{.schema = FromArrowFields(reader->schema()->fields())};
  rows.batches = ReadBatches(*reader, rows.schema, ArrowCast::kNone);
  return rows;
}

std::vector<Batch> ReadArrowAs(std::string_view stream, const Schema& wanted, ArrowCast cast) {
  return ReadBatches(*OpenStream(stream), wanted, cast);
}

}  // namespace firesteel::core
