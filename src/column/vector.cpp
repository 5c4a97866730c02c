#include "column/vector.h"

#include <algorithm>

#include "column/gather.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

Buffer SliceSlots(const Buffer& slots, size_t width, size_t offset, size_t size) {
  return slots.exists() ? slots.Slice(offset * width, size * width) : Buffer();
}

Vector Widen(const DataType& type, const Vector& unscaled) {
  Buffer values = Buffer::Allocate<Int128>(unscaled.size());
  std::copy_n(unscaled.values<int64_t>(), unscaled.size(), values.mutable_data<Int128>());
  return Vector::Flat(type, unscaled.size(), std::move(values), unscaled.null_buffer(), unscaled.bounds());
}

std::vector<Value> ChildValues(const Vector& flat, size_t row) {
  std::vector<Value> children;
  if (flat.type().Is(TypeId::kStruct)) {
    for (size_t i = 0; i < flat.type().fields().size(); ++i) children.push_back(flat.child(i).GetValue(row));
  } else {
    const ListEntry entry = flat.values<ListEntry>()[row];
    for (size_t i = 0; i < entry.size; ++i) children.push_back(flat.child().GetValue(entry.offset + i));
  }
  return children;
}

}  // namespace

Vector::Vector(Data data) : data_(std::make_shared<Data>(std::move(data))) {}

Vector Vector::Flat(DataType type, size_t size, Buffer values, Buffer nulls, std::optional<Bounds> bounds) {
  return Vector({.type = std::move(type),
                 .size = size,
                 .values = std::move(values),
                 .nulls = std::move(nulls),
                 .bounds = bounds});
}

Vector Vector::Strings(DataType type, size_t size, Buffer values, Buffer nulls, std::vector<Buffer> heap) {
  Data data{.type = std::move(type), .size = size, .values = std::move(values), .nulls = std::move(nulls)};
  if (!heap.empty()) data.heap = std::make_shared<std::vector<Buffer>>(std::move(heap));
  return Vector(std::move(data));
}

Vector Vector::List(DataType type, size_t size, Buffer entries, Buffer nulls, Vector elements) {
  return Vector({.type = std::move(type),
                 .size = size,
                 .values = std::move(entries),
                 .nulls = std::move(nulls),
                 .children = {std::move(elements)}});
}

Vector Vector::Struct(DataType type, size_t size, Buffer nulls, std::vector<Vector> fields) {
  return Vector({.type = std::move(type), .size = size, .nulls = std::move(nulls), .children = std::move(fields)});
}

Vector Vector::Constant(const Value& value, size_t size) {
  return FromValues(value.type(), {&value, 1}).Repeat(0, size);
}

Vector Vector::Narrow(DataType type, const Vector& unscaled) {
  if (unscaled.is_constant()) return Widen(type, unscaled.base()).Repeat(0, unscaled.size());
  return Vector({.type = std::move(type),
                 .size = unscaled.size(),
                 .encoding = Encoding::kNarrow,
                 .children = {unscaled.Flatten().WithType(TypeId::kLong)}});
}

Vector Vector::FromValues(const DataType& type, std::span<const Value> values) {
  VectorBuilder builder(type, values.size());
  for (const Value& value : values) builder.AppendValue(value);
  return builder.Finish();
}

const std::vector<Buffer>& Vector::heap() const {
  static const std::vector<Buffer> kNone;
  return data_->heap ? *data_->heap : kNone;
}

bool Vector::IsNull(size_t row) const {
  if (is_flat()) return nulls() != nullptr && nulls()[row] != 0;
  if (is_dictionary()) return base().IsNull(indices()[row]);
  return base().IsNull(is_constant() ? 0 : row);
}

