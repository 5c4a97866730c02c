#include "functions/collections/elements.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/hash.h"
#include "column/key_encoder.h"
#include "column/nested.h"
#include "functions/row_batch.h"
#include "functions/row_error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNullKey{"NULL_MAP_KEY", "2200E", ErrorKind::kRuntime};
constexpr RowError kDuplicateKey{{"DUPLICATED_MAP_KEY", "23505", ErrorKind::kRuntime},
                                 "The map is given the key {0} twice. Remove one, or set spark.sql.mapKeyDedupPolicy "
                                 "to LAST_WIN to keep the later value."};

void ValidateDuplicateKeyPolicy(std::string_view key, std::string_view text) {
  if (!EqualsIgnoreCase(text, "EXCEPTION") && !EqualsIgnoreCase(text, "LAST_WIN")) {
    FailInvalidSetting(key, text, "EXCEPTION or LAST_WIN");
  }
}

const Setting<std::string> kDuplicateKeyPolicy{"spark.sql.mapKeyDedupPolicy", "EXCEPTION", ValidateDuplicateKeyPolicy};

/// Up to this many elements, comparing each pair is quicker than hashing.
constexpr uint32_t kShortList = 4;

void MatchByComparing(ListEntry list, const EncodedKeys& keys, std::span<uint32_t> first) {
  for (uint32_t element = list.offset; element < list.offset + list.size; ++element) {
    uint32_t other = list.offset;
    while (other < element && keys[other] != keys[element]) ++other;
    first[element] = other;
  }
}

void MatchByHashing(ListEntry list, const EncodedKeys& keys, BudgetVector<uint32_t>& slots, std::span<uint32_t> first) {
  constexpr uint32_t kFree = ~uint32_t{0};
  slots.assign(std::bit_ceil(size_t{list.size} * 2), kFree);
  const size_t mask = slots.size() - 1;
  for (uint32_t element = list.offset; element < list.offset + list.size; ++element) {
    size_t slot = HashBytes(keys[element]) & mask;
    while (slots[slot] != kFree && keys[slots[slot]] != keys[element]) slot = (slot + 1) & mask;
    if (slots[slot] == kFree) slots[slot] = element;
    first[element] = slots[slot];
  }
}

}  // namespace

std::span<uint32_t> PickAll(ListEntry list, PickedElements& picked) {
  picked.resize(picked.size() + list.size);
  const std::span<uint32_t> added = std::span(picked).last(list.size);
  std::iota(added.begin(), added.end(), list.offset);
  return added;
}

Vector ConcatenateLists(std::span<const Vector> lists) {
  const DataType& type = lists.front().type();
  const size_t rows = lists.front().size();
  // All lists in one vector, argument after argument, so that they share their elements.
  const ListReader all(Concatenate(type, lists));
  return PickLists(type, rows, NullsOfAny(lists, rows), all.elements(), [&](size_t row, PickedElements& picked) {
    for (size_t index = row; index < all.flat().size(); index += rows) PickAll(all[index], picked);
    return true;
  });
}

Vector WithElements(const Vector& lists, const DataType& type, Vector elements) {
  return Vector::List(type, lists.size(), lists.value_buffer(), lists.null_buffer(), std::move(elements));
}

Vector KeepElements(const Vector& compact_lists, const Selection& kept) {
  const size_t rows = compact_lists.size();
  Buffer entries = Buffer::Allocate<ListEntry>(rows);
  uint32_t next = 0;
  for (size_t row = 0; row < rows; ++row) {
    const ListEntry list = compact_lists.values<ListEntry>()[row];
    const uint32_t first = next;
    while (next < kept.size() && kept[next] < list.offset + list.size) ++next;
    entries.mutable_data<ListEntry>()[row] = {first, next - first};
  }
  return Vector::List(compact_lists.type(), rows, std::move(entries), compact_lists.null_buffer(),
                      compact_lists.child().Select(kept));
}

BudgetVector<uint32_t> FirstWithSameKey(const Vector& compact_lists, const Vector& keys) {
  const EncodedKeys encoded({&keys, 1}, keys.size());
  BudgetVector<uint32_t> first(keys.size());
  BudgetVector<uint32_t> slots;
  for (const ListEntry list : std::span(compact_lists.values<ListEntry>(), compact_lists.size())) {
    if (list.size <= kShortList) {
      MatchByComparing(list, encoded, first);
    } else {
      MatchByHashing(list, encoded, slots, first);
    }
  }
  return first;
}

ZippedLists::ZippedLists(std::span<const Vector> arguments) {
  const size_t rows = arguments.front().size();
  const Buffer nulls = NullsOfAny(arguments, rows);
  const std::vector<ListReader> readers(arguments.begin(), arguments.end());
  Buffer entry_buffer = Buffer::Allocate<ListEntry>(rows);
  const std::span entries(entry_buffer.mutable_data<ListEntry>(), rows);
  uint64_t total = 0;
  for (size_t row = 0; row < rows; ++row) {
    uint32_t longest = 0;
    for (const ListReader& reader : readers) longest = std::max(longest, reader[row].size);
    entries[row] = {static_cast<uint32_t>(total), nulls.exists() && nulls.data()[row] != 0 ? 0 : longest};
    total += entries[row].size;
  }
  CheckElementCount(total);

  for (const ListReader& reader : readers) {
    ValuePicker picker(total);
    for (size_t row = 0; row < rows; ++row) {
      const uint32_t count = std::min(entries[row].size, reader[row].size);
      for (uint32_t i = 0; i < count; ++i) picker.Pick(entries[row].offset + i, reader[row].offset + i);
    }
    elements.push_back(picker.Finish(reader.elements()));
  }
  lists = Vector::List(arguments.front().type(), rows, std::move(entry_buffer), nulls, elements.front());
}

MapChecker::MapChecker(const Settings& settings)
    : last_wins_(EqualsIgnoreCase(settings.Get(kDuplicateKeyPolicy), "LAST_WIN")) {}

Vector MapChecker::operator()(const Vector& maps) const {
  Vector compact = CompactLists(maps);
  const Vector keys = StructField(compact.child(), 0);
  const BudgetVector<uint32_t> first = FirstWithSameKey(compact, keys);
  const bool may_have_nulls = keys.MayHaveNulls();
  BudgetVector<uint32_t> last(first.size());
  bool has_repeats = false;
  for (uint32_t entry = 0; entry < first.size(); ++entry) {
    if (may_have_nulls && keys.IsNull(entry)) Fail(kNullKey, "The key of a map cannot be NULL.");
    if (first[entry] != entry && !last_wins_) FailRow(kDuplicateKey, {&keys, 1}, entry);
    has_repeats = has_repeats || first[entry] != entry;
    last[entry] = entry;
    last[first[entry]] = entry;
  }
  if (!has_repeats) return compact;

  const Vector entries =
      MakeEntries(maps.type(), keys, StructField(compact.child(), 1).Select(Selection(std::move(last))));
  return PickLists(maps.type(), maps.size(), compact.null_buffer(), entries, [&](size_t row, PickedElements& picked) {
    const ListEntry list = compact.values<ListEntry>()[row];
    for (uint32_t entry = list.offset; entry < list.offset + list.size; ++entry) {
      if (first[entry] == entry) picked.push_back(entry);
    }
    return true;
  });
}

Vector MakeEntries(const DataType& map, const Vector& keys, const Vector& values) {
  return Vector::Struct(map.fields().front().type, keys.size(), {}, {keys, values});
}

}  // namespace firesteel::core
