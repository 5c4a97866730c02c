#include "exec/keys/key_index.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "exec/for_each_row.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

// An array pays if it is small, or no larger than a hash table of the same keys, or of moderate size and used often
// enough to make up for clearing it.
constexpr size_t kSmallArray = size_t{1} << 14U;
constexpr size_t kEntriesPerKey = 12;
constexpr size_t kModerateArray = size_t{1} << 23U;
constexpr size_t kEntriesPerLookup = 4;

/// A larger array is fetched ahead, since a new key's branch would stop the processor from overlapping its misses.
constexpr size_t kCachedEntries = size_t{1} << 19U;

/// A join's other side is usually the larger, so this many look-ups are assumed at least.
constexpr size_t kAssumedProbes = size_t{1} << 18U;

// A bitmap pays if an array would leave the cache, unless it is larger than a hash table.
constexpr size_t kCachedArray = size_t{1} << 16U;
constexpr size_t kSmallBitmap = size_t{1} << 23U;
constexpr size_t kBitsPerKey = 256;

/// The row where each of `count` new ids first appears.
Selection FirstRows(const uint32_t* ids, size_t first_id, size_t count) {
  Buffer buffer = Buffer::Allocate<uint32_t>(count);
  auto* rows = buffer.mutable_data<uint32_t>();
  for (uint32_t row = 0, found = 0; found < count; ++row) {  // A branch for each row would be mispredicted.
    rows[found] = row;
    found += ids[row] == first_id + found ? 1 : 0;
  }
  return {std::move(buffer), count};
}

}  // namespace

KeyIndex::KeyIndex(std::span<const DataType> types)
    : is_ascending_(types.size() == 1 && types.front().physical() <= PhysicalType::kInt64) {
  for (const DataType& type : types) keys_.emplace_back(type);
  // Packing one column that is not an integer would only number its values twice.
  if (types.size() != 1 || is_ascending_) packer_.emplace(types);
}

KeyIndex KeyIndex::Frozen(const Batch& keys, uint32_t* ids, size_t threads, const QueryContext& context) {
  std::vector<DataType> types;
  for (const Vector& column : keys.columns()) types.push_back(column.type());
  KeyIndex index(types);
  index.lookups_ = std::max(kAssumedProbes, keys.size());
  index.is_ascending_ = false;
  if (index.packer_) {
    ForEachSlice(keys, context, [&](const Batch& slice, size_t /*first*/) { index.NoteKeys(slice); });
    if (index.packer_->Arrange(false) && index.BitmapWouldPay(keys.size())) {
      index.RankWords(keys, ids, threads, context);
      return index;
    }
    index.size_ = keys.size();  // The table is chosen as if all keys differed.
    index.ChooseTable(false);
  }
  ForEachSlice(keys, context,
               [&](const Batch& slice, size_t first) { index.Assign(slice.columns(), slice.size(), ids + first); });
  return index;
}

Selection KeyIndex::Insert(std::span<const Vector> columns, size_t rows, uint32_t* ids) {
  const size_t old_size = size_;
  lookups_ += rows;
  if (is_ascending_ && !AssignRuns(columns.front(), ids)) {
    is_ascending_ = false;
    ForEachSlice(Keys(), [&](const Batch& slice, size_t /*first*/) { NoteKeys(slice); });
    Rebuild();
  }
  if (!is_ascending_) {
    if (packer_ && array_.empty() && packer_->word_count() > 0 && ArrayWouldPay()) Rebuild();
    Assign(columns, rows, ids);
  }
  if (size_ == old_size) return {};

  const Selection new_rows = FirstRows(ids, old_size, size_ - old_size);
  for (size_t i = 0; i < columns.size(); ++i) {
    keys_[i].AppendVector(new_rows.size() == rows ? columns[i] : columns[i].Select(new_rows));
  }
  return new_rows;
}

/// Gives false, and assigns nothing, if a key is NULL or falls.
bool KeyIndex::AssignRuns(const Vector& column, uint32_t* ids) {
  const Vector flat = column.Flatten();
  if (flat.size() == 0) return true;
  if (flat.nulls() != nullptr && std::memchr(flat.nulls(), 1, flat.size()) != nullptr) return false;
  return VisitIntegerType(flat.type().physical(), [&]<typename T> {
    const std::span<const T> keys(flat.values<T>(), flat.size());
    if ((size_ > 0 && keys.front() < last_key_) || !std::ranges::is_sorted(keys)) return false;
    auto id = static_cast<uint32_t>(size_ > 0 && keys.front() == last_key_ ? size_ - 1 : size_);
    ids[0] = id;
    for (size_t row = 1; row < keys.size(); ++row) ids[row] = id += keys[row] != keys[row - 1] ? 1 : 0;
    last_key_ = int64_t{keys.back()};
    size_ = size_t{id} + 1;
    return true;
  });
}

