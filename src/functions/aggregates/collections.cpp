#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/hash.h"
#include "column/key_encoder.h"
#include "column/string_heap.h"
#include "functions/aggregates/list_accumulator.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedInputType{"DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};

/// Keeps each group's distinct values, in the order in which they first came.
class SetAccumulator final : public ListAccumulator {
 public:
  using ListAccumulator::ListAccumulator;

 private:
  struct Member {
    StringRef key;
    uint32_t group;

    bool operator==(const Member&) const = default;
  };
  struct MemberHash {
    size_t operator()(const Member& member) const {
      const auto words = std::bit_cast<std::array<uint64_t, 2>>(member.key);
      const uint64_t key =
          member.key.is_inline() ? CombineHashes(words[0], HashInteger(words[1])) : HashBytes(member.key.view());
      return CombineHashes(key, member.group);
    }
  };

  void Append(std::span<const uint32_t> groups, const Vector& elements) override {
    const EncodedKeys keys({&elements, 1}, groups.size());
    BudgetVector<uint32_t> new_rows;
    BudgetVector<uint32_t> new_groups;
    for (size_t row = 0; row < groups.size(); ++row) {
      if (members_.contains({.key = StringRef::FromPadded(keys[row].data(), keys[row].size()), .group = groups[row]}))
        continue;
      members_.insert({.key = key_bytes_.Add(keys[row]), .group = groups[row]});
      new_rows.push_back(row);
      new_groups.push_back(groups[row]);
    }
    ListAccumulator::Append(new_groups, elements.Select(Selection(std::move(new_rows))));
  }

  boost::unordered_flat_set<Member, MemberHash, std::equal_to<>, BudgetAllocator<Member>> members_;
  StringHeap key_bytes_;
};

template <typename Collector>
AggregateBinding BindCollector(const BindRequest& request) {
  const DataType type = DataType::Array(request.arguments[0].type, /*contains_null=*/false);
  return {.signature = {.result_type = type, .nullable = false},
          .state_type = type,
          .new_accumulator = [type] { return std::make_unique<Collector>(type); },
          .order_sensitive = true};
}

bool HoldsMap(const DataType& type) {
  if (!type.IsNested()) return false;
  return type.Is(TypeId::kMap) || std::ranges::any_of(type.fields(), HoldsMap, &Field::type);
}

AggregateBinding BindCollectSet(const BindRequest& request) {
  if (HoldsMap(request.arguments[0].type)) {
    Fail(kUnsupportedInputType, "`collect_set` cannot tell whether two maps are equal. Collect their entries instead.");
  }
  if (request.arguments[0].type.IsCollated()) {
    Fail(kUnsupportedInputType, "`collect_set` does not take collated strings. Use collect_list(DISTINCT ...).");
  }
  return BindCollector<SetAccumulator>(request);
}

std::string PrintAsCollectList(std::string_view /*name*/, std::span<const std::string> arguments) {
  return Format("collect_list({})", arguments.front());
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"collect_list", "array_agg"},
                       .summary = "An array of the values that are not NULL, in the order of the rows.",
                       .example = "SELECT collect_list(x) FROM VALUES (2), (NULL), (1), (2) AS t(x)",
                       .result = "[2, 1, 2]",
                       .min_arguments = 1,
                       .print = PrintAsCollectList,
                       .body = AggregateFunction{BindCollector<ListAccumulator>}});
  functions.push_back({.names = {"collect_set"},
                       .summary = "An array of the distinct values that are not NULL, in no promised order.",
                       .example = "SELECT collect_set(x) FROM VALUES (1), (NULL), (2), (1) AS t(x)",
                       .result = "[1, 2]",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindCollectSet}});
}

const FunctionFamily kCollections{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
