#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/memory.h"
#include "column/data_type.h"
#include "column/slots.h"
#include "column/value.h"

namespace firesteel::core {

/// Row numbers, shared between the vectors that they select from. Cheap to copy.
class Selection {
 public:
  Selection() = default;
  Selection(Buffer rows, size_t size) : rows_(std::move(rows)), size_(size) {}
  explicit Selection(BudgetVector<uint32_t> rows);

  /// The rows whose byte in `flags` is 1. Every byte is 0 or 1.
  static Selection OfFlags(const uint8_t* flags, size_t size);

  size_t size() const { return size_; }
  const uint32_t* data() const { return rows_.data<uint32_t>(); }
  uint32_t operator[](size_t index) const { return data()[index]; }
  const uint32_t* begin() const { return data(); }
  const uint32_t* end() const { return data() + size_; }

  Selection Slice(size_t offset, size_t size) const;

  /// The entries at `positions`.
  Selection Select(const Selection& positions) const;

 private:
  Buffer rows_;
  size_t size_ = 0;
};

enum class Encoding : uint8_t {
  kFlat,        ///< One slot a row.
  kConstant,    ///< base() is flat and has one row, which stands for every row.
  kDictionary,  ///< Row i is row indices()[i] of the flat base(). The base may hold rows that nothing refers to.
  kNarrow,      ///< A long decimal whose values all fit 64 bits: base() is a flat BIGINT of the unscaled values.
};

/// No value that is not NULL lies outside [min, max]. The bounds need not be tight.
struct Bounds {
  int64_t min = 0;
  int64_t max = 0;
};

/// An immutable column of values. Copies are cheap and share everything, so anyone may keep one.
///
/// Code that does not care about the encoding calls Flatten() and reads the result. A slot under a NULL holds an
/// arbitrary but readable value: a string points at real bytes, and a list entry lies inside the child.
class Vector {
 public:
  Vector() = default;

  /// `values` has `size` slots of the type's physical type. `nulls` has a byte a row, 1 for NULL, or does not exist
  /// when there are none. `bounds` is for types stored as integers.
  static Vector Flat(DataType type, size_t size, Buffer values, Buffer nulls = {}, std::optional<Bounds> bounds = {});

  /// `heap` holds the bytes that long strings point to.
  static Vector Strings(DataType type, size_t size, Buffer values, Buffer nulls, std::vector<Buffer> heap);

  /// Entries may overlap and leave gaps. Children of lists and structs may have any encoding.
  static Vector List(DataType type, size_t size, Buffer entries, Buffer nulls, Vector elements);
  static Vector Struct(DataType type, size_t size, Buffer nulls, std::vector<Vector> fields);

  static Vector Constant(const Value& value, size_t size);
  static Vector Null(const DataType& type, size_t size) { return Constant(Value::Null(type), size); }
  static Vector Narrow(DataType type, const Vector& unscaled);
  static Vector FromValues(const DataType& type, std::span<const Value> values);

  bool exists() const { return data_ != nullptr; }
  const DataType& type() const { return data_->type; }
  size_t size() const { return data_->size; }
  Encoding encoding() const { return data_->encoding; }
  bool is_flat() const { return encoding() == Encoding::kFlat; }
  bool is_constant() const { return encoding() == Encoding::kConstant; }
  bool is_dictionary() const { return encoding() == Encoding::kDictionary; }

  // Flat vectors only.
  template <typename T>
  const T* values() const {
    return data_->values.data<T>();
  }
  /// nullptr when no row is NULL.
  const uint8_t* nulls() const { return data_->nulls.data<uint8_t>(); }
  const Buffer& value_buffer() const { return data_->values; }
  const Buffer& null_buffer() const { return data_->nulls; }
  const std::vector<Buffer>& heap() const;
  /// A list's elements, or a struct's fields without the struct's own NULLs. See nested.h for safer views.
  const Vector& child(size_t index = 0) const { return data_->children[index]; }

  // Other encodings only.
  const Vector& base() const { return data_->children.front(); }
  const Selection& indices() const { return data_->indices; }

  // Any encoding.
  bool IsNull(size_t row) const;
  bool MayHaveNulls() const { return (is_flat() ? *this : base()).nulls() != nullptr; }
  Value GetValue(size_t row) const;
  const std::optional<Bounds>& bounds() const { return (is_flat() ? *this : base()).data_->bounds; }

  /// Whether both are copies of one vector. Work done for a dictionary's base is reused for as long as this holds.
  bool IsSameAs(const Vector& other) const { return data_ == other.data_; }

  /// The same rows, flat. Copies slots if it must, but never string bytes or list elements.
  Vector Flatten() const;

  /// The given rows, without copying values: a dictionary, unless this is constant or narrow.
  Vector Select(const Selection& rows) const;
  Vector Slice(size_t offset, size_t size) const;

  /// Row `row`, `size` times.
  Vector Repeat(size_t row, size_t size) const;

  /// The same slots under another type with the same physical layout.
  Vector WithType(const DataType& type) const;

  /// Flat, and NULL also wherever `nulls` has a 1.
  Vector WithMoreNulls(const Buffer& nulls) const;

  /// Roughly the bytes of these rows' slots, for metrics and size estimates.
  size_t EstimateBytes() const;

 private:
  struct Data {
    DataType type;
    size_t size = 0;
    Encoding encoding = Encoding::kFlat;
    Buffer values;
    Buffer nulls;
    Selection indices;
    std::vector<Vector> children;
    std::shared_ptr<const std::vector<Buffer>> heap;
    std::optional<Bounds> bounds;
  };

  explicit Vector(Data data);
  Vector Gather(const Selection& rows) const;

  std::shared_ptr<const Data> data_;
};

/// A byte a row that is 1 where either has 1. Either may not exist.
Buffer UniteNulls(const Buffer& left, const Buffer& right, size_t size);

/// The vector's own bounds, else ones found by a scan. For types stored in up to 64 bits. Slots under NULLs are
/// skipped; nothing is returned if there are no others.
std::optional<Bounds> FindBounds(const Vector& vector);

/// Reads the slots of any vector. A constant is not expanded.
template <typename T>
class VectorReader {
 public:
  explicit VectorReader(const Vector& vector)
      : flat_(vector.is_constant() ? vector.base() : vector.Flatten()),
        values_(flat_.values<T>()),
        nulls_(flat_.nulls()),
        row_mask_(vector.is_constant() ? 0 : ~size_t{0}) {}

  bool IsNull(size_t row) const { return nulls_ != nullptr && nulls_[row & row_mask_] != 0; }
  const T& operator[](size_t row) const { return values_[row & row_mask_]; }

  /// The flat vector that is being read: one row, for a constant.
  const Vector& flat() const { return flat_; }

 private:
  Vector flat_;
  const T* values_;
  const uint8_t* nulls_;
  size_t row_mask_;
};

}  // namespace firesteel::core
