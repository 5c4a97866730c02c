#include "column/variant.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include "column/nested.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kMalformedVariant{"MALFORMED_VARIANT", "22023", ErrorKind::kRuntime};

struct Primitive {
  TypeId type;
  uint8_t size;  ///< After the first byte. Of a string or binary value, that of its length.
};

/// By VariantTag. The tags that Spark does not know have the type TIME.
constexpr auto kPrimitives = std::to_array<Primitive>({
    {TypeId::kNull, 0},      {TypeId::kBoolean, 0},      {TypeId::kBoolean, 0},  {TypeId::kLong, 1},
    {TypeId::kLong, 2},      {TypeId::kLong, 4},         {TypeId::kLong, 8},     {TypeId::kDouble, 8},
    {TypeId::kDecimal, 5},   {TypeId::kDecimal, 9},      {TypeId::kDecimal, 17}, {TypeId::kDate, 4},
    {TypeId::kTimestamp, 8}, {TypeId::kTimestampNtz, 8}, {TypeId::kFloat, 4},    {TypeId::kBinary, 4},
    {TypeId::kString, 4},    {TypeId::kTime, 8},         {TypeId::kTime, 8},     {TypeId::kTime, 8},
    {TypeId::kBinary, 16},
});

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

/// `width` is from 1 to 4.
size_t LoadSize(const char* bytes, size_t width) {
  size_t value = static_cast<uint8_t>(*bytes);
  for (size_t index = 1; index < width; ++index) value |= size_t{static_cast<uint8_t>(bytes[index])} << (8 * index);
  return value;
}

Int128 LoadSigned(const char* bytes, size_t width) {
  if (width == 1) return Load<int8_t>(bytes);
  if (width == 2) return Load<int16_t>(bytes);
  if (width == 4) return Load<int32_t>(bytes);
  return width == 8 ? Load<int64_t>(bytes) : Load<Int128>(bytes);
}

/// The metadata: a byte, the number of keys, where each key starts and the last one ends, and their text.
class Dictionary {
 public:
  explicit Dictionary(const char* bytes) : bytes_(bytes), width_(WidthOf(*bytes)), size_(LoadSize(bytes + 1, width_)) {}

  static size_t WidthOf(char first_byte) { return (static_cast<uint8_t>(first_byte) >> 6U) + 1; }

  size_t size() const { return size_; }
  size_t HeaderSize() const { return 1 + ((size_ + 2) * width_); }
  size_t Offset(size_t id) const { return LoadSize(bytes_ + 1 + ((id + 1) * width_), width_); }
  size_t ByteSize() const { return HeaderSize() + Offset(size_); }
  std::string_view operator[](size_t id) const {
    return {bytes_ + HeaderSize() + Offset(id), Offset(id + 1) - Offset(id)};
  }

 private:
  const char* bytes_;
  size_t width_;
  size_t size_;
};

void Require(bool holds) {
  if (!holds) Fail(kMalformedVariant, "These bytes are not a VARIANT value.");
}

/// Without any bytes that follow the dictionary.
std::string_view CheckedMetadata(std::string_view bytes) {
  Require(!bytes.empty() && (bytes.front() & kVariantVersionMask) == kVariantVersion);
  Require(bytes.size() > Dictionary::WidthOf(bytes.front()));
  const Dictionary keys(bytes.data());
  Require(keys.HeaderSize() <= bytes.size() && keys.ByteSize() <= bytes.size());
  for (size_t id = 0; id < keys.size(); ++id) Require(keys.Offset(id) <= keys.Offset(id + 1));
  return bytes.substr(0, keys.ByteSize());
}

}  // namespace

/// Makes sure that no use of a view reads outside its bytes.
class VariantChecker {
 public:
  static void Check(std::string_view metadata, std::string_view value) {
    VariantChecker(value).Visit({metadata.data(), value.data()}, 0);
  }

 private:
  explicit VariantChecker(std::string_view value) : end_(value.data() + value.size()), unvisited_(value.size()) {}

  size_t Room(const char* from) const { return static_cast<size_t>(end_ - from); }

  /// Parts that overlap could stand for a value of any size, so each byte may count only once.
  void Consume(const char* from, size_t bytes) {
    Require(bytes <= Room(from) && bytes <= unvisited_);
    unvisited_ -= bytes;
  }

  void Visit(VariantView view, int depth) {
    Require(Room(view.value_) > 0 && depth <= DataType::kMaxNesting);
    Require(view.shape() != VariantShape::kPrimitive || view.details() < kPrimitives.size());
    Require(view.type() != TypeId::kTime && view.HeaderSize() <= Room(view.value_));
    if (view.shape() >= VariantShape::kObject) return VisitParts(view, depth);
    Consume(view.value_, view.ScalarEncoding().size());
    if (view.type() != TypeId::kDecimal) return;
    const auto [unscaled, scale] = view.AsDecimal();
    const Int128 limit = kPowersOfTen[DataType::kMaxPrecision];
    Require(scale <= DataType::kMaxPrecision && unscaled < limit && unscaled > -limit);
  }

  void VisitParts(VariantView view, int depth) {
    const VariantView::Parts parts = view.parts();
    Consume(view.value_, parts.data_ - view.value_);
    for (size_t index = 0; index < parts.size(); ++index) {
      if (view.shape() == VariantShape::kObject) {
        Require(LoadSize(parts.ids_ + (index * parts.id_width_), parts.id_width_) < Dictionary(view.metadata_).size());
      }
      Require(LoadSize(parts.offsets_ + (index * parts.offset_width_), parts.offset_width_) < Room(parts.data_));
      Visit(parts[index], depth + 1);
    }
  }

