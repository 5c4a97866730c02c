#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/query_context.h"
#include "column/batch.h"
#include "column/vector_builder.h"
#include "exec/keys/key_packer.h"
#include "exec/keys/ranked_words.h"

namespace firesteel::core {

/// Numbers distinct keys from zero, in the order of their first rows. Aggregation, DISTINCT and joins all stand on
/// it. NULL is a value like any other, and with no columns every row has the same key.
///
/// It watches the keys and uses the cheapest table that holds them: an array indexed by the packed key, a hash table
/// of packed keys, or a hash table of whole keys. A frozen index may also be a bitmap of packed keys, and integers
/// that arrive in order need no table at all.
class KeyIndex {
 public:
  explicit KeyIndex(std::span<const DataType> types);

  /// An index of all rows of `keys`, whose ids it writes. If all differ, each id is its row; else the ids come in any
  /// order. It is laid out for many calls of Find, and only those.
  static KeyIndex Frozen(const Batch& keys, uint32_t* ids, size_t threads, const QueryContext& context);

  size_t size() const { return size_; }

  /// Writes the id of each row, adding the keys that are new. Gives the rows that brought those.
  Selection Insert(std::span<const Vector> columns, size_t rows, uint32_t* ids);

  /// Only when frozen. Writes kNoId for an unknown key. Threads may call it at the same time.
  void Find(std::span<const Vector> columns, size_t rows, uint32_t* ids) const;

  /// Row i is the key with id i.
  Batch Keys() const;

  /// size(), unless the keys need no hash table.
  size_t HashedKeys() const;

  /// Whether the key is one integer, never NULL, that has never fallen.
  bool is_ascending() const { return is_ascending_; }

 private:
  void Assign(std::span<const Vector> columns, size_t rows, uint32_t* ids);
  bool AssignRuns(const Vector& column, uint32_t* ids);
  void NoteKeys(const Batch& slice);
  void AssignWords(uint32_t* ids);
  void ChooseTable(bool leave_room);
  void Rebuild();
  bool ArrayWouldPay() const;
  bool BitmapWouldPay(size_t rows) const;
  void RankWords(const Batch& keys, uint32_t* ids, size_t threads, const QueryContext& context);

  bool is_ascending_;
  int64_t last_key_ = 0;

  std::optional<KeyPacker> packer_;  ///< Unset when whole keys are hashed.
  BudgetVector<uint32_t> array_;     ///< By word; one more entry answers for words outside. Empty if not in use.
  std::optional<RankedWords> ranked_words_;
  IdTable hashed_words_;
  ValueIndex whole_keys_;

  std::vector<VectorBuilder> keys_;
  size_t size_ = 0;
  size_t lookups_ = 0;
  BudgetVector<uint64_t> words_;
};

}  // namespace firesteel::core
