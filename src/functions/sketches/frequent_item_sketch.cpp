#include "functions/sketches/frequent_item_sketch.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <reverse_purge_hash_map.hpp>

#include "formats/decimals.h"
#include "functions/misc/java_hash.h"
#include "functions/misc/murmur3.h"

namespace firesteel::core {
namespace {

constexpr uint8_t kLeastLogSize = 3;
constexpr uint8_t kUsualLogSize = 14;
constexpr uint8_t kMostLogSize = 21;
constexpr uint8_t kVersion = 1;
constexpr uint8_t kFamily = 10;
constexpr uint8_t kEmptyFlags = 5;
constexpr uint8_t kFullHeaderWords = 4;
constexpr int64_t kMostCount = int64_t{1} << 61U;

struct Item {
  std::string bytes;
  int32_t hash = 0;

  bool operator==(const Item& other) const { return hash == other.hash && bytes == other.bytes; }
};

struct ItemHash {
  uint64_t operator()(const Item& item) const { return static_cast<uint64_t>(int64_t{item.hash}); }
};

uint32_t JavaStringHash(std::string_view text) {
  uint32_t hash = 0;
  for (size_t offset = 0; offset < text.size();) {
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(text.data(), offset, text.size(), character);
    if (U16_LENGTH(character) == 2) hash = (hash * 31) + U16_LEAD(character);
    hash = (hash * 31) + (U16_LENGTH(character) == 2 ? U16_TRAIL(character) : static_cast<uint32_t>(character));
  }
  return hash;
}

int32_t JavaHash(const DataType& type, std::string_view item) {
  return type.Is(TypeId::kString) ? static_cast<int32_t>(JavaStringHash(item)) : JavaHashOfSlot(type, item);
}

/// The byte that stands before each number of less than 64 bits, or 0 for other types.
uint8_t NumberTag(const DataType& type) {
  constexpr int kMostIntDigits = 9;
  if (type.Is(TypeId::kByte)) return 2;
  if (type.Is(TypeId::kShort)) return 3;
  if (type.Is(TypeId::kFloat)) return 6;
  const bool is_small_decimal = type.Is(TypeId::kDecimal) && type.precision() <= kMostIntDigits;
  return is_small_decimal || type.physical() == PhysicalType::kInt32 ? 9 : 0;
}

size_t StoredWidth(const DataType& type) {
  return type.Is(TypeId::kDecimal) && NumberTag(type) != 0 ? sizeof(int32_t) : ByteWidth(type.physical());
}

void Put(std::string_view part, SketchBytes& bytes) { bytes.insert(bytes.end(), part.begin(), part.end()); }

/// A long decimal is big-endian, in as few bytes as keep its sign.
std::string ShortestBigEndian(std::string_view number) {
  std::string bytes(number.rbegin(), number.rend());
  while (bytes.size() > 1 && static_cast<int8_t>(bytes[0]) == (static_cast<int8_t>(bytes[1]) < 0 ? -1 : 0)) {
    bytes.erase(0, 1);
  }
  return bytes;
}

void WriteItem(const DataType& type, std::string_view item, SketchBytes& bytes) {
  const auto put_with_size = [&](std::string_view part) {
    Put(BytesOf(static_cast<uint32_t>(part.size())), bytes);
    Put(part, bytes);
  };
  if (type.Is(TypeId::kString)) {
    put_with_size(item);
  } else if (type.physical() == PhysicalType::kInt128) {
    put_with_size(ShortestBigEndian(item));
  } else {
    if (const uint8_t tag = NumberTag(type); tag != 0) bytes.push_back(tag);
    Put(item.substr(0, StoredWidth(type)), bytes);
  }
}

std::string_view Take(std::string_view& rest, size_t size) {
  ExpectWellFormed(size <= rest.size());
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

std::string ReadItem(const DataType& type, std::string_view& rest) {
  const auto take_with_size = [&] { return Take(rest, NumberAt<uint32_t>(Take(rest, sizeof(uint32_t)), 0)); };
  if (type.Is(TypeId::kString)) return std::string(take_with_size());
  std::string number;
  if (type.physical() == PhysicalType::kInt128) {
    const std::string_view big_endian = take_with_size();
    number.assign(big_endian.rbegin(), big_endian.rend());
  } else {
    if (const uint8_t tag = NumberTag(type); tag != 0) ExpectWellFormed(NumberAt<uint8_t>(Take(rest, 1), 0) == tag);
    number = Take(rest, StoredWidth(type));
  }
  const size_t width = ByteWidth(type.physical());
  ExpectWellFormed(!number.empty() && number.size() <= width);
  number.resize(width, static_cast<int8_t>(number.back()) < 0 ? '\xFF' : '\0');
  if (type.Is(TypeId::kDecimal)) {
    const Int128 unscaled = width == sizeof(Int128) ? NumberAt<Int128>(number, 0) : NumberAt<int64_t>(number, 0);
    ExpectWellFormed(FitsPrecision(unscaled, type.precision()));
  }
  return number;
}

int64_t CountAt(std::string_view bytes, size_t offset) {
  const auto count = NumberAt<int64_t>(bytes, offset);
  ExpectWellFormed(count >= 0 && count < kMostCount);
  return count;
}

}  // namespace

/// The library's table cannot recover from a failed allocation, so it is paid for before it grows.
class FrequentItems::Table {
 public:
  struct Slot {
    size_t index;
    std::string_view item;
    int64_t count;
  };

