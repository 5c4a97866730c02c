// mode() and listagg(), which look at all of a group's values once they have come.
#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "base/hash.h"
#include "column/nested.h"
#include "functions/aggregates/arguments.h"
#include "functions/aggregates/list_accumulator.h"
#include "functions/aggregates/within_group.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/misc/java_hash.h"
#include "functions/misc/murmur3.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/value_errors.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFlagNotBoolean{"UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};

/// Where a value lies in the hash table in which Spark counts `distinct` values, unless two collide there.
uint32_t SparkSlot(const Vector& flat, size_t row, size_t distinct) {
  constexpr uint32_t kStringSeed = 42;
  const DataType& type = flat.type();
  if (type.IsNested() || type.IsCollated() || type.Is(TypeId::kDecimal)) return 0;
  const size_t width = ByteWidth(type.physical());
  const uint32_t hash = type.physical() == PhysicalType::kString
                            ? SparkMurmur3(flat.values<StringRef>()[row].view(), kStringSeed)
                            : static_cast<uint32_t>(JavaHashOfSlot(type, {flat.values<char>() + (row * width), width}));
  size_t slots = 64;
  while (distinct * 10 > slots * 7) slots *= 2;
  return static_cast<uint32_t>(SparkMurmur3(BytesOf(hash), 0) % slots);
}

class ModeAccumulator final : public ListAccumulator {
 public:
  /// Without an order `among_ties`, the value that Spark would meet first wins.
  ModeAccumulator(const DataType& list_type, std::optional<SortDirection> among_ties)
      : ListAccumulator(list_type), among_ties_(among_ties) {}

  Vector Results(size_t first, size_t count) const override {
    const ListReader lists(States(first, count));
    const Vector values = lists.elements().Flatten();
    const SortDirection direction = among_ties_.value_or(SortDirection());
    const EncodedKeys keys({&values, 1}, values.size(), {&direction, 1});
    ValuePicker modes(count);
    for (size_t group = 0; group < count; ++group) {
      if (lists[group].size > 0) modes.Pick(group, MostFrequentRow(values, keys, lists[group]));
    }
    return modes.Finish(values);
  }

 private:
  size_t MostFrequentRow(const Vector& values, const EncodedKeys& keys, ListEntry rows) const {
    struct Tally {
      size_t first_row;
      size_t count = 0;
    };
    using Entry = std::pair<const std::string_view, Tally>;
    const auto hash = [](std::string_view key) { return HashBytes(key); };
    std::unordered_map<std::string_view, Tally, decltype(hash), std::equal_to<>, BudgetAllocator<Entry>> tallies;
    size_t most = 0;
    for (size_t row = rows.offset; row < size_t{rows.offset} + rows.size; ++row) {
      most = std::max(most, ++tallies.try_emplace(keys[row], row).first->second.count);
    }
    const auto rank = [&](const Entry& entry) {
      const bool by_slot = entry.second.count == most && !among_ties_;
      const uint32_t slot = by_slot ? SparkSlot(values, entry.second.first_row, tallies.size()) : 0;
      return std::tuple(most - entry.second.count, slot, entry.first);
    };
    return std::ranges::min_element(tallies, {}, rank)->second.first_row;
  }

  std::optional<SortDirection> among_ties_;
};

std::optional<SortDirection> OrderAmongTies(const BindRequest& request) {
  if (request.arguments.size() == 1) return std::nullopt;
  if (request.arguments.size() == kArgumentsPerKey) return WithinGroupDirections(request, 0).front();
  const Argument& flag = request.arguments[1];
  if (!flag.constant) Fail(kArgumentNotConstant, "The second argument of `mode` must be a constant.");
  if (!flag.type.Is(TypeId::kBoolean) && !flag.type.Is(TypeId::kNull)) {
    Fail(kFlagNotBoolean, "The second argument of `mode` must be BOOLEAN, not {}.", flag.type.ToSql());
  }
  return ExpectConstantValue(request, 1, TypeId::kBoolean).AsBoolean() ? std::optional(SortDirection()) : std::nullopt;
}

AggregateBinding BindMode(const BindRequest& request) {
  if (request.arguments.empty()) Fail(kWithinGroupMissing, "mode() needs an argument, or WITHIN GROUP (ORDER BY ...).");
  const DataType& type = request.arguments[0].type;
  if (type.Contains(TypeId::kVariant)) ExpectOrderable(request, type);
  const std::optional<SortDirection> among_ties = OrderAmongTies(request);
  const DataType list = DataType::Array(type);
  return {.signature = {.result_type = type}, .state_type = list, .new_accumulator = [=] {
            return std::make_unique<ModeAccumulator>(list, among_ties);
          }};
}

/// Spark writes the order among ties the other way round.
std::string PrintMode(std::string_view /*name*/, std::span<const std::string> arguments) {
  if (arguments.size() == 2 && arguments[1] == "true")
    return Format("mode() WITHIN GROUP (ORDER BY {} DESC)", arguments[0]);
  return Format("mode({})", arguments.empty() ? "" : arguments[0]);
}

