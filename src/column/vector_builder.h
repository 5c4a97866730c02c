#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

#include "column/string_heap.h"
#include "column/vector.h"

namespace firesteel::core {

/// Builds a flat vector of any type and of unknown length. It copies string bytes and list elements, so the result
/// keeps nothing else alive.
class VectorBuilder {
 public:
  explicit VectorBuilder(DataType type, size_t expected_rows = 0);

  const DataType& type() const { return type_; }
  size_t size() const { return size_; }

  void AppendNull();

  /// T is the type's slot type, and not StringRef.
  template <typename T>
  void Append(const T& slot) {
    if (size_ == capacity_) Reserve(size_ + 1);
    values_.mutable_data<T>()[size_++] = slot;
  }
  void AppendString(std::string_view text) { Append(heap_.Add(text)); }
  void AppendValue(const Value& value);

  /// `source` has this builder's type, in any encoding.
  void AppendRow(const Vector& source, size_t row);
  void AppendVector(const Vector& source);

  /// To append a list or a struct, append its elements or one value to each field, then call CloseNested().
  VectorBuilder& child(size_t index = 0) { return children_[index]; }
  void CloseNested();

  /// The rows so far. They stay valid while more are appended.
  Vector Finish() const;

 private:
  void Reserve(size_t rows);
  uint8_t* MutableNulls();
  void AppendListElements(const Vector& flat);

  DataType type_;
  size_t width_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t closed_elements_ = 0;
  Buffer values_;
  Buffer nulls_;
  StringHeap heap_;
  std::vector<VectorBuilder> children_;
};

/// All rows of `parts`, in order, in one flat vector.
Vector Concatenate(const DataType& type, std::span<const Vector> parts);

}  // namespace firesteel::core