  Table(uint8_t log_size, uint8_t most_log_size) : map_(log_size, most_log_size, {}, {}) {}

  uint8_t log_size() const { return map_.get_lg_cur_size(); }
  uint8_t most_log_size() const { return map_.get_lg_max_size(); }

  /// Gives what was taken from every count.
  int64_t Add(std::string_view item, int32_t hash, int64_t count) {
    if (const size_t needed = (sizeof(Item) + sizeof(count) + item.size()) << log_size(); needed > 2 * paid_.size()) {
      paid_ = Buffer::Allocate(needed);
    }
    probe_.bytes.assign(item);
    probe_.hash = hash;
    return map_.adjust_or_insert(probe_, count);
  }

  /// Java's order: from slot 0 in steps of the golden ratio. The library takes these steps from the first used slot.
  std::vector<Slot> InSteps() const {
    if (map_.get_num_active() == 0) return {};
    const size_t size = size_t{1} << log_size();
    const Item* first = &(*map_.begin()).first;
    std::vector<Slot> slots;
    for (const auto& [item, count] : map_) slots.push_back({static_cast<size_t>(&item - first), item.bytes, count});
    // The first item lies where its hash points, unless it was pushed around the end.
    const bool spans_all = std::ranges::max(slots, {}, &Slot::index).index == size - 1;
    const size_t first_index = spans_all ? 0 : fmix64(ItemHash()(*first)) % size;
    for (Slot& slot : slots) slot.index += first_index;

    const size_t step = static_cast<size_t>(static_cast<double>(size) * (std::numbers::phi - 1)) | 1U;
    std::vector<bool> used(size);
    for (const Slot& slot : slots) used[slot.index] = true;
    size_t start = 0;
    while (!used[start]) start = (start + step) % size;
    std::ranges::rotate(slots, std::ranges::find(slots, start, &Slot::index));
    return slots;
  }

