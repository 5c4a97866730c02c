#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/hash.h"
#include "column/key_encoder.h"
#include "column/nested.h"
#include "column/vector_builder.h"
#include "functions/aggregates/arguments.h"
#include "functions/argument_checks.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

/// The summary of Misra and Gries: whatever makes up more than one in `capacity` of the rows is among its items.
class ItemCounts {
 public:
  struct Item {
    Value value;
    int64_t count = 0;
  };

  /// `key` encodes row `row` of `values`.
  void Add(std::string_view key, const Vector& values, size_t row, int64_t count, size_t capacity) {
    if (const auto found = items_.find(key); found != items_.end()) {
      found->second.count += count;
      return;
    }
    if (items_.size() >= capacity) count -= TakeFromAll(count);
    if (count > 0) items_.emplace(key, Item{values.GetValue(row), count});
  }

  /// In the order of their values.
  std::vector<const Item*> Items() const {
    std::vector<const ItemsByKey::value_type*> entries;
    for (const auto& entry : items_) entries.push_back(&entry);
    std::ranges::sort(entries, {}, [](const auto* entry) { return std::string_view(entry->first); });
    std::vector<const Item*> items;
    for (const auto* entry : entries) items.push_back(&entry->second);
    return items;
  }

 private:
  struct KeyHash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name.
    size_t operator()(std::string_view key) const { return HashBytes(key); }
  };
  using ItemsByKey = std::unordered_map<std::string, Item, KeyHash, std::equal_to<>,
                                        BudgetAllocator<std::pair<const std::string, Item>>>;

  /// Lowers every count by `most`, or less if that frees a place. Gives the amount.
  int64_t TakeFromAll(int64_t most) {
    for (const auto& [key, item] : items_) most = std::min(most, item.count);
    for (auto& [key, item] : items_) item.count -= most;
    std::erase_if(items_, [](const auto& entry) { return entry.second.count == 0; });
    return most;
  }

  ItemsByKey items_;
};

DataType StateType(const DataType& item) {
  return DataType::Array(DataType::Struct({{"item", item}, {"count", TypeId::kLong}}));
}

class FrequentItemsAccumulator final : public Accumulator {
 public:
  FrequentItemsAccumulator(DataType result_type, size_t capacity)
      : result_type_(std::move(result_type)), capacity_(capacity) {}

  void Grow(size_t count) override {
    if (count > groups_.size()) groups_.resize(count);
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const EncodedKeys keys(arguments.first(1), groups.size());
    for (size_t row = 0; row < groups.size(); ++row)
      groups_[groups[row]].Add(keys[row], arguments[0], row, 1, capacity_);
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    const Vector lists = CompactLists(states);
    const Vector values = StructField(lists.child(), 0);
    const VectorReader<int64_t> counts(StructField(lists.child(), 1));
    const EncodedKeys keys({&values, 1}, values.size());
    const Selection owners = ElementOwners(lists);
    for (size_t item = 0; item < values.size(); ++item) {
      groups_[groups[owners[item]]].Add(keys[item], values, item, counts[item], capacity_);
    }
  }

  Vector States(size_t first, size_t count) const override {
    VectorBuilder states(StateType(result_type_.element()), count);
    for (const ItemCounts& group : std::span(groups_).subspan(first, count)) {
      for (const ItemCounts::Item* item : group.Items()) {
        states.child().child(0).AppendValue(item->value);
        states.child().child(1).Append(item->count);
        states.child().CloseNested();
      }
      states.CloseNested();
    }
    return states.Finish();
  }

  Vector Results(size_t first, size_t count) const override {
    const Vector states = States(first, count);
    return Vector::List(result_type_, count, states.value_buffer(), {}, states.child().child(0));
  }

 private:
  DataType result_type_;
  size_t capacity_;
  BudgetVector<ItemCounts> groups_;
};

AggregateBinding BindFrequentItems(const BindRequest& request) {
  const Argument& item = request.arguments[0];
  ExpectOrderable(request, item.type);
  const auto capacity = static_cast<size_t>(ExpectPositiveConstant(request, 1));
  const DataType type = DataType::Array(item.type, item.nullable);
  return {.signature = {.result_type = type, .nullable = false},
          .state_type = StateType(item.type),
          .new_accumulator = [=] { return std::make_unique<FrequentItemsAccumulator>(type, capacity); },
          .order_sensitive = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"collect_frequent_items"},
                       .summary = "At most n values, among them all that make up more than one in n of the rows. "
                                  "DataFrame.freqItems calls it.",
                       .example = "SELECT collect_frequent_items(x, 1) FROM VALUES (7), (7), (8) AS t(x)",
                       .result = "[7]",
                       .min_arguments = 2,
                       .body = AggregateFunction{BindFrequentItems}});
}

const FunctionFamily kFrequentItems{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
