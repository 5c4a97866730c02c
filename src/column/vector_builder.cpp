#include "column/vector_builder.h"

#include <algorithm>
#include <limits>

#include "column/nested.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyRows{"COLLECTION_SIZE_LIMIT_EXCEEDED", "54000", ErrorKind::kRuntime};

/// Rows are addressed by 32-bit numbers, and tables keep the largest few for themselves.
constexpr size_t kMaxRows = std::numeric_limits<uint32_t>::max() - 16;

/// A larger buffer that starts with the `used` bytes of `old`. Vectors that share `old` keep it.
Buffer Enlarge(const Buffer& old, size_t used, Buffer larger) {
  std::copy_n(old.data(), used, larger.mutable_data());
  return larger;
}

/// Makes them point into `heap`. Room is taken for many at once, so each can be moved as a fixed number of bytes.
void CopyLongStrings(std::span<StringRef> strings, StringHeap& heap) {
  constexpr size_t kBytesAtOnce = size_t{256} << 10U;
  while (!strings.empty()) {
    size_t count = 0;
    size_t bytes = 0;
    for (; count < strings.size() && bytes < kBytesAtOnce && strings[count].size() < kBytesAtOnce; ++count) {
      bytes += strings[count].is_inline() ? 0 : strings[count].size();
    }
    char* next = heap.Allocate(bytes);
    for (StringRef& text : strings.first(bytes > 0 ? count : 0)) {
      if (text.is_inline()) continue;
      const std::string_view source = text.view();
      if (source.size() <= 32) {
        std::memmove(next, source.data(), 32);
      } else {
        std::memcpy(next, source.data(), source.size());
      }
      text = StringRef({std::exchange(next, next + source.size()), source.size()});
    }
    if (count == 0) strings.front() = heap.Add(strings.front().view());
    strings = strings.subspan(std::max<size_t>(count, 1));
  }
}

}  // namespace

VectorBuilder::VectorBuilder(DataType type, size_t expected_rows)
    : type_(std::move(type)), width_(ByteWidth(type_.physical())) {
  Reserve(expected_rows);
  for (const Field& field : type_.fields()) children_.emplace_back(field.type, expected_rows);
}

void VectorBuilder::Reserve(size_t rows) {
  if (rows <= capacity_ && values_.exists()) return;
  if (rows > kMaxRows) Fail(kTooManyRows, "One column in memory holds at most {} values.", kMaxRows);
  const size_t capacity = std::clamp(2 * capacity_, rows, kMaxRows);
  values_ = Enlarge(values_, size_ * width_, Buffer::Allocate(capacity * width_));
  if (nulls_.exists()) nulls_ = Enlarge(nulls_, size_, Buffer::Zeroed(capacity));
  capacity_ = capacity;
}

uint8_t* VectorBuilder::MutableNulls() {
  if (!nulls_.exists()) nulls_ = Buffer::Zeroed(capacity_);
  return nulls_.mutable_data<uint8_t>();
}

void VectorBuilder::AppendNull() {
  Reserve(size_ + 1);
  if (type_.Is(TypeId::kStruct)) {
    for (VectorBuilder& field : children_) field.AppendNull();
  }
  std::memset(values_.mutable_data() + (size_ * width_), 0, width_);
  MutableNulls()[size_++] = 1;
}

void VectorBuilder::CloseNested() {
  if (type_.Is(TypeId::kStruct)) {
    Reserve(size_ + 1);
    ++size_;
    return;
  }
  const size_t offset = std::exchange(closed_elements_, child().size());
  Append(ListEntry{static_cast<uint32_t>(offset), static_cast<uint32_t>(closed_elements_ - offset)});
}

void VectorBuilder::AppendValue(const Value& value) {
  if (value.is_null()) {
    AppendNull();
  } else if (type_.IsNested()) {
    const bool is_struct = type_.Is(TypeId::kStruct);
    for (size_t i = 0; i < value.children().size(); ++i) child(is_struct ? i : 0).AppendValue(value.children()[i]);
    CloseNested();
  } else {
    VisitScalarType(type_.physical(), [&]<typename T> {
      if constexpr (std::is_same_v<T, StringRef>) {
        AppendString(value.AsString());
      } else if constexpr (std::is_floating_point_v<T>) {
        Append(static_cast<T>(value.AsDouble()));
      } else {
        Append(static_cast<T>(value.AsInt128()));
      }
    });
  }
}

void VectorBuilder::AppendRow(const Vector& source, size_t row) {
  if (source.is_constant() || source.is_dictionary()) {
    AppendRow(source.base(), source.is_constant() ? 0 : source.indices()[row]);
  } else if (source.IsNull(row)) {
    AppendNull();
  } else if (!source.is_flat()) {
    Append<Int128>(source.base().values<int64_t>()[row]);
  } else if (type_.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].AppendRow(source.child(i), row);
    CloseNested();
  } else if (type_.IsNested()) {
    const ListEntry entry = source.values<ListEntry>()[row];
    for (size_t i = 0; i < entry.size; ++i) child().AppendRow(source.child(), entry.offset + i);
    CloseNested();
  } else {
    VisitScalarType(type_.physical(), [&]<typename T> {
      if constexpr (std::is_same_v<T, StringRef>) {
        AppendString(source.values<StringRef>()[row].view());
      } else {
        Append(source.values<T>()[row]);
      }
    });
  }
}

void VectorBuilder::AppendVector(const Vector& source) {
  const PhysicalType physical = type_.physical();
  const Vector flat = physical == PhysicalType::kList ? CompactLists(source) : source.Flatten();
  const size_t rows = flat.size();
  Reserve(size_ + rows);
  if (flat.nulls() != nullptr && std::memchr(flat.nulls(), 1, rows) != nullptr) {
    std::copy_n(flat.nulls(), rows, MutableNulls() + size_);
  }
  std::copy_n(flat.values<char>(), rows * width_, values_.mutable_data() + (size_ * width_));

  if (physical == PhysicalType::kString) {
    CopyLongStrings(std::span(values_.mutable_data<StringRef>() + size_, rows), heap_);
  } else if (physical == PhysicalType::kList) {
    AppendListElements(flat);
  } else {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].AppendVector(flat.child(i));
  }
  size_ += rows;
}

void VectorBuilder::AppendListElements(const Vector& flat) {
  for (ListEntry& entry : std::span(values_.mutable_data<ListEntry>() + size_, flat.size())) {
    entry.offset += static_cast<uint32_t>(closed_elements_);
  }
  child().AppendVector(flat.child());
  closed_elements_ = child().size();
}

Vector VectorBuilder::Finish() const {
  switch (type_.physical()) {
    case PhysicalType::kString:
      return Vector::Strings(type_, size_, values_, nulls_, heap_.blocks());
    case PhysicalType::kList:
      return Vector::List(type_, size_, values_, nulls_, children_.front().Finish());
    case PhysicalType::kStruct: {
      std::vector<Vector> fields;
      fields.reserve(children_.size());
      for (const VectorBuilder& field : children_) fields.push_back(field.Finish());
      return Vector::Struct(type_, size_, nulls_, std::move(fields));
    }
    default:
      return Vector::Flat(type_, size_, values_, nulls_);
  }
}

Vector Concatenate(const DataType& type, std::span<const Vector> parts) {
  size_t rows = 0;
  for (const Vector& part : parts) rows += part.size();
  VectorBuilder builder(type, rows);
  for (const Vector& part : parts) builder.AppendVector(part);
  return builder.Finish();
}

}  // namespace firesteel::core
