#include "functions/aggregates/list_accumulator.h"

#include <utility>

#include "column/nested.h"
#include "functions/aggregates/arguments.h"
#include "functions/nested_rows.h"

namespace firesteel::core {

void ListAccumulator::Grow(size_t count) {
  if (count > chains_.size()) chains_.resize(count);
}

void ListAccumulator::Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) {
  const NonNullRows rows(groups, arguments.first(1));
  Append(rows.groups(), rows.arguments()[0]);
}

void ListAccumulator::Merge(std::span<const uint32_t> groups, const Vector& states) {
  const Vector lists = CompactLists(states);
  const Selection owners = ElementOwners(lists);
  BudgetVector<uint32_t> element_groups(owners.size());
  for (size_t element = 0; element < owners.size(); ++element) element_groups[element] = groups[owners[element]];
  Append(element_groups, lists.child());
}

Vector ListAccumulator::States(size_t first, size_t count) const {
  Buffer entries = Buffer::Allocate<ListEntry>(count);
  BudgetVector<uint32_t> rows;
  for (size_t index = 0; index < count; ++index) {
    const Chain chain = chains_[first + index];
    const auto offset = static_cast<uint32_t>(rows.size());
    entries.mutable_data<ListEntry>()[index] = {.offset = offset, .size = chain.size};
    rows.resize(offset + chain.size);
    uint32_t row = chain.last;
    for (size_t place = rows.size(); place > offset; --place) rows[place - 1] = std::exchange(row, previous_[row]);
  }
  return Vector::List(list_type_, count, std::move(entries), {}, elements_.Finish().Select(Selection(std::move(rows))));
}

void ListAccumulator::Append(std::span<const uint32_t> groups, const Vector& elements) {
  CheckElementCount(previous_.size() + groups.size());
  elements_.AppendVector(elements);
  for (const uint32_t group : groups) {
    Chain& chain = chains_[group];
    const auto element = static_cast<uint32_t>(previous_.size());
    previous_.push_back(std::exchange(chain.last, element));
    ++chain.size;
  }
}

}  // namespace firesteel::core
