#include "exec/keys/value_index.h"

#include <algorithm>

#include "column/collation.h"
#include "column/key_encoder.h"
#include "column/ordered_bits.h"

namespace firesteel::core {
namespace {

/// Ids are remembered for a dictionary once it has given a row for every so many entries.
constexpr size_t kEntriesPerRow = 16;

constexpr size_t kCachedKeys = size_t{1} << 16U;

uint64_t HashString(const StringRef& text) {
  if (!text.is_inline()) return HashBytes(text.view());
  const auto bits = std::bit_cast<UInt128>(text);
  return HashInteger(static_cast<uint64_t>(bits)) ^ static_cast<uint64_t>(bits >> 64U);
}

/// The keys of some rows as the table needs them: a word each, and their bytes where the word is only a hash.
class KeyWords {
 public:
  KeyWords(std::span<const Vector> columns, size_t rows) : words_(rows) {
    const DataType& type = columns.front().type();
    if (columns.size() > 1 || !ComparesBySlots(type) || type.physical() == PhysicalType::kInt128) {
      Encode(columns);
      return;
    }
    flat_ = columns.front().Flatten();
    nulls_ = flat_.nulls();
    VisitScalarType(type.physical(), [&]<typename T> { Read(flat_.values<T>()); });
    // All NULLs meet in one slot, where IsKey tells them from a value with the same word.
    for (size_t row = 0; nulls_ != nullptr && row < rows; ++row) words_[row] = nulls_[row] != 0 ? 0 : words_[row];
  }

  std::span<const uint64_t> words() const { return words_; }
  bool IsNull(size_t row) const { return nulls_ != nullptr && nulls_[row] != 0; }

  /// nullptr if the words are the keys.
  const StringRef* bytes() const { return bytes_; }

  bool IsKey(size_t row, uint32_t id, uint32_t null_id, const StringRef* long_keys) const {
    if (IsNull(row) || id == null_id) return IsNull(row) && id == null_id;
    return bytes_ == nullptr || bytes_[row] == long_keys[id];
  }

 private:
  template <typename T>
  void Read(const T* values) {
    if constexpr (std::is_same_v<T, StringRef>) {
      bytes_ = values;
      std::transform(values, values + words_.size(), words_.begin(), HashString);
    } else {
      std::transform(values, values + words_.size(), words_.begin(), OrderedBits<T>);
    }
  }

  void Encode(std::span<const Vector> columns) {
    encoded_ = EncodedKeys(columns, words_.size());
    encoded_refs_.resize(words_.size());
    for (size_t row = 0; row < words_.size(); ++row) {
      encoded_refs_[row] = StringRef::FromPadded(encoded_[row].data(), encoded_[row].size());
    }
    Read(encoded_refs_.data());
  }

  BudgetVector<uint64_t> words_;
  Vector flat_;
  EncodedKeys encoded_;
  BudgetVector<StringRef> encoded_refs_;
  const StringRef* bytes_ = nullptr;
  const uint8_t* nulls_ = nullptr;
};

}  // namespace

void ValueIndex::Insert(std::span<const Vector> columns, size_t rows, uint32_t* ids) {
  if (columns.size() == 1 && UseDictionary(columns.front())) {
    InsertThroughDictionary(columns.front(), ids);
  } else {
    InsertRows(columns, rows, ids);
  }
}

void ValueIndex::Find(std::span<const Vector> columns, size_t rows, uint32_t* ids) const {
  const KeyWords keys(columns, rows);
  if (keys.bytes() != nullptr) FetchCandidates(keys.words(), ids);
  table_.Find(keys.words(), ids,
              [&](size_t row, uint32_t id) { return keys.IsKey(row, id, null_id_, long_keys_.data()); });
}

void ValueIndex::InsertRows(std::span<const Vector> columns, size_t rows, uint32_t* ids) {
  const KeyWords keys(columns, rows);
  if (keys.bytes() != nullptr) FetchCandidates(keys.words(), ids);
  const auto is_key = [&](size_t row, uint32_t id) { return keys.IsKey(row, id, null_id_, long_keys_.data()); };
  const auto new_id = [&](size_t row) {
    const auto id = static_cast<uint32_t>(size_++);
    if (keys.IsNull(row)) null_id_ = id;
    if (const StringRef* bytes = keys.bytes()) {
      long_keys_.push_back(bytes[row].is_inline() ? bytes[row] : heap_.Add(bytes[row].view()));
    }
    return id;
  };
  table_.Insert(keys.words(), ids, is_key, new_id);
}

/// Comparing a key misses the cache twice in turn. Here the misses of many rows overlap.
void ValueIndex::FetchCandidates(std::span<const uint64_t> hashes, uint32_t* scratch) const {
  if (size_ < kCachedKeys) return;
  table_.Find(hashes, scratch, IdTable::kWordIsKey);
  const std::span ids(scratch, hashes.size());
  for (uint32_t& id : ids) {
    id = id == kNoId ? 0 : id;
    __builtin_prefetch(&long_keys_[id], 0, 2);
  }
  for (const uint32_t id : ids) __builtin_prefetch(long_keys_[id].view().data(), 0, 2);
}

bool ValueIndex::UseDictionary(const Vector& column) {
  if (!column.is_dictionary()) return false;
  const bool seen_before = dictionary_.IsSameAs(column.base());
  if (!seen_before) {
    dictionary_ = column.base();
    dictionary_rows_ = 0;
    entry_ids_.clear();
  }
  dictionary_rows_ += column.size();
  // A filter's dictionary lasts for one batch and repeats no entry, so it gains nothing.
  const size_t entries_paid_for = seen_before ? dictionary_rows_ * kEntriesPerRow : column.size() / 2;
  if (dictionary_.size() > entries_paid_for) return false;
  entry_ids_.resize(dictionary_.size(), kNoId);
  return true;
}

void ValueIndex::InsertThroughDictionary(const Vector& column, uint32_t* ids) {
  constexpr uint32_t kPending = kNoId - 1;
  const std::span<const uint32_t> entries(column.indices().data(), column.size());
  uint32_t* entry_ids = entry_ids_.data();
  const auto look_up = [&] { std::ranges::transform(entries, ids, [&](uint32_t entry) { return entry_ids[entry]; }); };

  look_up();
  if (CountMissing({ids, entries.size()}) == 0) return;

  BudgetVector<uint32_t> unseen;
  for (const uint32_t entry : entries) {
    if (entry_ids[entry] != kNoId) continue;
    entry_ids[entry] = kPending;
    unseen.push_back(entry);
  }
  const Vector new_entries = dictionary_.Select(Selection(std::move(unseen)));
  InsertRows({&new_entries, 1}, new_entries.size(), ids);
  for (size_t i = 0; i < new_entries.size(); ++i) entry_ids[new_entries.indices()[i]] = ids[i];
  look_up();
}

}  // namespace firesteel::core
