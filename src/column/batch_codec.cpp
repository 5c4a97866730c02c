#include "column/batch_codec.h"

#include <lz4.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "base/hash.h"
#include "column/byte_stream.h"
#include "column/integer_codec.h"
#include "column/nested.h"

namespace firesteel::core {
namespace {

/// Numbers go into a dictionary only if a code takes one byte.
constexpr size_t kMostNumberEntries = 256;
constexpr size_t kLeastRowsPerEntry = 2;
constexpr size_t kLeastCompressedText = 1024;

void WriteVector(const Vector& vector, ByteWriter& out);
Vector ReadVector(const DataType& type, size_t rows, ByteReader& in);

// NULLs take a bit a row.

/// Whether there are any.
bool WriteNulls(const Vector& flat, ByteWriter& out) {
  const bool has_nulls = flat.nulls() != nullptr && std::memchr(flat.nulls(), 1, flat.size()) != nullptr;
  out.Put(has_nulls);
  if (!has_nulls) return false;
  constexpr uint64_t kGatherLowBits = 0x0102040810204080;
  auto* bits = out.AddArray<uint8_t>((flat.size() + 7) / 8);
  for (size_t row = 0; row < flat.size(); row += 8) {
    uint64_t flags = 0;
    std::memcpy(&flags, flat.nulls() + row, std::min<size_t>(8, flat.size() - row));
    bits[row / 8] = static_cast<uint8_t>((flags * kGatherLowBits) >> 56U);
  }
  return true;
}

constexpr auto kFlagsOfBits = [] {
  std::array<uint64_t, 256> flags{};
  for (uint64_t bits = 0; bits < flags.size(); ++bits) {
    for (uint64_t bit = 0; bit < 8; ++bit) flags[bits] |= ((bits >> bit) & 1U) << (bit * 8);
  }
  return flags;
}();

Buffer ReadNulls(size_t rows, ByteReader& in) {
  if (!in.Take<bool>()) return {};
  const Buffer bits = in.TakeArray<uint8_t>((rows + 7) / 8);
  Buffer nulls = Buffer::Allocate<uint64_t>(bits.size());
  std::transform(bits.data<uint8_t>(), bits.data<uint8_t>() + bits.size(), nulls.mutable_data<uint64_t>(),
                 [](uint8_t eight_rows) { return kFlagsOfBits[eight_rows]; });
  return nulls.Slice(0, rows);
}

/// The slots, with each under a NULL replaced by the value before it: that neither widens the range nor ends a run.
template <typename T>
Buffer FillNulls(const Vector& flat) {
  const uint8_t* nulls = flat.nulls();
  const T* values = flat.values<T>();
  const size_t rows = flat.size();
  const auto first = static_cast<size_t>(std::find(nulls, nulls + rows, 0) - nulls);
  T last = first < rows && !std::is_same_v<T, StringRef> ? values[first] : T{};
  Buffer filled = Buffer::Allocate<T>(rows);
  T* slots = filled.mutable_data<T>();
  for (size_t row = 0; row < rows; ++row) {
    slots[row] = nulls[row] != 0 ? last : values[row];
    if constexpr (!std::is_same_v<T, StringRef>) last = slots[row];  // Repeating a string would cost its bytes.
  }
  return filled;
}

// Text

void WriteText(std::span<const char> text, ByteWriter& out) {
  BudgetVector<char> compressed;
  int compressed_size = 0;
  if (text.size() >= kLeastCompressedText && text.size() <= LZ4_MAX_INPUT_SIZE) {
    compressed.resize(text.size() / 2);
    compressed_size = LZ4_compress_default(text.data(), compressed.data(), static_cast<int>(text.size()),
                                           static_cast<int>(compressed.size()));
  }
  out.Put(compressed_size);
  if (compressed_size > 0) text = std::span(compressed).first(static_cast<size_t>(compressed_size));
  std::ranges::copy(text, out.AddArray<char>(text.size()));
}

Buffer ReadText(size_t size, ByteReader& in) {
  const int compressed_size = in.Take<int>();
  if (compressed_size == 0) return in.TakeArray<char>(size);
  const Buffer compressed = in.TakeArray<char>(static_cast<size_t>(compressed_size));
  Buffer text = Buffer::Allocate(size);
  const int written =
      LZ4_decompress_safe(compressed.data(), text.mutable_data(), compressed_size, static_cast<int>(size));
  Check(std::cmp_equal(written, size), "text is read as it was compressed");
  return text;
}

void WriteSlots(std::span<const StringRef> strings, ByteWriter& out) {
  BudgetVector<int32_t> sizes(strings.size());
  std::ranges::transform(strings, sizes.begin(),
                         [](const StringRef& text) { return static_cast<int32_t>(text.size()); });
  BudgetVector<char> text(std::reduce(sizes.begin(), sizes.end(), size_t{0}, std::plus<size_t>()));
  char* next = text.data();
  for (const StringRef& string : strings) next = std::ranges::copy(string.view(), next).out;
  WriteIntegers<int32_t>(sizes, out);
  out.Put(text.size());
  WriteText(text, out);
}

Vector ReadStrings(const DataType& type, size_t rows, Buffer nulls, ByteReader& in) {
  const Buffer sizes = ReadIntegers<int32_t>(rows, in).values;
  const Buffer text = ReadText(in.Take<size_t>(), in);
  Buffer slots = Buffer::Allocate<StringRef>(rows);
  auto* strings = slots.mutable_data<StringRef>();
  const char* next = text.data();
  for (const uint32_t size : std::span(sizes.data<uint32_t>(), rows)) {
    *strings++ = StringRef::FromPadded(next, size);
    next += size;
  }
  return Vector::Strings(type, rows, std::move(slots), std::move(nulls), {text});
}

// Numbers

template <typename T>
void WriteSlots(std::span<const T> values, ByteWriter& out) {
  if constexpr (std::is_floating_point_v<T>) {
    std::ranges::copy(values, out.AddArray<T>(values.size()));
  } else {
    WriteIntegers(values, out);
  }
}

void WriteSlots(std::span<const Int128> values, ByteWriter& out) {
  const bool is_narrow = std::ranges::all_of(values, [](Int128 value) { return value == static_cast<int64_t>(value); });
  out.Put(is_narrow);
  if (is_narrow) {
    WriteIntegers<int64_t>(BudgetVector<int64_t>(values.begin(), values.end()), out);
  } else {
    std::ranges::copy(values, out.AddArray<Int128>(values.size()));
  }
}

template <typename T>
Vector ReadSlots(const DataType& type, size_t rows, Buffer nulls, ByteReader& in) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return ReadStrings(type, rows, std::move(nulls), in);
  } else if constexpr (std::is_floating_point_v<T>) {
    return Vector::Flat(type, rows, in.TakeArray<T>(rows), std::move(nulls));
  } else if constexpr (std::is_same_v<T, Int128>) {
    if (!in.Take<bool>()) return Vector::Flat(type, rows, in.TakeArray<T>(rows), std::move(nulls));
    const Vector narrow = Vector::Narrow(type, ReadSlots<int64_t>(TypeId::kLong, rows, std::move(nulls), in));
    return type.Is(TypeId::kDecimal) ? narrow : narrow.Flatten();
  } else {
    DecodedIntegers integers = ReadIntegers<T>(rows, in);
    return Vector::Flat(type, rows, std::move(integers.values), std::move(nulls), integers.bounds);
  }
}

