#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "base/error.h"

namespace firesteel::core {

inline constexpr ErrorClass kOutOfMemory{"UNABLE_TO_ACQUIRE_MEMORY", "53200"};

/// The one budget of the process. Whatever grows with the input is allocated through it. Thread-safe.
class MemoryBudget {
 public:
  /// Bytes past the end of every allocation that SIMD code may read or overwrite.
  static constexpr size_t kPadding = 64;

  /// Uninitialised memory, aligned to 16 bytes. Throws kOutOfMemory past the limit.
  static void* Allocate(size_t bytes);
  static void Free(void* memory, size_t bytes) noexcept;

  /// By default, most of the machine's or the container's memory.
  static size_t Limit();
  static void SetLimit(size_t bytes);

  /// Includes up to 2 MiB a thread that is reserved but not yet handed out.
  static size_t Used();
};

/// Lets standard containers draw on the budget. resize() leaves numbers uninitialised unless it is given a value.
template <typename T>
struct BudgetAllocator {
  using value_type = T;

  BudgetAllocator() = default;
  template <typename Other>
  explicit(false) BudgetAllocator(const BudgetAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(MemoryBudget::Allocate(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) noexcept { MemoryBudget::Free(memory, count * sizeof(T)); }

  template <typename Element>
  void construct(Element* place) {
    ::new (static_cast<void*>(place)) Element;
  }

  bool operator==(const BudgetAllocator&) const = default;
};

template <typename T>
using BudgetVector = std::vector<T, BudgetAllocator<T>>;

/// Shared, padded bytes from the budget. Copies are cheap. Write to it only before sharing it.
class Buffer {
 public:
  Buffer() = default;

  /// Room for `count` uninitialised values of T.
  template <typename T = char>
  static Buffer Allocate(size_t count) {
    return AllocateBytes(count * sizeof(T));
  }

  template <typename T = char>
  static Buffer Zeroed(size_t count) {
    return ZeroedBytes(count * sizeof(T));
  }

  /// Takes over `values` without copying.
  template <typename T>
  static Buffer Adopt(BudgetVector<T> values) {
    if (values.empty()) return AllocateBytes(0);
    auto owner = std::make_shared<BudgetVector<T>>(std::move(values));
    return {std::shared_ptr<char>(owner, reinterpret_cast<char*>(owner->data())), owner->size() * sizeof(T)};
  }

  /// nullptr for a default-constructed buffer.
  template <typename T = char>
  const T* data() const {
    return reinterpret_cast<const T*>(bytes_.get());
  }
  template <typename T = char>
  T* mutable_data() {
    return reinterpret_cast<T*>(bytes_.get());
  }

  size_t size() const { return size_; }
  bool exists() const { return bytes_ != nullptr; }

  /// Whether no other Buffer refers to these bytes, so that they may be written again.
  bool IsUnshared() const { return bytes_.use_count() == 1; }

  Buffer Slice(size_t offset, size_t bytes) const { return {{bytes_, bytes_.get() + offset}, bytes}; }

 private:
  Buffer(std::shared_ptr<char> bytes, size_t size) : bytes_(std::move(bytes)), size_(size) {}
  static Buffer AllocateBytes(size_t bytes);
  static Buffer ZeroedBytes(size_t bytes);

  std::shared_ptr<char> bytes_;
  size_t size_ = 0;
};

}  // namespace firesteel::core
