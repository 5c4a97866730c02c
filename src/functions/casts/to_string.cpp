#include <array>
#include <vector>

#include "column/nested.h"
#include "column/string_heap.h"
#include "formats/calendar.h"
#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "formats/intervals.h"
#include "formats/times.h"
#include "formats/variant_json.h"
#include "functions/casts/conversion.h"
#include "functions/string_writer.h"

namespace firesteel::core {
namespace {

/// The day is kept apart from the time, as near the ends of the range a wall clock does not fit in 64 bits.
char* WriteInstant(int64_t instant, const TimeZone& zone, char* out) {
  const int64_t time = TimeOfDay(instant) + (zone.OffsetAt(instant) * kMicrosPerSecond);
  out = WriteDate(DayOf(instant) + DayOf(time), out);
  *out++ = ' ';
  return WriteTimeOfDay(TimeOfDay(time), out);
}

/// Strings for the rows of a flat vector. `make(row, heap)` gives the slot of each row that is not NULL.
template <typename Make>
Vector MakeStrings(const Vector& flat, Make make) {
  const size_t rows = flat.size();
  const uint8_t* nulls = flat.nulls();
  Buffer buffer = Buffer::Allocate<StringRef>(rows);
  auto* slots = buffer.mutable_data<StringRef>();
  StringHeap heap;
  for (size_t row = 0; row < rows; ++row)
    slots[row] = nulls != nullptr && nulls[row] != 0 ? StringRef{} : make(row, heap);
  return Vector::Strings(TypeId::kString, rows, std::move(buffer), flat.null_buffer(), heap.blocks());
}

/// `write` is one of the Write functions of the formats.
template <typename T, typename Write>
Vector WriteEach(const Vector& input, Write write) {
  const Vector source = ConvertSlots(input, StorageType<T>());
  const T* values = source.values<T>();
  std::array<char, kMaxWrittenSize> text{};
  return MakeStrings(source, [&](size_t row, StringHeap& heap) {
    const auto size = static_cast<size_t>(write(values[row], text.data()) - text.data());
    return size <= StringRef::kInlineSize ? StringRef::FromPadded(text.data(), size) : heap.Add({text.data(), size});
  });
}

/// `append(row, writer)` adds what goes between the two brackets.
template <typename Append>
Vector BracketEach(const Vector& flat, std::string_view brackets, Append append) {
  StringWriter writer;
  return MakeStrings(flat, [&](size_t row, StringHeap& heap) {
    writer.Truncate(0);
    writer.Append(brackets.front());
    append(row, writer);
    writer.Append(brackets.back());
    return heap.Add(writer.view());
  });
}

/// The text of the values inside an array, a map or a struct.
class Parts {
 public:
  Parts(const Vector& values, TextStyle style, const TimeZone& zone)
      : texts_(ToText(values, style, zone)), null_text_(style == TextStyle::kShow ? "NULL" : "null") {}

  std::string_view operator[](size_t row) const { return texts_.IsNull(row) ? null_text_ : texts_[row].view(); }

 private:
  VectorReader<StringRef> texts_;
  std::string_view null_text_;
};

Vector ListsToText(const Vector& input, TextStyle style, const TimeZone& zone) {
  const Vector lists = CompactLists(input);
  const bool is_map = lists.type().Is(TypeId::kMap);
  const Parts values(is_map ? StructField(lists.child(), 1) : lists.child(), style, zone);
  const std::optional<Parts> keys =
      is_map ? std::optional(Parts(StructField(lists.child(), 0), style, zone)) : std::nullopt;
  return BracketEach(lists, is_map ? "{}" : "[]", [&](size_t row, StringWriter& writer) {
    const ListEntry entry = lists.values<ListEntry>()[row];
    for (size_t element = entry.offset; element < entry.offset + entry.size; ++element) {
      if (element != entry.offset) writer.Append(", ");
      if (keys) {
        writer.Append((*keys)[element]);
        writer.Append(" -> ");
      }
      writer.Append(values[element]);
    }
  });
}

Vector StructsToText(const Vector& structs, TextStyle style, const TimeZone& zone) {
  std::vector<Parts> fields;
  fields.reserve(structs.type().fields().size());
  for (size_t index = 0; index < structs.type().fields().size(); ++index) {
    fields.emplace_back(StructField(structs, index), style, zone);
  }
  return BracketEach(structs, "{}", [&](size_t row, StringWriter& writer) {
    for (const Parts& field : fields) {
      if (&field != fields.data()) writer.Append(", ");
      writer.Append(field[row]);
    }
  });
}

}  // namespace

Vector ToText(const Vector& input, TextStyle style, const TimeZone& zone) {
  const DataType& type = input.type();
  if (type.Is(TypeId::kString)) return input;
  if (input.is_constant()) return ToText(input.base(), style, zone).Repeat(0, input.size());
  if (input.is_dictionary()) return ToText(input.Flatten(), style, zone);
  switch (type.id()) {
    case TypeId::kBoolean:
      return WriteEach<int32_t>(input,
                                [](int32_t value, char* out) { return WriteText(value != 0 ? "true" : "false", out); });
    case TypeId::kDecimal: {
      const auto write = style == TextStyle::kLegacyCast ? WriteJavaDecimal : WriteDecimal;
      return WriteEach<Int128>(input, [&](Int128 value, char* out) { return write(value, type.scale(), out); });
    }
    case TypeId::kFloat:
      return WriteEach<float>(input, WriteFloat);
    case TypeId::kDouble:
      return WriteEach<double>(input, WriteDouble);
    case TypeId::kBinary:
      return input.WithType(TypeId::kString);
    case TypeId::kDate:
      return WriteEach<int32_t>(input, WriteDate);
    case TypeId::kTimestamp:
      return WriteEach<int64_t>(input, [&](int64_t value, char* out) { return WriteInstant(value, zone, out); });
    case TypeId::kTimestampNtz:
      return WriteEach<int64_t>(input, WriteTimestamp);
    case TypeId::kTime:
      return WriteEach<int64_t>(input, WriteTime);
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return WriteEach<int64_t>(input, [&](int64_t value, char* out) { return WriteInterval(value, type, out); });
    case TypeId::kCalendarInterval:
      return WriteEach<Int128>(
          input, [](Int128 value, char* out) { return WriteCalendarInterval(CalendarInterval::Unpack(value), out); });
    case TypeId::kVariant:
      return VariantsToJson(input, TimeZone());  // Spark shows its timestamps in UTC.
    case TypeId::kArray:
    case TypeId::kMap:
      return ListsToText(input, style, zone);
    case TypeId::kStruct:
      return StructsToText(input, style, zone);
    default:
      return WriteEach<int64_t>(input, WriteInteger);
  }
}

}  // namespace firesteel::core