// Nested values

void WriteLists(const Vector& lists, ByteWriter& out) {
  const Vector compact = CompactLists(lists);
  BudgetVector<int32_t> sizes(compact.size());
  for (size_t row = 0; row < sizes.size(); ++row)
    sizes[row] = static_cast<int32_t>(compact.values<ListEntry>()[row].size);
  WriteIntegers<int32_t>(sizes, out);
  WriteVector(compact.child(), out);
}

Vector ReadLists(const DataType& type, size_t rows, Buffer nulls, ByteReader& in) {
  const Buffer sizes = ReadIntegers<int32_t>(rows, in).values;
  Buffer entries = Buffer::Allocate<ListEntry>(rows);
  uint32_t elements = 0;
  for (size_t row = 0; row < rows; ++row) {
    const uint32_t size = sizes.data<uint32_t>()[row];
    entries.mutable_data<ListEntry>()[row] = {.offset = elements, .size = size};
    elements += size;
  }
  return Vector::List(type, rows, std::move(entries), std::move(nulls),
                      ReadVector(type.fields().front().type, elements, in));
}

// Vectors without a dictionary

void WriteFlat(const Vector& flat, ByteWriter& out) {
  const bool has_nulls = WriteNulls(flat, out);
  const DataType& type = flat.type();
  if (type.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.fields().size(); ++i) WriteVector(StructField(flat, i), out);
  } else if (type.IsNested()) {
    WriteLists(flat, out);
  } else {
    VisitScalarType(type.physical(), [&]<typename T> {
      const Buffer slots = has_nulls ? FillNulls<T>(flat) : flat.value_buffer();
      WriteSlots(std::span(slots.data<T>(), flat.size()), out);
    });
  }
}

Vector ReadFlat(const DataType& type, size_t rows, ByteReader& in) {
  Buffer nulls = ReadNulls(rows, in);
  if (type.Is(TypeId::kStruct)) {
    std::vector<Vector> fields;
    for (const Field& field : type.fields()) fields.push_back(ReadVector(field.type, rows, in));
    return Vector::Struct(type, rows, std::move(nulls), std::move(fields));
  }
  if (type.IsNested()) return ReadLists(type, rows, std::move(nulls), in);
  return VisitScalarType(type.physical(), [&]<typename T> { return ReadSlots<T>(type, rows, std::move(nulls), in); });
}

// Dictionaries

struct Dictionary {
  BudgetVector<uint32_t> first_rows;  ///< Of each entry. NULL is an entry too.
  BudgetVector<int32_t> codes;
};

uint64_t HashSlot(uint64_t bits) { return HashInteger(bits); }
uint64_t HashSlot(const StringRef& text) { return HashBytes(text.view()); }

