#include "column/arrow/array_buffers.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

#include "base/time_units.h"
#include "column/arrow/ipc.h"
#include "column/nested.h"
#include "column/string_heap.h"
#include "column/variant.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kBatchTooLarge{"ARROW_BATCH_TOO_LARGE", "54000", ErrorKind::kRuntime};
constexpr ErrorClass kIntervalOverflow{"CALENDAR_INTERVAL_ARROW_NANOS_OVERFLOW", "22008", ErrorKind::kArithmetic};

using Parts = std::span<const Vector>;

/// Each byte is 0 or 1.
Buffer PackBits(Buffer bytes, bool inverted) {
  constexpr uint64_t kGatherLowBits = 0x0102'0408'1020'4080;
  std::memset(bytes.mutable_data() + bytes.size(), 0, sizeof(uint64_t));  // Into the padding.
  const size_t size = (bytes.size() + 7) / 8;
  Buffer bits = Buffer::Allocate(size);
  const auto* words = bytes.data<uint64_t>();
  auto* out = bits.mutable_data<uint8_t>();
  const uint8_t flip = inverted ? 0xFF : 0;
  for (size_t i = 0; i < size; ++i) out[i] = static_cast<uint8_t>((words[i] * kGatherLowBits) >> 56U) ^ flip;
  return bits;
}

void AddValidity(Parts parts, ArrayBuffers& array) {
  Buffer& validity = array.buffers.emplace_back();
  if (std::ranges::none_of(parts, &Vector::MayHaveNulls)) return;
  Buffer nulls = Buffer::Zeroed(array.rows);
  for (char* out = nulls.mutable_data(); const Vector& part : parts) {
    if (part.nulls() != nullptr) std::memcpy(out, part.nulls(), part.size());
    out += part.size();
  }
  array.null_count = std::count(nulls.data(), nulls.data() + array.rows, 1);
  if (array.null_count > 0) validity = PackBits(std::move(nulls), /*inverted=*/true);
}

template <typename From, typename To = From, typename Convert = std::identity>
Buffer CopySlots(Parts parts, size_t rows, Convert convert = {}) {
  Buffer slots = Buffer::Allocate<To>(rows);
  for (To* out = slots.mutable_data<To>(); const Vector& part : parts) {
    const From* values = part.values<From>();
    const size_t size = part.size();
    if (const uint8_t* nulls = part.nulls()) {
      for (size_t row = 0; row < size; ++row) out[row] = convert(nulls[row] != 0 ? From{} : values[row]);
    } else {
      std::transform(values, values + size, out, convert);
    }
    out += size;
  }
  return slots;
}

/// Arrow's interval differs only in counting nanoseconds.
Int128 ToArrowInterval(Int128 packed) {
  CalendarInterval interval = CalendarInterval::Unpack(packed);
  if (__builtin_mul_overflow(interval.microseconds, kNanosPerMicro, &interval.microseconds)) {
    Fail(kIntervalOverflow, "The time part of an interval is too long for Arrow, which counts it in nanoseconds.");
  }
  return interval.Pack();
}

Buffer FixedWidthValues(const DataType& type, Parts parts, size_t rows) {
  if (type.Is(TypeId::kBoolean)) return PackBits(CopySlots<int8_t>(parts, rows), /*inverted=*/false);
  if (type.Is(TypeId::kCalendarInterval)) return CopySlots<Int128>(parts, rows, ToArrowInterval);
  if (type.Is(TypeId::kDecimal) && type.physical() == PhysicalType::kInt64) {
    return CopySlots<int64_t, Int128>(parts, rows);
  }
  return VisitScalarType(type.physical(), [&]<typename T> { return CopySlots<T>(parts, rows); });
}

/// Where each string or list starts, and where the last one ends. NULLs are empty.
template <typename Offset, typename Slot, typename SizeOf>
Buffer Offsets(Parts parts, size_t rows, SizeOf size_of) {
  Buffer offsets = Buffer::Allocate<Offset>(rows + 1);
  auto* out = offsets.mutable_data<Offset>();
  size_t total = 0;
  *out++ = 0;
  for (const Vector& part : parts) {
    const Slot* slots = part.values<Slot>();
    const uint8_t* nulls = part.nulls();
    for (size_t row = 0, size = part.size(); row < size; ++row) {
      total += nulls != nullptr && nulls[row] != 0 ? 0 : size_of(slots[row]);
      *out++ = static_cast<Offset>(total);
    }
  }
  if (std::cmp_greater(total, std::numeric_limits<Offset>::max())) {
    Fail(kBatchTooLarge, "One column of an Arrow batch would hold {} bytes or elements. For strings, set {} to true.",
         total, kArrowLargeVarTypes.key());
  }
  return offsets;
}

template <typename Offset>
void AddStrings(Parts parts, ArrayBuffers& array) {
  Buffer offsets = Offsets<Offset, StringRef>(parts, array.rows, [](const StringRef& text) { return text.size(); });
  Buffer bytes = Buffer::Allocate(offsets.data<Offset>()[array.rows]);
  for (char* out = bytes.mutable_data(); const Vector& part : parts) {
    const auto* strings = part.values<StringRef>();
    const uint8_t* nulls = part.nulls();
    for (size_t row = 0, size = part.size(); row < size; ++row) {
      if (nulls != nullptr && nulls[row] != 0) continue;
      const std::string_view text = strings[row].view();
      if (strings[row].is_inline()) {
        std::memcpy(out, text.data(), StringRef::kInlineSize);  // The next string, or the padding, takes the excess.
      } else {
        std::memcpy(out, text.data(), text.size());
      }
      out += text.size();
    }
  }
  array.buffers.push_back(std::move(offsets));
  array.buffers.push_back(std::move(bytes));
}