/// Keeps structs of the value and its sort keys.
class JoiningAccumulator final : public ListAccumulator {
 public:
  JoiningAccumulator(const DataType& entry, std::string delimiter, std::vector<SortDirection> directions)
      : ListAccumulator(DataType::Array(entry)),
        entry_(entry),
        delimiter_(std::move(delimiter)),
        directions_(std::move(directions)) {}

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    std::vector<Vector> fields{arguments[0]};
    for (size_t key = 2; key < arguments.size(); key += kArgumentsPerKey) fields.push_back(arguments[key]);
    const Vector entries =
        Vector::Struct(entry_, groups.size(), arguments[0].Flatten().null_buffer(), std::move(fields));
    ListAccumulator::Update(groups, {&entries, 1});
  }

  Vector Results(size_t first, size_t count) const override {
    const ListReader lists(States(first, count));
    const Vector entries = lists.elements().Flatten();
    const VectorReader<StringRef> values(entries.child(0));
    const BudgetVector<uint32_t> order = Order(lists, count, entries);
    VectorBuilder results(entry_.fields().front().type, count);
    BudgetVector<char> joined;
    for (size_t group = 0; group < count; ++group) {
      joined.clear();
      for (const uint32_t row : std::span(order).subspan(lists[group].offset, lists[group].size)) {
        joined.insert(joined.end(), delimiter_.begin(), delimiter_.end());
        joined.insert(joined.end(), values[row].view().begin(), values[row].view().end());
      }
      if (lists[group].size == 0) {
        results.AppendNull();
      } else {
        results.AppendString(std::string_view(joined).substr(delimiter_.size()));
      }
    }
    return results.Finish();
  }

 private:
  /// The rows of `entries`, sorted within each list.
  BudgetVector<uint32_t> Order(const ListReader& lists, size_t count, const Vector& entries) const {
    BudgetVector<uint32_t> order(entries.size());
    std::iota(order.begin(), order.end(), 0U);
    if (directions_.empty()) return order;
    std::vector<Vector> columns;
    for (size_t key = 0; key < directions_.size(); ++key) columns.push_back(entries.child(key + 1));
    const EncodedKeys keys(columns, entries.size(), directions_);
    for (size_t group = 0; group < count; ++group) {
      std::ranges::stable_sort(std::span(order).subspan(lists[group].offset, lists[group].size), {},
                               [&](uint32_t row) { return keys[row]; });
    }
    return order;
  }

  DataType entry_;
  std::string delimiter_;
  std::vector<SortDirection> directions_;
};

AggregateBinding BindListagg(const BindRequest& request) {
  const DataType& given = request.arguments[0].type;
  const DataType type = given.Is(TypeId::kBinary) || given.Is(TypeId::kString)
                            ? given
                            : ExpectType(request, 0, DataType(TypeId::kString));
  const DataType& delimiter_type = request.arguments[1].type;
  if (!delimiter_type.Is(TypeId::kNull) && delimiter_type.Is(TypeId::kBinary) != type.Is(TypeId::kBinary)) {
    Fail(kArgumentTypesDiffer, "The values and the delimiter of `{}` must both be text, or both binary.", request.name);
  }
  const Value delimiter = ExpectConstant(request, 1, type);
  Signature signature{{type, type}, type};
  Schema fields{{"value", type}};
  for (size_t index = 2; index < request.arguments.size(); ++index) {
    signature.argument_types.push_back(request.arguments[index].type);
    if ((index - 2) % kArgumentsPerKey == 0) fields.push_back({"key", request.arguments[index].type});
  }
  const DataType entry = DataType::Struct(std::move(fields));
  return {.signature = signature,
          .state_type = DataType::Array(entry),
          .new_accumulator = [entry, text = delimiter.is_null() ? "" : delimiter.AsString(),
                              order = WithinGroupDirections(
                                  request, 2)] { return std::make_unique<JoiningAccumulator>(entry, text, order); },
          .order_sensitive = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"mode"},
                       .summary = "The most frequent value. Of several it is the least if the second argument is true, "
                                  "and with no argument the first in the order of WITHIN GROUP (ORDER BY value).",
                       .example = "SELECT mode(x) FROM VALUES (1), (5), (5) AS t(x)",
                       .result = "5",
                       .max_arguments = 2,
                       .print = PrintMode,
                       .body = AggregateFunction{BindMode}});
  functions.push_back({.names = {"listagg", "string_agg"},
                       .summary = "The values that are not NULL, joined by a delimiter, in the order of the rows or "
                                  "of WITHIN GROUP (ORDER BY ...).",
                       .example = "SELECT listagg(x, '-') WITHIN GROUP (ORDER BY x) FROM VALUES ('b'), ('a') AS t(x)",
                       .result = "a-b",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"NULL"},
                       .body = AggregateFunction{BindListagg}});
}

const FunctionFamily kOrderedSets{"Aggregate", Declare};

}  // namespace
}  // namespace firesteel::core