/// Nothing if there are more than `most_entries` distinct values.
template <typename T>
std::optional<Dictionary> BuildDictionary(const Vector& flat, size_t most_entries) {
  constexpr int32_t kUnused = -1;
  constexpr size_t kBucketsPerEntry = 4;
  const T* values = flat.values<T>();
  const uint8_t* nulls = flat.nulls();
  const size_t rows = flat.size();
  const size_t mask = std::bit_ceil(most_entries * kBucketsPerEntry) - 1;
  BudgetVector<int32_t> buckets(mask + 2, kUnused);  // The last is that of NULL.
  Dictionary dictionary{.codes = BudgetVector<int32_t>(rows)};

  const auto find_bucket = [&](const T& value) {
    size_t bucket = (HashSlot(value) >> 32U) & mask;
    while (buckets[bucket] != kUnused && !(values[dictionary.first_rows[buckets[bucket]]] == value)) {
      bucket = (bucket + 1) & mask;
    }
    return bucket;
  };
  for (size_t row = 0; row < rows; ++row) {
    int32_t& code = buckets[nulls != nullptr && nulls[row] != 0 ? mask + 1 : find_bucket(values[row])];
    if (code == kUnused) {
      if (dictionary.first_rows.size() == most_entries) return std::nullopt;
      code = static_cast<int32_t>(dictionary.first_rows.size());
      dictionary.first_rows.push_back(static_cast<uint32_t>(row));
    }
    dictionary.codes[row] = code;
  }
  return dictionary;
}

std::optional<Dictionary> FindDictionary(const Vector& flat) {
  const size_t most_entries = flat.size() / kLeastRowsPerEntry;
  if (most_entries == 0) return std::nullopt;
  // Floating-point values are compared by their bits, so that NaN is found and the two zeros stay apart.
  switch (flat.type().physical()) {
    case PhysicalType::kString:
      return BuildDictionary<StringRef>(flat, most_entries);
    case PhysicalType::kFloat:
      return BuildDictionary<uint32_t>(flat, std::min(most_entries, kMostNumberEntries));
    case PhysicalType::kDouble:
      return BuildDictionary<uint64_t>(flat, std::min(most_entries, kMostNumberEntries));
    default:
      return std::nullopt;
  }
}

void WriteVector(const Vector& vector, ByteWriter& out) {
  const Vector flat = vector.Flatten();
  std::optional<Dictionary> dictionary = FindDictionary(flat);
  out.Put(static_cast<uint32_t>(dictionary ? dictionary->first_rows.size() : 0));
  if (dictionary) {
    WriteFlat(flat.Select(Selection(std::move(dictionary->first_rows))).Flatten(), out);
    WriteIntegers<int32_t>(dictionary->codes, out);
  } else {
    WriteFlat(flat, out);
  }
}

Vector ReadVector(const DataType& type, size_t rows, ByteReader& in) {
  const auto entry_count = in.Take<uint32_t>();
  if (entry_count == 0) return ReadFlat(type, rows, in);
  const Vector entries = ReadFlat(type, entry_count, in);
  return entries.Select({ReadIntegers<int32_t>(rows, in).values, rows});
}

/// Of all but the checksum itself, which comes first.
uint64_t Checksum(const Buffer& bytes) {
  return HashBytes(std::string_view(bytes.data(), bytes.size()).substr(sizeof(uint64_t)));
}

}  // namespace

Buffer EncodeVector(const Vector& vector) {
  ByteWriter out;
  WriteVector(vector, out);
  return out.Finish();
}

Vector DecodeVector(const DataType& type, size_t rows, const Buffer& bytes) {
  ByteReader in(bytes);
  return ReadVector(type, rows, in);
}

Buffer EncodeBatch(const Batch& batch) {
  ByteWriter out;
  out.Put(uint64_t{0});
  out.Put(batch.size());
  out.Put(batch.column_count());
  for (size_t i = 0; i < batch.column_count(); ++i) WriteVector(batch.column(i), out);
  Buffer bytes = out.Finish();
  *bytes.mutable_data<uint64_t>() = Checksum(bytes);
  return bytes;
}

Batch DecodeBatch(const Schema& schema, std::string_view bytes) {
  Buffer aligned = Buffer::Allocate(bytes.size());
  std::ranges::copy(bytes, aligned.mutable_data());
  ByteReader in(aligned);
  if (bytes.size() < sizeof(uint64_t) || in.Take<uint64_t>() != Checksum(aligned)) {
    Fail(kCorruptBlock, "A block of {} bytes does not match its checksum.", bytes.size());
  }
  const auto rows = in.Take<size_t>();
  if (in.Take<size_t>() != schema.size()) Fail(kCorruptBlock, "A block does not have {} columns.", schema.size());
  std::vector<Vector> columns;
  columns.reserve(schema.size());
  for (const Field& field : schema) columns.push_back(ReadVector(field.type, rows, in));
  return {std::move(columns), rows};
}

}  // namespace firesteel::core