Value Vector::GetValue(size_t row) const {
  if (IsNull(row)) return Value::Null(type());
  if (is_constant()) return base().GetValue(0);
  if (is_dictionary()) return base().GetValue(indices()[row]);
  if (!is_flat()) return Value::FromInteger(type(), base().values<int64_t>()[row]);
  if (type().IsNested()) return Value::FromChildren(type(), ChildValues(*this, row));
  return VisitScalarType(type().physical(), [&]<typename T> {
    const T& slot = values<T>()[row];
    if constexpr (std::is_same_v<T, StringRef>) {
      return Value::FromBytes(type(), std::string(slot.view()));
    } else if constexpr (std::is_floating_point_v<T>) {
      return Value::FromFloating(type(), slot);
    } else {
      return Value::FromInteger(type(), slot);
    }
  });
}

Vector Vector::Gather(const Selection& rows) const {
  Data data = *data_;
  data.size = rows.size();
  data.values = GatherSlots(data_->values, ByteWidth(type().physical()), rows);
  data.nulls = GatherSlots(data_->nulls, 1, rows);
  if (type().Is(TypeId::kStruct)) {
    for (Vector& field : data.children) field = field.Select(rows);
  }
  return Vector(std::move(data));
}

Vector Vector::Flatten() const {
  if (is_flat()) return *this;
  if (is_dictionary()) return base().Gather(indices());
  if (is_constant()) return base().Gather({Buffer::Zeroed<uint32_t>(size()), size()});
  return Widen(type(), base());
}

Vector Vector::Select(const Selection& rows) const {
  if (is_constant()) return Repeat(0, rows.size());
  if (encoding() == Encoding::kNarrow) return Narrow(type(), base().Gather(rows));
  return Vector({.type = type(),
                 .size = rows.size(),
                 .encoding = Encoding::kDictionary,
                 .indices = is_flat() ? rows : indices().Select(rows),
                 .children = {is_flat() ? *this : base()}});
}

Vector Vector::Slice(size_t offset, size_t size) const {
  if (size == this->size()) return *this;
  Data data = *data_;
  data.size = size;
  if (is_dictionary()) {
    data.indices = indices().Slice(offset, size);
  } else if (!is_constant()) {
    data.values = SliceSlots(data.values, ByteWidth(type().physical()), offset, size);
    data.nulls = SliceSlots(data.nulls, 1, offset, size);
    if (type().physical() != PhysicalType::kList) {
      for (Vector& child : data.children) child = child.Slice(offset, size);
    }
  }
  return Vector(std::move(data));
}

Vector Vector::Repeat(size_t row, size_t size) const {
  Vector one_row = is_constant() ? base() : Slice(row, 1).Flatten();
  return Vector({.type = type(), .size = size, .encoding = Encoding::kConstant, .children = {std::move(one_row)}});
}

Vector Vector::WithType(const DataType& type) const {
  if (type == this->type()) return *this;
  if (encoding() == Encoding::kNarrow && !type.Is(TypeId::kDecimal)) return Flatten().WithType(type);
  Data data = *data_;
  data.type = type;
  if (is_constant() || is_dictionary()) {
    data.children.front() = base().WithType(type);
  } else if (is_flat()) {
    for (size_t i = 0; i < data.children.size(); ++i) data.children[i] = child(i).WithType(type.fields()[i].type);
  }
  return Vector(std::move(data));
}

Vector Vector::WithMoreNulls(const Buffer& nulls) const {
  if (!nulls.exists()) return Flatten();
  Data data = *Flatten().data_;
  data.nulls = UniteNulls(data.nulls, nulls, size());
  return Vector(std::move(data));
}

size_t Vector::EstimateBytes() const {
  if (encoding() == Encoding::kNarrow) return base().EstimateBytes();
  const Vector& flat = is_flat() ? *this : base();
  size_t bytes = size() * ByteWidth(type().physical());
  for (const Vector& child : flat.data_->children) {
    bytes += child.EstimateBytes() / std::max<size_t>(flat.size(), 1) * size();
  }
  return bytes;
}

Buffer UniteNulls(const Buffer& left, const Buffer& right, size_t size) {
  if (!left.exists()) return right;
  if (!right.exists()) return left;
  Buffer united = Buffer::Allocate(size);
  std::transform(left.data(), left.data() + size, right.data(), united.mutable_data(), std::bit_or<char>());
  return united;
}

}  // namespace firesteel::core
