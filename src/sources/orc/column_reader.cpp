#include "sources/orc/column_reader.h"

#include <algorithm>
#include <limits>

#include "base/time_units.h"
#include "formats/calendar.h"
#include "sources/module_support.h"
#include "sources/orc/types.h"

namespace firesteel::core::orc_files {
namespace {

bool IsPresent(const orc::ColumnVectorBatch& batch, size_t row) { return !batch.hasNulls || batch.notNull[row] != 0; }

Buffer NullsOf(const orc::ColumnVectorBatch& batch, size_t rows) {
  if (!batch.hasNulls) return {};
  Buffer nulls = Buffer::Allocate(rows);
  std::transform(batch.notNull.data(), batch.notNull.data() + rows, nulls.mutable_data<uint8_t>(),
                 [](char present) { return present == 0 ? 1 : 0; });
  return nulls;
}

template <typename SlotAt>
Vector FlatOf(const DataType& type, const orc::ColumnVectorBatch& batch, size_t rows, const SlotAt& slot_at) {
  using Slot = decltype(slot_at(0));
  Buffer values = Buffer::Allocate<Slot>(rows);
  Slot* const slots = values.mutable_data<Slot>();
  for (size_t row = 0; row < rows; ++row) slots[row] = slot_at(row);
  return Vector::Flat(type, rows, std::move(values), NullsOf(batch, rows));
}

template <typename Stored>
Vector ReadNumbers(const DataType& type, const orc::ColumnVectorBatch& batch, size_t rows) {
  const auto* const values = dynamic_cast<const Stored&>(batch).data.data();
  return FlatOf(type, batch, rows, [values](size_t row) { return values[row]; });
}

Vector ReadDates(const orc::LongVectorBatch& batch, size_t rows) {
  const int64_t* const days = batch.data.data();
  return FlatOf(TypeId::kDate, batch, rows, [days](size_t row) { return static_cast<int32_t>(days[row]); });
}

/// Keeps each wall clock. The library could do that, but would lose a second of fractional ones around 1970-01-01.
Vector ReadTimestamps(const orc::TimestampVectorBatch& batch, size_t rows, const std::optional<ZoneChange>& change) {
  const int64_t* const seconds = batch.data.data();
  const int64_t* const nanos = batch.nanoseconds.data();
  return FlatOf(TypeId::kTimestamp, batch, rows, [=](size_t row) {
    const uint64_t whole = static_cast<uint64_t>(seconds[row]) * kMicrosPerSecond;
    const auto micros = static_cast<int64_t>(whole + FloorDivide(nanos[row], kNanosPerMicro));
    return change.has_value() ? change->here.ToInstant(change->written_in.ToLocal(micros)).value_or(micros) : micros;
  });
}

Vector ReadDecimals(const DataType& type, const orc::ColumnVectorBatch& batch, size_t rows) {
  if (type.physical() == PhysicalType::kInt64) {
    const int64_t* const values = dynamic_cast<const orc::Decimal64VectorBatch&>(batch).values.data();
    return FlatOf(type, batch, rows, [values](size_t row) { return values[row]; });
  }
  const orc::Int128* const values = dynamic_cast<const orc::Decimal128VectorBatch&>(batch).values.data();
  return FlatOf(type, batch, rows, [values](size_t row) {
    return static_cast<Int128>((static_cast<UInt128>(values[row].getHighBits()) << 64U) | values[row].getLowBits());
  });
}

/// Strings that lie one after another in `blob`.
template <typename LengthAt>
Vector StringsOf(const DataType& type, const orc::DataBuffer<char>& blob, size_t rows, Buffer nulls,
                 const LengthAt& length_at) {
  Buffer heap = Buffer::Allocate(blob.size());
  std::copy_n(blob.data(), blob.size(), heap.mutable_data());
  Buffer values = Buffer::Allocate<StringRef>(rows);
  auto* const strings = values.mutable_data<StringRef>();
  size_t offset = 0;
  for (size_t row = 0; row < rows; ++row) {
    const auto length = static_cast<size_t>(length_at(row));
    if (length > heap.size() - offset) FailCorrupt("a string is longer than its stream");
    strings[row] = StringRef::FromPadded(heap.data() + offset, length);
    offset += length;
  }
  return Vector::Strings(type, rows, std::move(values), std::move(nulls), {heap});
}

Vector EntriesOf(const DataType& type, const orc::StringDictionary& dictionary) {
  const size_t count = std::max<size_t>(dictionary.dictionaryOffset.size(), 1) - 1;
  const auto* const offsets = reinterpret_cast<const uint64_t*>(dictionary.dictionaryOffset.data());
  Buffer nulls = Buffer::Zeroed(count + 1);
  nulls.mutable_data()[count] = 1;
  return StringsOf(type, dictionary.dictionaryBlob, count + 1, std::move(nulls),
                   [=](size_t entry) { return entry < count ? offsets[entry + 1] - offsets[entry] : 0; });
}

Buffer ListEntriesOf(const int64_t* offsets, size_t rows) {
  if (offsets[0] != 0 || !std::is_sorted(offsets, offsets + rows + 1) ||
      offsets[rows] > std::numeric_limits<int32_t>::max()) {
    FailCorrupt("a list has an impossible length");
  }
  Buffer entries = Buffer::Allocate<ListEntry>(rows);
  for (size_t row = 0; row < rows; ++row) {
    entries.mutable_data<ListEntry>()[row] = {.offset = static_cast<uint32_t>(offsets[row]),
                                              .size = static_cast<uint32_t>(offsets[row + 1] - offsets[row])};
  }
  return entries;
}

}  // namespace

ColumnReader::ColumnReader(const orc::Type& stored, const std::optional<ZoneChange>& change)
    : type_(ToSparkType(stored)) {
  if (stored.getKind() == orc::TIMESTAMP) change_ = change;
  for (uint64_t part = 0; part < stored.getSubtypeCount(); ++part)
    children_.emplace_back(*stored.getSubtype(part), change);
}

Vector ColumnReader::Read(const orc::ColumnVectorBatch& batch, size_t rows) {
  if (rows > batch.capacity) FailCorrupt("a column has fewer values than it should");
  if (type_.Is(TypeId::kDate)) return ReadDates(dynamic_cast<const orc::LongVectorBatch&>(batch), rows);
  if (type_.Is(TypeId::kTimestamp))
    return ReadTimestamps(dynamic_cast<const orc::TimestampVectorBatch&>(batch), rows, change_);
  if (type_.Is(TypeId::kDecimal)) return ReadDecimals(type_, batch, rows);
  switch (type_.physical()) {
    case PhysicalType::kStruct:
      return ReadStruct(dynamic_cast<const orc::StructVectorBatch&>(batch), rows);
    case PhysicalType::kList:
      return ReadList(batch, rows);
    case PhysicalType::kFloat:
      return ReadNumbers<orc::FloatVectorBatch>(type_, batch, rows);
    case PhysicalType::kDouble:
      return ReadNumbers<orc::DoubleVectorBatch>(type_, batch, rows);
    case PhysicalType::kString: {
      if (batch.isEncoded) return ReadEncodedStrings(dynamic_cast<const orc::EncodedStringVectorBatch&>(batch), rows);
      const auto& strings = dynamic_cast<const orc::StringVectorBatch&>(batch);
      return StringsOf(type_, strings.blob, rows, NullsOf(batch, rows),
                       [&](size_t row) { return IsPresent(batch, row) ? strings.length[row] : 0; });
    }
    default:
      return VisitIntegerType(type_.physical(),
                              [&]<typename T> { return ReadNumbers<orc::IntegerVectorBatch<T>>(type_, batch, rows); });
  }
}

Vector ColumnReader::ReadEncodedStrings(const orc::EncodedStringVectorBatch& batch, size_t rows) {
  if (batch.dictionary != dictionary_) {
    dictionary_ = batch.dictionary;
    entries_ = EntriesOf(type_, *dictionary_);
  }
  const size_t null_entry = entries_.size() - 1;
  BudgetVector<uint32_t> indices(rows);
  for (size_t row = 0; row < rows; ++row) {
    const bool is_present = IsPresent(batch, row);
    const auto index = static_cast<uint64_t>(batch.index[row]);
    if (is_present && index >= null_entry) FailCorrupt("a string is not in its dictionary");
    indices[row] = static_cast<uint32_t>(is_present ? index : null_entry);
  }
  return entries_.Select(Selection(std::move(indices)));
}

Vector ColumnReader::ReadStruct(const orc::StructVectorBatch& batch, size_t rows) {
  std::vector<Vector> fields;
  for (ColumnReader& child : children_) fields.push_back(child.Read(*batch.fields.at(fields.size()), rows));
  return Vector::Struct(type_, rows, NullsOf(batch, rows), std::move(fields));
}

Vector ColumnReader::ReadList(const orc::ColumnVectorBatch& batch, size_t rows) {
  if (type_.Is(TypeId::kArray)) {
    const auto& lists = dynamic_cast<const orc::ListVectorBatch&>(batch);
    const Buffer entries = ListEntriesOf(lists.offsets.data(), rows);
    return Vector::List(type_, rows, entries, NullsOf(batch, rows),
                        children_[0].Read(*lists.elements, lists.offsets[rows]));
  }
  const auto& maps = dynamic_cast<const orc::MapVectorBatch&>(batch);
  const Buffer entries = ListEntriesOf(maps.offsets.data(), rows);
  const auto count = static_cast<size_t>(maps.offsets[rows]);
  const std::vector<Vector> parts{children_[0].Read(*maps.keys, count), children_[1].Read(*maps.elements, count)};
  return Vector::List(type_, rows, entries, NullsOf(batch, rows), Vector::Struct(type_.element(), count, {}, parts));
}

}  // namespace firesteel::core::orc_files