void AddChildren(const DataType& type, Parts parts, bool large_var_types, ArrayBuffers& array) {
  for (size_t index = 0; index < type.fields().size(); ++index) {
    std::vector<Vector> children;
    for (const Vector& part : parts) {
      children.push_back(type.Is(TypeId::kStruct) ? StructField(part, index) : CompactLists(part).child());
    }
    array.children.push_back(ToArrayBuffers(type.fields()[index].type, std::move(children), large_var_types));
  }
}

size_t EstimateBytes(const Vector& vector) {
  const DataType& type = vector.type();
  const size_t rows = vector.size();
  if (vector.is_constant()) return rows * EstimateBytes(vector.base());
  if (type.physical() == PhysicalType::kList)
    return (rows * sizeof(int32_t)) + EstimateBytes(CompactLists(vector).child());
  size_t bytes = 0;
  if (type.Is(TypeId::kStruct)) {
    for (size_t index = 0; index < type.fields().size(); ++index) bytes += EstimateBytes(StructField(vector, index));
    return bytes;
  }
  if (type.physical() != PhysicalType::kString) {
    return rows * (type.Is(TypeId::kDecimal) ? sizeof(Int128) : ByteWidth(type.physical()));
  }
  const Vector flat = vector.Flatten();
  for (const StringRef& text : std::span(flat.values<StringRef>(), rows)) bytes += text.size();
  return bytes + (rows * sizeof(int32_t));
}

}  // namespace

ArrayBuffers ToArrayBuffers(const DataType& type, std::vector<Vector> parts, bool large_var_types) {
  if (type.Is(TypeId::kVariant)) {
    std::ranges::transform(parts, parts.begin(), VariantsToStructs);
    ArrayBuffers structs = ToArrayBuffers(VariantStructType(), std::move(parts), large_var_types);
    // The two fields are NOT NULL, so under a NULL they are empty.
    for (ArrayBuffers& field : structs.children) {
      field.null_count = 0;
      field.buffers.front() = {};
    }
    return structs;
  }
  ArrayBuffers array;
  for (Vector& part : parts) {
    array.rows += part.size();
    part = part.Flatten();
  }
  if (type.Is(TypeId::kNull)) return {.rows = array.rows, .null_count = array.rows, .buffers = {Buffer()}};
  AddValidity(parts, array);
  if (type.physical() == PhysicalType::kList) {
    array.buffers.push_back(Offsets<int32_t, ListEntry>(parts, array.rows, [](ListEntry list) { return list.size; }));
  }
  if (type.IsNested()) {
    AddChildren(type, parts, large_var_types, array);
  } else if (type.physical() != PhysicalType::kString) {
    array.buffers.push_back(FixedWidthValues(type, parts, array.rows));
  } else if (large_var_types) {
    AddStrings<int64_t>(parts, array);
  } else {
    AddStrings<int32_t>(parts, array);
  }
  return array;
}

size_t EstimateArrowBytes(const Batch& batch) {
  size_t bytes = 0;
  for (size_t index = 0; index < batch.column_count(); ++index) bytes += EstimateBytes(batch.column(index));
  return bytes;
}

Buffer UnpackBits(const uint8_t* bits, size_t offset, size_t count, bool inverted) {
  Buffer bytes = Buffer::Allocate(count);
  auto* out = bytes.mutable_data<uint8_t>();
  const unsigned flip = inverted ? 1 : 0;
  for (size_t bit = offset; bit < offset + count; ++bit) *out++ = ((bits[bit / 8] >> (bit % 8)) & 1U) ^ flip;
  return bytes;
}

Buffer SlotsFromArrow(const DataType& type, const uint8_t* values, size_t rows) {
  Buffer slots = Buffer::Allocate(rows * ByteWidth(type.physical()));
  if (type.Is(TypeId::kDecimal) && type.physical() == PhysicalType::kInt64) {
    auto* out = slots.mutable_data<int64_t>();
    for (size_t row = 0; row < rows; ++row) std::memcpy(out + row, values + (row * sizeof(Int128)), sizeof(int64_t));
    return slots;
  }
  std::memcpy(slots.mutable_data(), values, slots.size());
  if (type.Is(TypeId::kCalendarInterval)) {
    for (Int128& slot : std::span(slots.mutable_data<Int128>(), rows)) {
      CalendarInterval interval = CalendarInterval::Unpack(slot);
      interval.microseconds /= kNanosPerMicro;
      slot = interval.Pack();
    }
  }
  return slots;
}

template <typename Offset>
Vector StringsFromOffsets(const DataType& type, std::span<const Offset> offsets, const char* bytes, Buffer nulls) {
  const size_t rows = offsets.size() - 1;
  Buffer heap = Buffer::Allocate(offsets.back() - offsets.front());
  std::copy(bytes + offsets.front(), bytes + offsets.back(), heap.mutable_data());
  Buffer slots = Buffer::Allocate<StringRef>(rows);
  auto* out = slots.mutable_data<StringRef>();
  for (size_t row = 0; row < rows; ++row) {
    const auto size = static_cast<size_t>(offsets[row + 1] - offsets[row]);
    if (size > StringHeap::kMaxStringSize) Fail(kBatchTooLarge, "A value of {} bytes is too long.", size);
    out[row] = StringRef::FromPadded(heap.data() + (offsets[row] - offsets.front()), size);
  }
  return Vector::Strings(type, rows, std::move(slots), std::move(nulls), {std::move(heap)});
}

template Vector StringsFromOffsets(const DataType&, std::span<const int32_t>, const char*, Buffer);
template Vector StringsFromOffsets(const DataType&, std::span<const int64_t>, const char*, Buffer);

}  // namespace firesteel::core
