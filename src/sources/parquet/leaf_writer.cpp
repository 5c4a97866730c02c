#include "sources/parquet/leaf_writer.h"

#include <parquet/column_writer.h>
#include <parquet/schema.h>

#include <cstring>

#include "formats/calendar.h"
#include "sources/calendars.h"
#include "sources/parquet/library.h"
#include "sources/parquet/slots.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr int64_t kNanosPerMicro = 1000;

template <typename Physical>
void Write(pq::ColumnWriter& writer, const Entries& entries, const void* values) {
  static_cast<pq::TypedColumnWriter<Physical>&>(writer).WriteBatch(
      static_cast<int64_t>(entries.definitions.size()), entries.definitions.data(),
      writer.descr()->max_repetition_level() > 0 ? entries.repetitions.data() : nullptr,
      static_cast<const Physical::c_type*>(values));
}

template <typename Physical, typename Slot, typename Convert>
void WriteConverted(pq::ColumnWriter& writer, const Entries& entries, const Vector& values, const Convert& convert) {
  BudgetVector<typename Physical::c_type> converted(values.size());
  std::transform(values.values<Slot>(), values.values<Slot>() + values.size(), converted.begin(), convert);
  Write<Physical>(writer, entries, converted.data());
}

pq::Int96 ToInt96(int64_t micros) {
  pq::Int96 stored{};
  const int64_t nanos = TimeOfDay(micros) * kNanosPerMicro;
  std::memcpy(stored.value.data(), &nanos, sizeof(nanos));
  stored.value[2] = static_cast<uint32_t>(DayOf(micros) + kJulianDayOfEpoch);
  return stored;
}

pq::ByteArray ToByteArray(const StringRef& text) { return {text.view()}; }

/// The least significant bytes of each big-endian number.
template <typename Slot>
void WriteFixedDecimals(pq::ColumnWriter& writer, const Entries& entries, const Vector& values) {
  BudgetVector<UInt128> words(values.size());
  const size_t unused = sizeof(UInt128) - writer.descr()->type_length();
  WriteConverted<pq::FLBAType, Slot>(writer, entries, values, [&](const Slot& value) {
    UInt128& word = words[&value - values.values<Slot>()];
    word = std::byteswap(static_cast<UInt128>(Int128{value}));
    return pq::FixedLenByteArray(reinterpret_cast<const uint8_t*>(&word) + unused);
  });
}

/// How many of our units make one of the file's.
int64_t UnitOf(const pq::LogicalType& logical) {
  if (logical.is_time()) return kNanosPerMicro;
  const bool in_millis = logical.is_timestamp() && static_cast<const pq::TimestampLogicalType&>(logical).time_unit() ==
                                                       pq::LogicalType::TimeUnit::MILLIS;
  return in_millis ? kMicrosPerMilli : 1;
}

}  // namespace

void WriteLeaf(pq::ColumnWriter& writer, const Entries& entries, const Vector& values, const Calendars& calendars) {
  const Calendar calendar = writer.type() == pq::Type::INT96 ? calendars.int96 : calendars.datetimes;
  const Vector stored = Rebase(values, calendar, calendars.zone, Direction::kWrite);
  const PhysicalType slots = stored.type().physical();
  switch (writer.type()) {
    case pq::Type::BOOLEAN:
      return Write<pq::BooleanType>(writer, entries, stored.values<char>());
    case pq::Type::INT32:
      return VisitIntegerType(slots, [&]<typename T> {
        WriteConverted<pq::Int32Type, T>(writer, entries, stored, [](T value) { return static_cast<int32_t>(value); });
      });
    case pq::Type::INT64:
      if (const int64_t unit = UnitOf(*writer.descr()->logical_type()); unit > 1) {
        return WriteConverted<pq::Int64Type, int64_t>(writer, entries, stored,
                                                      [unit](int64_t value) { return FloorDivide(value, unit); });
      }
      return Write<pq::Int64Type>(writer, entries, stored.values<char>());
    case pq::Type::INT96:
      return WriteConverted<pq::Int96Type, int64_t>(writer, entries, stored, ToInt96);
    case pq::Type::FLOAT:
      return Write<pq::FloatType>(writer, entries, stored.values<char>());
    case pq::Type::DOUBLE:
      return Write<pq::DoubleType>(writer, entries, stored.values<char>());
    case pq::Type::BYTE_ARRAY:
      return WriteConverted<pq::ByteArrayType, StringRef>(writer, entries, stored, ToByteArray);
    default:
      return slots == PhysicalType::kInt128 ? WriteFixedDecimals<Int128>(writer, entries, stored)
                                            : WriteFixedDecimals<int64_t>(writer, entries, stored);
  }
}

}  // namespace firesteel::core::parquet_files