/// Tells the packer the ranges that it must cover.
void KeyIndex::NoteKeys(const Batch& slice) {
  words_.resize(slice.size());
  if (packer_) packer_->Admit(slice.columns(), slice.size(), words_.data());
}

size_t KeyIndex::HashedKeys() const {
  // Dense keys start in a hash table, until there have been enough look-ups to pay for an array.
  const bool suits_array = packer_ && (!array_.empty() || packer_->word_count() <= kModerateArray);
  return is_ascending_ || suits_array ? 0 : size_;
}

void KeyIndex::Assign(std::span<const Vector> columns, size_t rows, uint32_t* ids) {
  if (columns.empty()) {
    std::fill_n(ids, rows, 0);
    size_ = rows > 0 ? 1 : size_;
  } else if (!packer_) {
    whole_keys_.Insert(columns, rows, ids);
    size_ = whole_keys_.size();
  } else {
    words_.resize(rows);
    if (packer_->Admit(columns, rows, words_.data())) {
      AssignWords(ids);
    } else {
      Rebuild();
      Assign(columns, rows, ids);
    }
  }
}

void KeyIndex::AssignWords(uint32_t* ids) {
  auto next_id = static_cast<uint32_t>(size_);
  if (array_.empty()) {
    hashed_words_.Insert(words_, ids, IdTable::kWordIsKey, [&](size_t /*row*/) { return next_id++; });
  } else {
    uint32_t* array = array_.data();
    if (array_.size() > kCachedEntries) {
      for (const uint64_t word : words_) __builtin_prefetch(array + word, 0, 2);
    }
    for (const uint64_t word : words_) {
      uint32_t id = array[word];
      if (id == kNoId) [[unlikely]] {
        array[word] = id = next_id++;
      }
      *ids++ = id;
    }
  }
  size_ = next_id;
}

bool KeyIndex::ArrayWouldPay() const {
  return packer_->word_count() <=
         std::max({kSmallArray, kEntriesPerKey * size_, std::min(kModerateArray, kEntriesPerLookup * lookups_)});
}

bool KeyIndex::BitmapWouldPay(size_t rows) const {
  const uint64_t words = packer_->word_count();
  return words > kCachedArray && words <= std::max(kSmallBitmap, kBitsPerKey * rows);
}

void KeyIndex::RankWords(const Batch& keys, uint32_t* ids, size_t threads, const QueryContext& context) {
  BudgetVector<uint64_t> words(keys.size());
  ForEachRange(keys.size(), threads, context, [&](size_t first, size_t count) {
    packer_->Pack(keys.Slice(first, count).columns(), count, &words[first]);
  });
  size_ = ranked_words_.emplace(words, packer_->word_count(), ids, threads, context).size();
}

void KeyIndex::ChooseTable(bool leave_room) {
  array_ = BudgetVector<uint32_t>();
  hashed_words_ = IdTable();
  if (!packer_->Arrange(leave_room)) {
    packer_.reset();
  } else if (ArrayWouldPay()) {
    array_.assign(packer_->word_count() + 1, kNoId);
  } else {
    hashed_words_.Reserve(size_);
  }
  size_ = 0;
}

void KeyIndex::Rebuild() {
  const Batch keys = Keys();
  ChooseTable(true);
  BudgetVector<uint32_t> ids(std::min(kBatchRows, keys.size()));
  ForEachSlice(keys, [&](const Batch& slice, size_t /*first*/) { Assign(slice.columns(), slice.size(), ids.data()); });
}

void KeyIndex::Find(std::span<const Vector> columns, size_t rows, uint32_t* ids) const {
  if (columns.empty() || size_ == 0) {
    std::fill_n(ids, rows, size_ == 0 ? kNoId : 0);
    return;
  }
  if (!packer_) {
    whole_keys_.Find(columns, rows, ids);
    return;
  }
  BudgetVector<uint64_t> words(rows);
  packer_->Pack(columns, rows, words.data());
  if (ranked_words_) {
    ranked_words_->Find(words, ids);
    return;
  }
  if (array_.empty()) {
    hashed_words_.Find(words, ids, IdTable::kWordIsKey);
    return;
  }
  const uint32_t* array = array_.data();
  const uint64_t outside = packer_->word_count();
  for (const uint64_t word : words) *ids++ = array[std::min(word, outside)];
}

Batch KeyIndex::Keys() const {
  std::vector<Vector> columns;
  columns.reserve(keys_.size());
  for (const VectorBuilder& builder : keys_) columns.push_back(builder.Finish());
  return {std::move(columns), size_};
}

}  // namespace firesteel::core
