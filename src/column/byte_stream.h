#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "base/memory.h"

// Numbers and arrays, one after another. Arrays are aligned, so that a reader can use them in place.
namespace firesteel::core {

inline constexpr size_t kArrayAlignment = 16;

constexpr size_t AlignArray(size_t offset) {
  return (offset + kArrayAlignment - 1) / kArrayAlignment * kArrayAlignment;
}

class ByteWriter {
 public:
  template <typename T>
  void Put(T number) {
    std::memcpy(Extend(sizeof(T)), &number, sizeof(T));
  }

  /// Room that the caller fills before it writes anything else.
  template <typename T>
  T* AddArray(size_t count) {
    bytes_.resize(AlignArray(bytes_.size()), 0);
    return reinterpret_cast<T*>(Extend(count * sizeof(T)));
  }

  /// A copy with no spare capacity.
  Buffer Finish() const {
    Buffer copy = Buffer::Allocate(bytes_.size());
    if (!bytes_.empty()) std::memcpy(copy.mutable_data(), bytes_.data(), bytes_.size());
    return copy;
  }

 private:
  char* Extend(size_t bytes) {
    bytes_.resize(bytes_.size() + bytes);
    return bytes_.data() + bytes_.size() - bytes;
  }

  BudgetVector<char> bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(Buffer bytes) : bytes_(std::move(bytes)) {}

  template <typename T>
  T Take() {
    T number;
    std::memcpy(&number, bytes_.data() + Advance(sizeof(T)), sizeof(T));
    return number;
  }

  template <typename T>
  Buffer TakeArray(size_t count) {
    offset_ = AlignArray(offset_);
    return bytes_.Slice(Advance(count * sizeof(T)), count * sizeof(T));
  }

 private:
  size_t Advance(size_t bytes) {
    Check(offset_ + bytes <= bytes_.size(), "bytes are read as they were written");
    return std::exchange(offset_, offset_ + bytes);
  }

  Buffer bytes_;
  size_t offset_ = 0;
};

}  // namespace firesteel::core
