#include "sources/parquet/value_decoder.h"

#include <parquet/encoding.h>
#include <parquet/schema.h>

#include <cstring>

#include "base/time_units.h"
#include "column/vector_builder.h"
#include "formats/calendar.h"
#include "sources/calendars.h"
#include "sources/column_matching.h"
#include "sources/parquet/library.h"
#include "sources/parquet/slots.h"
#include "sources/stored_decimals.h"

// Values are first decoded as they are stored, with each kind of byte string as BINARY, and then given their meaning.
namespace firesteel::core::parquet_files {
namespace {

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

void RequireBytes(const Buffer& bytes, size_t needed) {
  if (bytes.size() < needed) FailCorrupt("a page has fewer values than it says");
}

DataType RawType(pq::Type::type physical) {
  constexpr TypeId kTypes[] = {TypeId::kBoolean, TypeId::kInt,   TypeId::kLong,
                               TypeId::kBinary,  TypeId::kFloat, TypeId::kDouble};
  return physical <= pq::Type::DOUBLE ? kTypes[physical] : TypeId::kBinary;
}

Vector PlainBooleans(const Buffer& bytes, size_t count) {
  RequireBytes(bytes, (count + 7) / 8);
  Buffer values = Buffer::Allocate(count);
  for (size_t row = 0; row < count; ++row) {
    values.mutable_data<uint8_t>()[row] = (bytes.data<uint8_t>()[row / 8] >> (row % 8)) & 1U;
  }
  return Vector::Flat(TypeId::kBoolean, count, std::move(values));
}

Vector PlainStrings(const Buffer& bytes, size_t count) {
  RequireBytes(bytes, count * sizeof(uint32_t));
  Buffer values = Buffer::Allocate<StringRef>(count);
  auto* const strings = values.mutable_data<StringRef>();
  const char* const page = bytes.data();
  size_t offset = 0;
  for (size_t row = 0; row < count; ++row) {
    const size_t size = Load<uint32_t>(page + offset);  // The buffer's padding covers a length that is cut off.
    offset += sizeof(uint32_t) + size;
    RequireBytes(bytes, offset);
    strings[row] = StringRef::FromPadded(page + offset - size, size);
  }
  return Vector::Strings(TypeId::kBinary, count, std::move(values), {}, {bytes});
}

Vector FixedStrings(const Buffer& bytes, size_t count, size_t width) {
  RequireBytes(bytes, count * width);
  Buffer values = Buffer::Allocate<StringRef>(count);
  for (size_t row = 0; row < count; ++row) {
    values.mutable_data<StringRef>()[row] = StringRef::FromPadded(bytes.data() + (row * width), width);
  }
  return Vector::Strings(TypeId::kBinary, count, std::move(values), {}, {bytes});
}

Vector DecodePlain(const pq::ColumnDescriptor& descriptor, const Buffer& bytes, size_t count) {
  switch (descriptor.physical_type()) {
    case pq::Type::BOOLEAN:
      return PlainBooleans(bytes, count);
    case pq::Type::BYTE_ARRAY:
      return PlainStrings(bytes, count);
    case pq::Type::INT96:
      return FixedStrings(bytes, count, kInt96Bytes);
    case pq::Type::FIXED_LEN_BYTE_ARRAY:
      return FixedStrings(bytes, count, descriptor.type_length());
    default:
      const DataType type = RawType(descriptor.physical_type());
      RequireBytes(bytes, count * ByteWidth(type.physical()));
      return Vector::Flat(type, count, bytes);
  }
}

template <typename Physical>
Vector DecodeInLibrary(const pq::ColumnDescriptor& descriptor, pq::Encoding::type encoding, const Buffer& bytes,
                       size_t count) {
  using Raw = Physical::c_type;
  const auto decoder = pq::MakeTypedDecoder<Physical>(encoding, &descriptor, BudgetPool());
  decoder->SetData(static_cast<int>(count), bytes.data<uint8_t>(), static_cast<int>(bytes.size()));
  Buffer values = Buffer::Allocate<Raw>(count);
  Raw* const raw = values.mutable_data<Raw>();
  if (decoder->Decode(raw, static_cast<int>(count)) != static_cast<int>(count)) FailCorrupt("a page ends early");
  if constexpr (std::is_arithmetic_v<Raw>) {
    return Vector::Flat(RawType(Physical::type_num), count, std::move(values));
  } else {
    VectorBuilder strings(TypeId::kBinary, count);  // The bytes belong to the decoder.
    for (const Raw& value : std::span(raw, count)) {
      size_t size = descriptor.type_length();
      if constexpr (std::is_same_v<Raw, pq::ByteArray>) size = value.len;
      strings.AppendString({reinterpret_cast<const char*>(value.ptr), size});
    }
    return strings.Finish();
  }
}

Vector DecodeRaw(const pq::ColumnDescriptor& descriptor, pq::Encoding::type encoding, const Buffer& bytes,
                 size_t count) {
  if (encoding == pq::Encoding::PLAIN || count == 0) return DecodePlain(descriptor, bytes, count);
  switch (descriptor.physical_type()) {
    case pq::Type::BOOLEAN:
      return DecodeInLibrary<pq::BooleanType>(descriptor, encoding, bytes, count);
    case pq::Type::INT32:
      return DecodeInLibrary<pq::Int32Type>(descriptor, encoding, bytes, count);
    case pq::Type::INT64:
      return DecodeInLibrary<pq::Int64Type>(descriptor, encoding, bytes, count);
    case pq::Type::FLOAT:
      return DecodeInLibrary<pq::FloatType>(descriptor, encoding, bytes, count);
    case pq::Type::DOUBLE:
      return DecodeInLibrary<pq::DoubleType>(descriptor, encoding, bytes, count);
    case pq::Type::BYTE_ARRAY:
      return DecodeInLibrary<pq::ByteArrayType>(descriptor, encoding, bytes, count);
    case pq::Type::FIXED_LEN_BYTE_ARRAY:
      return DecodeInLibrary<pq::FLBAType>(descriptor, encoding, bytes, count);
    default:
      FailCorrupt("a page has an encoding that its type cannot have");
  }
}

int64_t FromInt96(const StringRef& stored) {
  const char* const bytes = stored.view().data();
  const auto days = static_cast<uint64_t>(Load<int32_t>(bytes + sizeof(int64_t)) - kJulianDayOfEpoch);
  return static_cast<int64_t>((days * kMicrosPerDay) + (Load<int64_t>(bytes) / kNanosPerMicro));
}

/// Gives the integers that `value_of` finds in the raw slots the width that `type` has.
template <typename Raw, typename ValueOf>
Vector ToIntegers(const Vector& raw, const DataType& type, const ValueOf& value_of) {
  const auto convert = [&]<typename T> {
    return ConvertSlots<Raw>(raw, type, [&](const Raw& slot) { return static_cast<T>(value_of(slot)); });
  };
  if (type.physical() == PhysicalType::kInt128) return convert.template operator()<Int128>();
  return VisitIntegerType(type.physical(), convert);
}

Vector Scaled(const Vector& raw, const DataType& type, int64_t factor) {
  return ConvertSlots<int64_t>(raw, type, [factor](int64_t value) {
    if (__builtin_mul_overflow(value, factor, &value)) FailCorrupt("a time lies beyond the range of its type");
    return value;
  });
}

bool IsStoredAlike(const DataType& stored, const DataType& wanted) {
  if (stored.physical() != wanted.physical()) return false;
  if (stored.Is(TypeId::kDecimal) || wanted.Is(TypeId::kDecimal)) {
    return stored.id() == wanted.id() && stored.scale() == wanted.scale() && stored.precision() <= wanted.precision();
  }
  if (stored.Is(TypeId::kBoolean) || wanted.Is(TypeId::kBoolean)) return stored.id() == wanted.id();
  return true;
}

}  // namespace

bool CanReadAs(const DataType& stored, const DataType& wanted) {
  return !wanted.IsNested() && !wanted.Is(TypeId::kVariant) &&
         (IsStoredAlike(stored, wanted) || Widens(stored, wanted));
}

ValueDecoder::ValueDecoder(const pq::ColumnDescriptor& descriptor, DataType stored, DataType wanted,
                           const Calendars& calendars, const Settings& settings)
    : descriptor_(descriptor),
      stored_(std::move(stored)),
      wanted_(std::move(wanted)),
      calendar_(descriptor.physical_type() == pq::Type::INT96 ? calendars.int96 : calendars.datetimes),
      zone_(calendars.zone) {
  if (!IsStoredAlike(stored_, wanted_)) widen_ = BindCast(stored_, wanted_, ErrorMode::kAnsi, settings);
}

bool ValueDecoder::KeepsOrder() const {
  if (stored_.IsDatetime() && calendar_ != Calendar::kGregorian) return false;
  // Statistics leave NaN out.
  return !stored_.IsFloating() && !stored_.Is(TypeId::kBoolean) && !wanted_.IsCollated() &&
         descriptor_.physical_type() != pq::Type::INT96;
}

Vector ValueDecoder::Decode(pq::Encoding::type encoding, const Buffer& bytes, size_t count) const {
  const Vector stored = ToStoredType(DecodeRaw(descriptor_, encoding, bytes, count));
  const Vector values = Rebase(stored, calendar_, zone_, Direction::kRead);
  return widen_ ? widen_(values).Flatten() : values.WithType(wanted_);
}

Vector ValueDecoder::ToStoredType(const Vector& raw) const {
  const pq::LogicalType& logical = *descriptor_.logical_type();
  if (IsInMillis(logical)) return Scaled(raw, stored_, kMicrosPerMilli);
  if (stored_.Is(TypeId::kTime)) return Scaled(raw, stored_, kNanosPerMicro);
  if (raw.type().physical() == stored_.physical()) return raw.WithType(stored_);
  if (descriptor_.physical_type() == pq::Type::INT96) return ConvertSlots<StringRef>(raw, stored_, FromInt96);
  if (raw.type().Is(TypeId::kBinary))
    return ToIntegers<StringRef>(raw, stored_, [](const StringRef& bytes) { return FromBigEndian(bytes.view()); });
  const bool is_unsigned = descriptor_.sort_order() == pq::SortOrder::UNSIGNED;
  if (raw.type().Is(TypeId::kInt)) {
    return is_unsigned ? ToIntegers<uint32_t>(raw, stored_, std::identity())
                       : ToIntegers<int32_t>(raw, stored_, std::identity());
  }
  return is_unsigned ? ToIntegers<uint64_t>(raw, stored_, std::identity())
                     : ToIntegers<int64_t>(raw, stored_, std::identity());
}

}  // namespace firesteel::core::parquet_files
