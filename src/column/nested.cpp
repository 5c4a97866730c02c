#include "column/nested.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyElements{"COLLECTION_SIZE_LIMIT_EXCEEDED", "54000", ErrorKind::kRuntime};

}  // namespace

Vector StructField(const Vector& structs, size_t index) {
  if (structs.is_constant()) return StructField(structs.base(), index).Repeat(0, structs.size());
  if (structs.is_dictionary() && !structs.MayHaveNulls()) return structs.base().child(index).Select(structs.indices());
  const Vector flat = structs.Flatten();
  return flat.MayHaveNulls() ? flat.child(index).WithMoreNulls(flat.null_buffer()) : flat.child(index);
}

Vector CompactLists(const Vector& lists) {
  const Vector flat = lists.Flatten();
  const auto* old_entries = flat.values<ListEntry>();
  Buffer entry_buffer = Buffer::Allocate<ListEntry>(flat.size());
  auto* entries = entry_buffer.mutable_data<ListEntry>();

  size_t total = 0;
  bool in_place = true;
  for (size_t row = 0; row < flat.size(); ++row) {
    const uint32_t size = flat.IsNull(row) ? 0 : old_entries[row].size;
    in_place = in_place && (size == 0 || old_entries[row].offset == total);
    entries[row] = {static_cast<uint32_t>(total), size};
    total += size;
  }
  if (total > std::numeric_limits<uint32_t>::max()) {
    Fail(kTooManyElements, "A batch of {} arrays or maps has {} elements, which is too many.", flat.size(), total);
  }

  Vector elements;
  if (in_place) {
    elements = flat.child().Slice(0, total);
  } else {
    BudgetVector<uint32_t> rows(total);
    for (size_t row = 0; row < flat.size(); ++row) {
      std::ranges::iota(std::span(rows).subspan(entries[row].offset, entries[row].size), old_entries[row].offset);
    }
    elements = flat.child().Select(Selection(std::move(rows)));
  }
  return Vector::List(flat.type(), flat.size(), std::move(entry_buffer), flat.null_buffer(), std::move(elements));
}

Selection ElementOwners(const Vector& compact_lists) {
  BudgetVector<uint32_t> owners(compact_lists.child().size());
  const auto* entries = compact_lists.values<ListEntry>();
  for (size_t row = 0; row < compact_lists.size(); ++row) {
    std::fill_n(owners.data() + entries[row].offset, entries[row].size, static_cast<uint32_t>(row));
  }
  return Selection(std::move(owners));
}

}  // namespace firesteel::core