 private:
  datasketches::reverse_purge_hash_map<Item, int64_t, ItemHash> map_;
  Item probe_;
  Buffer paid_;
};

FrequentItems::FrequentItems(const DataType& type, uint8_t log_size, uint8_t most_log_size)
    : type_(type), table_(std::make_unique<Table>(log_size, most_log_size)) {}

FrequentItems::FrequentItems(const DataType& type, int32_t most_items)
    : FrequentItems(type, kLeastLogSize,
                    static_cast<uint8_t>(std::clamp<double>(std::ceil(std::log2(std::ceil(most_items / 0.75))),
                                                            kLeastLogSize, kMostLogSize))) {}

FrequentItems::FrequentItems(FrequentItems&& other) noexcept = default;
FrequentItems& FrequentItems::operator=(FrequentItems&& other) noexcept = default;
FrequentItems::~FrequentItems() = default;

FrequentItems FrequentItems::Read(const DataType& type, std::string_view bytes) {
  const std::string_view header = Take(bytes, sizeof(uint64_t));
  const auto byte = [&](size_t offset) { return NumberAt<uint8_t>(header, offset); };
  const uint8_t most_log_size = byte(3);
  const uint8_t log_size = byte(4);
  const bool is_empty = (byte(5) & kEmptyFlags) != 0;
  ExpectWellFormed(byte(0) == (is_empty ? 1 : kFullHeaderWords) && byte(1) == kVersion && byte(2) == kFamily);
  ExpectWellFormed(log_size >= kLeastLogSize && log_size <= most_log_size && most_log_size <= kMostLogSize);

  // The table starts at the size that it had, which decides the order of ties, unless few bytes ask for a huge one.
  const auto believable = static_cast<uint8_t>(std::max<int>(kUsualLogSize, std::bit_width(bytes.size())));
  FrequentItems sketch(type, is_empty ? kLeastLogSize : std::min(log_size, believable), most_log_size);
  if (!is_empty) {
    const std::string_view totals = Take(bytes, 3 * sizeof(int64_t));
    const size_t items = NumberAt<uint32_t>(totals, 0);
    ExpectWellFormed(items * 4 <= size_t{3} << log_size);
    const std::string_view counts = Take(bytes, items * sizeof(int64_t));
    const std::string_view bits = Take(bytes, type.Is(TypeId::kBoolean) ? (items + 7) / 8 : 0);
    for (size_t i = 0; i < items; ++i) {
      const std::string item =
          bits.empty() ? ReadItem(type, bytes) : std::string(1, char((bits[i / 8] >> (i % 8)) & 1));
      sketch.Add(item, CountAt(counts, i * sizeof(int64_t)));
    }
    const int64_t total = CountAt(totals, sizeof(int64_t));
    ExpectWellFormed(total >= sketch.total_);
    sketch.total_ = total;
    sketch.deducted_ = CountAt(totals, 2 * sizeof(int64_t));
  }
  sketch.nulls_ = std::byteswap(NumberAt<int64_t>(bytes, 0));
  ExpectWellFormed(bytes.size() == sizeof(nulls_) && sketch.nulls_ >= 0 && sketch.nulls_ < kMostCount);
  return sketch;
}

SketchBytes FrequentItems::Write() const {
  std::vector<Table::Slot> slots = table_->InSteps();
  std::ranges::sort(slots, {}, &Table::Slot::index);
  SketchBytes bytes{1, kVersion, kFamily, table_->most_log_size(), table_->log_size(), kEmptyFlags, 0, 0};
  if (!slots.empty()) {
    bytes[0] = kFullHeaderWords;
    bytes[5] = 0;
    for (const int64_t number : {std::ssize(slots), total_, deducted_}) Put(BytesOf(number), bytes);
    for (const Table::Slot& slot : slots) Put(BytesOf(slot.count), bytes);
    if (type_.Is(TypeId::kBoolean)) {
      bytes.push_back(static_cast<uint8_t>(slots[0].item[0] | (slots.size() > 1 ? slots[1].item[0] << 1 : 0)));
    } else {
      for (const Table::Slot& slot : slots) WriteItem(type_, slot.item, bytes);
    }
  }
  Put(BytesOf(std::byteswap(nulls_)), bytes);
  return bytes;
}

void FrequentItems::Add(std::string_view item, int64_t count) {
  if (count == 0) return;
  total_ += count;
  ExpectWellFormed(total_ < kMostCount);
  deducted_ += table_->Add(item, JavaHash(type_, item), count);
}

void FrequentItems::Merge(const FrequentItems& other) {
  const int64_t total = total_ + other.total_;
  for (const Table::Slot& slot : other.table_->InSteps()) Add(slot.item, slot.count);
  total_ = total;
  deducted_ += other.deducted_;
  nulls_ += other.nulls_;
  ExpectWellFormed(std::max({total_, deducted_, nulls_}) < kMostCount);
}

std::vector<FrequentItems::Entry> FrequentItems::Top(size_t limit) const {
  std::vector<Entry> entries;
  for (const Table::Slot& slot : table_->InSteps()) {
    if (slot.count >= deducted_) entries.push_back({slot.item, slot.count + deducted_});
  }
  if (nulls_ > 0) entries.push_back({std::nullopt, nulls_});
  std::ranges::stable_sort(entries, std::greater(), &Entry::count);
  entries.resize(std::min(limit, entries.size()));
  return entries;
}

}  // namespace firesteel::core