  const char* end_;
  size_t unvisited_;
};

VariantView::VariantView(std::string_view slot)
    : metadata_(slot.data()), value_(slot.data() + Dictionary(slot.data()).ByteSize()) {}

TypeId VariantView::type() const {
  if (shape() == VariantShape::kPrimitive) return kPrimitives[details()].type;
  if (shape() == VariantShape::kShortString) return TypeId::kString;
  return shape() == VariantShape::kObject ? TypeId::kStruct : TypeId::kArray;
}

size_t VariantView::HeaderSize() const {
  if (shape() == VariantShape::kShortString) return 1;
  if (shape() == VariantShape::kPrimitive) return 1 + kPrimitives[details()].size;
  const bool is_large = (details() & (shape() == VariantShape::kObject ? 16U : 4U)) != 0;
  return 1 + (is_large ? sizeof(uint32_t) : 1);
}

int64_t VariantView::AsInteger() const { return static_cast<int64_t>(LoadSigned(value_ + 1, HeaderSize() - 1)); }
double VariantView::AsDouble() const { return Load<double>(value_ + 1); }
float VariantView::AsFloat() const { return Load<float>(value_ + 1); }

VariantView::Decimal VariantView::AsDecimal() const {
  Int128 unscaled = LoadSigned(value_ + 2, HeaderSize() - 2);
  int scale = static_cast<uint8_t>(value_[1]);
  for (; scale > 0 && unscaled % 2 == 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  return {unscaled, scale};
}

std::string_view VariantView::AsBytes() const { return ScalarEncoding().substr(IsUuid() ? 1 : HeaderSize()); }

std::string_view VariantView::ScalarEncoding() const {
  if (shape() == VariantShape::kShortString) return {value_, size_t{1} + details()};
  const bool has_length = tag() == VariantTag::kBinary || tag() == VariantTag::kString;
  return {value_, HeaderSize() + (has_length ? Load<uint32_t>(value_ + 1) : 0)};
}

VariantView::Parts VariantView::parts() const {
  Parts parts;
  parts.metadata_ = metadata_;
  parts.size_ = LoadSize(value_ + 1, HeaderSize() - 1);
  parts.id_width_ = shape() == VariantShape::kObject ? (details() / 4 % 4) + 1 : 0;
  parts.offset_width_ = (details() % 4) + 1;
  parts.ids_ = value_ + HeaderSize();
  parts.offsets_ = parts.ids_ + (parts.size_ * parts.id_width_);
  parts.data_ = parts.offsets_ + ((parts.size_ + 1) * parts.offset_width_);
  return parts;
}

VariantView VariantView::Parts::operator[](size_t index) const {
  return {metadata_, data_ + LoadSize(offsets_ + (index * offset_width_), offset_width_)};
}

std::string_view VariantView::Parts::key(size_t index) const {
  return Dictionary(metadata_)[LoadSize(ids_ + (index * id_width_), id_width_)];
}

VariantView VariantView::Parts::Find(std::string_view name) const {
  constexpr size_t kFewKeys = 32;
  const auto indices = std::views::iota(size_t{0}, size_);
  const auto key_at = [&](size_t index) { return key(index); };
  const auto found = size_ <= kFewKeys ? std::ranges::find(indices, name, key_at)
                                       : std::ranges::lower_bound(indices, name, {}, key_at);
  return found != indices.end() && (size_ <= kFewKeys || key(*found) == name) ? (*this)[*found] : VariantView();
}

const DataType& VariantStructType() {
  static const DataType kType =
      DataType::Struct({{"value", TypeId::kBinary, false}, {"metadata", TypeId::kBinary, false}});
  return kType;
}

Vector VariantsToStructs(const Vector& variants) {
  const VectorReader<StringRef> slots(variants);
  VectorBuilder structs(VariantStructType(), variants.size());
  for (size_t row = 0; row < variants.size(); ++row) {
    if (slots.IsNull(row)) {
      structs.AppendNull();
      continue;
    }
    const std::string_view slot = slots[row].view();
    const size_t metadata_size = Dictionary(slot.data()).ByteSize();
    structs.child(0).AppendString(slot.substr(metadata_size));
    structs.child(1).AppendString(slot.substr(0, metadata_size));
    structs.CloseNested();
  }
  return structs.Finish();
}

Vector VariantsFromStructs(const Vector& structs) {
  const VectorReader<StringRef> values(StructField(structs, 0));
  const VectorReader<StringRef> dictionaries(StructField(structs, 1));
  VectorBuilder variants(TypeId::kVariant, structs.size());
  BudgetVector<char> slot;
  for (size_t row = 0; row < structs.size(); ++row) {
    if (structs.IsNull(row)) {
      variants.AppendNull();
      continue;
    }
    Require(!values.IsNull(row) && !dictionaries.IsNull(row));
    const std::string_view metadata = CheckedMetadata(dictionaries[row].view());
    const std::string_view value = values[row].view();
    VariantChecker::Check(metadata, value);
    slot.assign(metadata.begin(), metadata.end());
    slot.insert(slot.end(), value.begin(), value.end());
    variants.AppendString({slot.data(), slot.size()});
  }
  return variants.Finish();
}

}  // namespace firesteel::core
