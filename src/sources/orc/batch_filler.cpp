#include "sources/orc/batch_filler.h"

#include <algorithm>

#include "base/time_units.h"
#include "column/nested.h"
#include "formats/calendar.h"
#include "sources/calendars.h"

namespace firesteel::core::orc_files {
namespace {

void FillNulls(const Vector& flat, orc::ColumnVectorBatch& batch) {
  const uint8_t* const nulls = flat.nulls();
  batch.resize(flat.size());
  batch.numElements = flat.size();
  batch.hasNulls = nulls != nullptr && std::ranges::contains(nulls, nulls + flat.size(), 1);
  std::fill_n(batch.notNull.data(), flat.size(), 1);
  if (!batch.hasNulls) return;
  std::transform(nulls, nulls + flat.size(), batch.notNull.data(), [](uint8_t null) { return null == 0 ? 1 : 0; });
}

template <typename Slot, typename Stored>
void FillNumbers(const Vector& flat, orc::ColumnVectorBatch& batch) {
  std::copy_n(flat.values<Slot>(), flat.size(), dynamic_cast<Stored&>(batch).data.data());
}

void FillTimestamps(const Vector& flat, orc::TimestampVectorBatch& batch) {
  for (size_t row = 0; row < flat.size(); ++row) {
    const int64_t micros = flat.values<int64_t>()[row];
    batch.data[row] = FloorDivide(micros, kMicrosPerSecond);
    batch.nanoseconds[row] = FloorModulo(micros, kMicrosPerSecond) * kNanosPerMicro;
  }
}

void FillDecimals(const Vector& flat, orc::ColumnVectorBatch& batch) {
  if (flat.type().physical() == PhysicalType::kInt64) {
    std::copy_n(flat.values<int64_t>(), flat.size(), dynamic_cast<orc::Decimal64VectorBatch&>(batch).values.data());
    return;
  }
  std::transform(flat.values<Int128>(), flat.values<Int128>() + flat.size(),
                 dynamic_cast<orc::Decimal128VectorBatch&>(batch).values.data(), [](Int128 value) {
                   return orc::Int128(static_cast<int64_t>(value >> 64U), static_cast<uint64_t>(value));
                 });
}

void FillOffsets(const Vector& compact, int64_t* offsets) {
  offsets[0] = 0;
  for (size_t row = 0; row < compact.size(); ++row) {
    offsets[row + 1] = offsets[row] + (compact.IsNull(row) ? 0 : compact.values<ListEntry>()[row].size);
  }
}

}  // namespace

void BatchFiller::Fill(const Vector& column, orc::ColumnVectorBatch& batch) {
  const DataType& type = column.type();
  const Vector flat = Rebase(column.Flatten(), Calendar::kJulian, zone_, Direction::kWrite);
  FillNulls(flat, batch);
  if (type.Is(TypeId::kDate)) return FillNumbers<int32_t, orc::LongVectorBatch>(flat, batch);
  if (type.Is(TypeId::kTimestamp)) return FillTimestamps(flat, dynamic_cast<orc::TimestampVectorBatch&>(batch));
  if (type.Is(TypeId::kDecimal)) return FillDecimals(flat, batch);
  switch (type.physical()) {
    case PhysicalType::kStruct:
      for (size_t field = 0; field < type.fields().size(); ++field) {
        Fill(StructField(flat, field), *dynamic_cast<orc::StructVectorBatch&>(batch).fields[field]);
      }
      return;
    case PhysicalType::kList:
      return FillLists(flat, batch);
    case PhysicalType::kString:
      return FillStrings(flat, dynamic_cast<orc::StringVectorBatch&>(batch));
    case PhysicalType::kFloat:
      return FillNumbers<float, orc::FloatVectorBatch>(flat, batch);
    case PhysicalType::kDouble:
      return FillNumbers<double, orc::DoubleVectorBatch>(flat, batch);
    default:
      VisitIntegerType(type.physical(), [&]<typename T> { FillNumbers<T, orc::IntegerVectorBatch<T>>(flat, batch); });
  }
}

void BatchFiller::FillStrings(const Vector& flat, orc::StringVectorBatch& batch) {
  strings_.push_back(flat);
  for (size_t row = 0; row < flat.size(); ++row) {
    const std::string_view text = flat.values<StringRef>()[row].view();
    batch.data[row] = const_cast<char*>(text.data());  // The writer only reads it.
    batch.length[row] = static_cast<int64_t>(text.size());
  }
}

void BatchFiller::FillLists(const Vector& flat, orc::ColumnVectorBatch& batch) {
  const Vector compact = CompactLists(flat);
  if (flat.type().Is(TypeId::kArray)) {
    auto& lists = dynamic_cast<orc::ListVectorBatch&>(batch);
    FillOffsets(compact, lists.offsets.data());
    return Fill(compact.child(), *lists.elements);
  }
  auto& maps = dynamic_cast<orc::MapVectorBatch&>(batch);
  FillOffsets(compact, maps.offsets.data());
  Fill(StructField(compact.child(), 0), *maps.keys);
  Fill(StructField(compact.child(), 1), *maps.elements);
}

}  // namespace firesteel::core::orc_files
