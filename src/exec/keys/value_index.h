#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "column/string_heap.h"
#include "column/vector.h"
#include "exec/keys/id_table.h"

namespace firesteel::core {

/// Numbers distinct keys of any type from zero, in the order of their first rows, by hashing. NULL is a value like
/// any other. Every call passes columns of the same types.
class ValueIndex {
 public:
  size_t size() const { return size_; }

  void Insert(std::span<const Vector> columns, size_t rows, uint32_t* ids);

  /// Writes kNoId for an unknown key. Threads may call it at the same time.
  void Find(std::span<const Vector> columns, size_t rows, uint32_t* ids) const;

 private:
  void InsertRows(std::span<const Vector> columns, size_t rows, uint32_t* ids);
  void FetchCandidates(std::span<const uint64_t> hashes, uint32_t* scratch) const;
  bool UseDictionary(const Vector& column);
  void InsertThroughDictionary(const Vector& column, uint32_t* ids);

  IdTable table_;
  size_t size_ = 0;

  /// For keys that do not fit a word: by id, their bytes.
  BudgetVector<StringRef> long_keys_;
  StringHeap heap_;
  uint32_t null_id_ = kNoId;

  /// The last dictionary seen, and the ids of those of its entries that rows have used.
  Vector dictionary_;
  size_t dictionary_rows_ = 0;
  BudgetVector<uint32_t> entry_ids_;
};

}  // namespace firesteel::core
