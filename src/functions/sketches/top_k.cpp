// approx_top_k, and the functions that keep its state as a value.
#include <optional>
#include <string>

#include "column/collation.h"
#include "column/nested.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/sketches/frequent_item_sketch.h"

namespace firesteel::core {
namespace {

constexpr SketchFormat kFormat{{"APPROX_TOP_K_INVALID_SKETCH", "22546", ErrorKind::kRuntime},
                               "approx_top_k_accumulate"};
constexpr ErrorClass kNullArgument{"APPROX_TOP_K_NULL_ARG", "22004", ErrorKind::kRuntime};
constexpr ErrorClass kNotPositive{"APPROX_TOP_K_NON_POSITIVE_ARG", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kTooManyItems{"APPROX_TOP_K_MAX_ITEMS_TRACKED_EXCEEDS_LIMIT", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kTooFewItems{"APPROX_TOP_K_MAX_ITEMS_TRACKED_LESS_THAN_K", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kSizesDiffer{"APPROX_TOP_K_SKETCH_SIZE_NOT_MATCH", "42846", ErrorKind::kRuntime};
constexpr ErrorClass kTypesDiffer{"APPROX_TOP_K_SKETCH_TYPE_NOT_MATCH", "42846", ErrorKind::kRuntime};

constexpr int32_t kMostItems = 1'000'000;
constexpr int32_t kDefaultItems = 10'000;
constexpr int32_t kSizeOfInputs = -1;

enum StateField : uint8_t { kBytesField, kSizeField, kTypeField, kTypeTextField };

/// The third field is always NULL: it only carries the type.
DataType StateType(const DataType& item) {
  return DataType::Struct({{"sketch", TypeId::kBinary, false},
                           {"maxItemsTracked", TypeId::kInt, false},
                           {"itemDataType", item},
                           {"itemDataTypeDDL", TypeId::kString, false}});
}

DataType ResultType(const DataType& item) {
  return DataType::Array(DataType::Struct({{"item", item}, {"count", TypeId::kLong, false}}), false);
}

std::string TypeText(const DataType& item) {
  return item.IsCollated() ? "item string not null" : Format("item {} NOT NULL", item.ToSql());
}

/// Reads a column of states.
class StateReader {
 public:
  StateReader(const Vector& states, DataType item)
      : item_(std::move(item)),
        type_text_(TypeText(item_)),
        bytes_(StructField(states, kBytesField)),
        sizes_(StructField(states, kSizeField)),
        type_texts_(StructField(states, kTypeTextField)) {}

  bool IsNull(size_t row) const { return bytes_.IsNull(row) || sizes_.IsNull(row) || type_texts_.IsNull(row); }
  int32_t Size(size_t row) const { return sizes_[row]; }

  /// A UNION widens the type in the struct, but not the items in its bytes.
  FrequentItems Read(size_t row) const {
    const std::string_view text = type_texts_[row].view();
    if (!EqualsIgnoreCase(text, type_text_)) {
      Fail(kTypesDiffer, "A sketch of `{}` stands where one of `{}` belongs.", text, type_text_);
    }
    return FrequentItems::Read(item_, bytes_[row].view());
  }

 private:
  DataType item_;
  std::string type_text_;
  VectorReader<StringRef> bytes_;
  VectorReader<int32_t> sizes_;
  VectorReader<StringRef> type_texts_;
};

void AppendItem(std::string_view item, VectorBuilder& items) {
  VisitScalarType(items.type().physical(), [&]<typename T> {
    if constexpr (std::is_same_v<T, StringRef>) {
      items.AppendString(item);
    } else {
      items.Append(NumberAt<T>(item, 0));
    }
  });
}

void AppendTop(const FrequentItems& sketch, int32_t k, VectorBuilder& results) {
  VectorBuilder& entries = results.child();
  for (const FrequentItems::Entry& entry : sketch.Top(static_cast<size_t>(k))) {
    if (entry.item) {
      AppendItem(*entry.item, entries.child(0));
    } else {
      entries.child(0).AppendNull();
    }
    entries.child(1).Append(entry.count);
    entries.CloseNested();
  }
  results.CloseNested();
}

struct Job {
  DataType item;
  int32_t size;  ///< The most items to track, or kSizeOfInputs.
  bool takes_states = false;
  std::optional<int32_t> k;  ///< Without it the result is a state.
};

class TopAccumulator final : public Accumulator {
 public:
  explicit TopAccumulator(Job job) : job_(std::move(job)) {}

  void Grow(size_t count) override {
    while (groups_.size() < count) groups_.push_back({NewSketch(job_.size), job_.size});
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    if (job_.takes_states) {
      Merge(groups, arguments[0]);
      return;
    }
    const VectorReader<StringRef> items(SketchItems(arguments[0]));
    kFormat.Reading([&] {
      for (size_t row = 0; row < groups.size(); ++row) {
        FrequentItems& sketch = groups_[groups[row]].sketch;
        items.IsNull(row) ? sketch.AddNull() : sketch.Add(items[row].view());
      }
    });
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    const StateReader reader(states, job_.item);
    kFormat.Reading([&] {
      for (size_t row = 0; row < groups.size(); ++row) {
        if (reader.IsNull(row) || reader.Size(row) == kSizeOfInputs) continue;
        Group& group = groups_[groups[row]];
        if (job_.size == kSizeOfInputs) AdoptSize(reader.Size(row), group);
        group.sketch.Merge(reader.Read(row));
      }
    });
  }

  Vector States(size_t first, size_t count) const override {
    VectorBuilder states(StateType(job_.item), count);
    for (const Group& group : std::span(groups_).subspan(first, count)) AppendState(group.sketch, group.size, states);
    return states.Finish();
  }

  Vector Results(size_t first, size_t count) const override {
    VectorBuilder results(job_.k ? ResultType(job_.item) : StateType(job_.item), count);
    kFormat.Reading([&] {
      for (const Group& group : std::span(groups_).subspan(first, count)) {
        // Spark writes a group's state out and merges it into a new one, which decides the order of ties.
        FrequentItems sketch = NewSketch(group.size);
        sketch.Merge(FrequentItems::Read(job_.item, ViewOf(group.sketch.Write())));
        job_.k ? AppendTop(sketch, *job_.k, results)
               : AppendState(sketch, group.size == kSizeOfInputs ? kDefaultItems : group.size, results);
      }
    });
    return results.Finish();
  }

 private:
  struct Group {
    FrequentItems sketch;
    int32_t size;
  };

  FrequentItems NewSketch(int32_t size) const { return {job_.item, job_.size == kSizeOfInputs ? kMostItems : size}; }

  static void AdoptSize(int32_t size, Group& group) {
    if (group.size == kSizeOfInputs) group.size = size;
    if (group.size == size) return;
    Fail(kSizesDiffer, "The sketches track {} and {} items. Give the number that the combined one should track.",
         group.size, size);
  }

  void AppendState(const FrequentItems& sketch, int32_t size, VectorBuilder& states) const {
    states.child(kBytesField).AppendString(ViewOf(sketch.Write()));
    states.child(kSizeField).Append(size);
    states.child(kTypeField).AppendNull();
    states.child(kTypeTextField).AppendString(TypeText(job_.item));
    states.CloseNested();
  }

  Job job_;
  BudgetVector<Group> groups_;
};

DataType ExpectItemType(const BindRequest& request, const DataType& type) {
  if (type.Is(TypeId::kString) && Collation::Of(type.collation()).kind == Collation::Kind::kIcu) {
    Fail(kUnsupportedFeature, "`{}` would give ICU's sort keys in place of the strings. Use UTF8_LCASE.", request.name);
  }
  if (type.IsNumeric() || type.IsDatetime() || type.Is(TypeId::kBoolean) || type.Is(TypeId::kString)) return type;
  Fail(kTypeCheckFailure, "`{}` cannot count values of type {}.", request.name, type.ToSql());
}

DataType ExpectStateItemType(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kStruct)) FailArgumentType(request, 0, "STRUCT");
  const std::span<const Field> fields = type.fields();
  if (fields.size() != 4 || !fields[kBytesField].type.Is(TypeId::kBinary) ||
      !fields[kSizeField].type.Is(TypeId::kInt) || !fields[kTypeTextField].type.Is(TypeId::kString)) {
    Fail(kTypeCheckFailure, "`{}` takes what approx_top_k_accumulate gives, not {}.", request.name, type.ToSql());
  }
  return ExpectItemType(request, fields[kTypeField].type);
}

int32_t ExpectInt(const BindRequest& request, size_t index) {
  ExpectType(request, index, DataType(TypeId::kInt));
  if (!request.arguments[index].constant) {
    Fail(kTypeCheckFailure, "Argument {} of `{}` must be a constant.", index + 1, request.name);
  }
  const Value value = ExpectConstant(request, index, TypeId::kInt);
  if (value.is_null()) Fail(kNullArgument, "Argument {} of `{}` must not be NULL.", index + 1, request.name);
  return static_cast<int32_t>(value.AsInt64());
}

int32_t ExpectPositive(const BindRequest& request, size_t index) {
  const int32_t value = ExpectInt(request, index);
  if (value <= 0) Fail(kNotPositive, "Argument {} of `{}` must be positive, not {}.", index + 1, request.name, value);
  return value;
}

int32_t ExpectSize(const BindRequest& request, size_t index) {
  const int32_t size = ExpectPositive(request, index);
  if (size > kMostItems) Fail(kTooManyItems, "A sketch tracks at most {} items, not {}.", kMostItems, size);
  return size;
}

void ExpectRoomFor(int32_t k, int32_t size) {
  if (size < k) Fail(kTooFewItems, "A sketch that tracks {} items cannot give the top {}.", size, k);
}

AggregateBinding Bind(const Job& job) {
  return {.signature = {.result_type = job.k ? ResultType(job.item) : StateType(job.item), .nullable = false},
          .state_type = StateType(job.item),
          .new_accumulator = [job] { return std::make_unique<TopAccumulator>(job); }};
}

AggregateBinding BindTop(const BindRequest& request) {
  const DataType item = ExpectItemType(request, request.arguments[0].type);
  const int32_t k = ExpectPositive(request, 1);
  const int32_t size = ExpectSize(request, 2);
  ExpectRoomFor(k, size);
  return Bind({.item = item, .size = size, .k = k});
}

AggregateBinding BindAccumulate(const BindRequest& request) {
  return Bind({.item = ExpectItemType(request, request.arguments[0].type), .size = ExpectSize(request, 1)});
}

AggregateBinding BindCombine(const BindRequest& request) {
  return Bind({.item = ExpectStateItemType(request),
               .size = request.arguments.size() == 1 ? kSizeOfInputs : ExpectSize(request, 1),
               .takes_states = true});
}

ScalarBinding BindEstimate(const BindRequest& request) {
  const DataType& item = ExpectStateItemType(request);
  const DataType type = ResultType(item);
  const auto kernel = [item, type, k = ExpectPositive(request, 1)](const KernelInput& input) {
    const StateReader states(input.arguments[0], item);
    return kFormat.Reading([&] {
      return BuildRows(input, type, [&](size_t row, VectorBuilder& results) {
        ExpectWellFormed(!states.IsNull(row));
        ExpectRoomFor(k, states.Size(row));
        AppendTop(states.Read(row), k, results);
      });
    });
  };
  return {.signature = {.result_type = type, .nullable = request.arguments[0].nullable}, .kernel = kernel};
}

std::string PrintCombine(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({}, {})", name, arguments[0], arguments.size() > 1 ? arguments[1] : "-1");
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"approx_top_k"},
                       .summary = "An aggregate: the k most frequent values with their estimated counts, found by "
                                  "tracking at most n values.",
                       .example = "SELECT approx_top_k(x, 1) FROM VALUES (7), (7), (8) AS t(x)",
                       .result = "[{7, 2}]",
                       .min_arguments = 1,
                       .max_arguments = 3,
                       .defaults = {"5", "10000"},
                       .body = AggregateFunction{BindTop}});
  functions.push_back({.names = {"approx_top_k_accumulate"},
                       .summary = "An aggregate: a sketch of the most frequent values that tracks at most n of them.",
                       .example = "SELECT approx_top_k_accumulate(id, 50).maxItemsTracked FROM range(3)",
                       .result = "50",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"10000"},
                       .body = AggregateFunction{BindAccumulate}});
  functions.push_back({.names = {"approx_top_k_combine"},
                       .summary = "An aggregate: sketches of approx_top_k_accumulate merged into one. Unless n is "
                                  "given, all must track as many values.",
                       .example = "SELECT approx_top_k_estimate(approx_top_k_combine(s), 1) "
                                  "FROM (SELECT approx_top_k_accumulate(id % 2) AS s FROM range(5) GROUP BY id < 2)",
                       .result = "[{0, 3}]",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintCombine,
                       .body = AggregateFunction{BindCombine}});
  functions.push_back({.names = {"approx_top_k_estimate"},
                       .summary = "The k most frequent values in a sketch of approx_top_k_accumulate.",
                       .example = "SELECT approx_top_k_estimate(approx_top_k_accumulate(id % 2), 1) FROM range(5)",
                       .result = "[{0, 3}]",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"5"},
                       .body = ScalarFunction{BindEstimate}});
}

const FunctionFamily kTopK{"Sketches", Declare};

}  // namespace
}  // namespace firesteel::core
