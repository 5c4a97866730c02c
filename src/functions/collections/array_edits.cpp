// Functions that add, drop, repeat, pair or shuffle the elements of arrays.
#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "column/nested.h"
#include "column/scatter.h"
#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "functions/collections/elements.h"
#include "functions/collections/row_comparer.h"
#include "functions/row_batch.h"

namespace firesteel::core {
namespace {

const Setting<bool> kInsertsBeforeNegativePosition{"spark.sql.legacy.negativeIndexInArrayInsert", "false"};

/// An argument that must be an INT already.
DataType ExpectInt(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (!type.Is(TypeId::kInt) && !type.Is(TypeId::kNull)) FailArgumentType(request, index, "INT");
  return TypeId::kInt;
}

/// `shift` moves a negative position: -1 is after the last element with 1, and before it with 0.
Vector Insert(const KernelInput& input, const DataType& type, int64_t shift) {
  const Vector lists = CompactLists(input.arguments[0]);
  const VectorReader<int32_t> positions(input.arguments[1]);
  const Vector source =
      Concatenate(type.element(), std::array{lists.child(), input.arguments[2], Vector::Null(type.element(), 1)});
  const auto padding = static_cast<uint32_t>(source.size() - 1);
  const Buffer nulls = NullsOfAny(input.arguments.first(2), input.rows);
  return PickLists(type, input.rows, nulls, source, [&](size_t row, PickedElements& picked) {
    if (positions[row] == 0) Fail(kPositionIsZero, "There is no position 0. The first is 1, and the last -1.");
    const ListEntry list = lists.values<ListEntry>()[row];
    const int64_t place = positions[row] > 0 ? positions[row] - 1 : int64_t{list.size} + positions[row] + shift;
    const auto before = static_cast<uint32_t>(std::clamp<int64_t>(place, 0, list.size));
    const auto gap = static_cast<size_t>(std::abs(place - before));
    CheckElementCount(picked.size() + list.size + gap);
    PickAll({list.offset, before}, picked);
    if (place > 0) picked.resize(picked.size() + gap, padding);
    picked.push_back(static_cast<uint32_t>(lists.child().size() + row));
    if (place < 0) picked.resize(picked.size() + gap, padding);
    PickAll({list.offset + before, list.size - before}, picked);
    return true;
  });
}

ScalarBinding BindInsert(const BindRequest& request) {
  const DataType& array = ExpectArray(request, 0);
  const DataType element = ExpectElementType(request, array.element(), 2);
  const DataType type = DataType::Array(element);
  const int64_t shift = request.settings.Get(kInsertsBeforeNegativePosition) ? 0 : 1;
  return {.signature = {{DataType::Array(element, array.contains_null()), ExpectInt(request, 1), element},
                        type,
                        request.arguments[0].nullable || request.arguments[1].nullable},
          .kernel = [type, shift](const KernelInput& input) { return Insert(input, type, shift); }};
}

ScalarBinding BindAppend(const BindRequest& request) {
  const DataType& array = ExpectArray(request, 0);
  const DataType element = ExpectElementType(request, array.element(), 1);
  const DataType type = DataType::Array(element);
  const auto kernel = [type, position = Value::Int(request.name == "array_append" ? -1 : 1)](const KernelInput& input) {
    const std::array arguments{input.arguments[0], Vector::Constant(position, input.rows), input.arguments[1]};
    return Insert({arguments, input.rows, input.position}, type, 1);
  };
  return {
      .signature = {{DataType::Array(element, array.contains_null()), element}, type, request.arguments[0].nullable},
      .kernel = kernel};
}

Vector Remove(const KernelInput& input) {
  const ListReader lists(input.arguments[0]);
  const Buffer nulls = NullsOfAny(input.arguments, input.rows);
  return WithComparer(lists.elements(), input.arguments[1], [&](const auto& comparer) {
    return PickLists(input.arguments[0].type(), input.rows, nulls, lists.elements(),
                     [&](size_t row, PickedElements& picked) {
                       const ListEntry list = lists[row];
                       for (uint32_t element = list.offset; element < list.offset + list.size; ++element) {
                         if (!comparer.Equal(element, row)) picked.push_back(element);
                       }
                       return true;
                     });
  });
}

ScalarBinding BindRemove(const BindRequest& request) {
  const DataType& array = ExpectArray(request, 0);
  const DataType element = ExpectElementType(request, array.element(), 1);
  ExpectOrderable(request, element);
  const DataType type = DataType::Array(element, array.contains_null());
  return {.signature = {{type, element}, type, AnyNullable(request)}, .kernel = Remove, .propagates_null = true};
}

Vector Compact(const KernelInput& input) {
  Vector lists = CompactLists(input.arguments[0]);
  if (!lists.child().MayHaveNulls()) return lists;
  const Vector elements = lists.child().Flatten();
  return KeepElements(lists, OtherRows(Selection::OfFlags(elements.nulls(), elements.size()), elements.size()));
}

ScalarBinding BindCompact(const BindRequest& request) {
  const DataType type = DataType::Array(ExpectArray(request, 0).element(), /*contains_null=*/false);
  return {.signature = {{}, type, AnyNullable(request)}, .kernel = Compact, .propagates_null = true};
}

ScalarBinding BindRepeat(const BindRequest& request) {
  const Argument& element = request.arguments[0];
  const DataType type = DataType::Array(element.type, element.nullable);
  const auto kernel = [type](const KernelInput& input) {
    const VectorReader<int32_t> counts(input.arguments[1]);
    const Buffer nulls = NullsOfAny(input.arguments.last(1), input.rows);
    return PickLists(type, input.rows, nulls, input.arguments[0], [&](size_t row, PickedElements& picked) {
      const size_t size = picked.size() + static_cast<size_t>(std::max(counts[row], 0));
      CheckElementCount(size);
      picked.resize(size, static_cast<uint32_t>(row));
      return true;
    });
  };
  return {.signature = {{element.type, ExpectInt(request, 1)}, type, request.arguments[1].nullable}, .kernel = kernel};
}

ScalarBinding BindZip(const BindRequest& request) {
  std::vector<DataType> types;
  Schema fields;
  for (size_t i = 0; i < request.arguments.size(); ++i) {
    types.push_back(ExpectArrayOrNull(request, i));
    fields.push_back({.name = std::to_string(i), .type = types.back().element()});
  }
  const DataType type = DataType::Array(DataType::Struct(std::move(fields)), /*contains_null=*/false);
  const auto kernel = [type](const KernelInput& input) {
    if (input.arguments.empty()) return Vector::Constant(Value::FromChildren(type, {}), input.rows);
    const ZippedLists zipped(input.arguments);
    return WithElements(zipped.lists, type,
                        Vector::Struct(type.element(), zipped.lists.child().size(), {}, zipped.elements));
  };
  return {.signature = {std::move(types), type, AnyNullable(request)}, .kernel = kernel, .propagates_null = true};
}

/// Seeds a Mersenne twister as its authors' init_by_array does, with the two halves of a number.
struct TwisterSeed {
  using result_type = uint32_t;  // NOLINT(readability-identifier-naming): the standard's name

  template <typename Iterator>
  void generate(Iterator state, Iterator end) const {  // NOLINT(readability-identifier-naming)
    const auto size = static_cast<uint32_t>(end - state);
    const auto spread = [&](uint32_t i) { return static_cast<uint32_t>(state[i - 1] ^ (state[i - 1] >> 30U)); };
    state[0] = 19'650'218;
    for (uint32_t i = 1; i < size; ++i) state[i] = static_cast<uint32_t>((1'812'433'253U * spread(i)) + i);
    uint32_t i = 1;
    const auto mix = [&](uint32_t factor, uint32_t addend) {
      state[i] = static_cast<uint32_t>((state[i] ^ (spread(i) * factor)) + addend);
      if (++i < size) return;
      state[0] = state[size - 1];
      i = 1;
    };
    const std::array halves{static_cast<uint32_t>(seed >> 32U), static_cast<uint32_t>(seed)};
    for (uint32_t step = 0; step < size; ++step) mix(1'664'525, halves[step % 2] + (step % 2));
    for (uint32_t step = 1; step < size; ++step) mix(1'566'083'941, 0U - i);
    state[0] = 0x8000'0000;
  }

  uint64_t seed;
};

/// Draws the same permutations as Spark.
class Shuffler {
 public:
  explicit Shuffler(uint64_t seed) : seed_(seed) {}

  Vector operator()(const KernelInput& input) {
    if (std::exchange(partition_, input.position.partition) != input.position.partition) {
      TwisterSeed seed{seed_ + input.position.partition};
      random_.seed(seed);
    }
    const ListReader lists(input.arguments[0]);
    return PickLists(input.arguments[0].type(), input.rows, NullsOfAny(input.arguments.first(1), input.rows),
                     lists.elements(), [&](size_t row, PickedElements& picked) {
                       const std::span<uint32_t> elements = PickAll(lists[row], picked);
                       for (uint32_t i = 0; i < elements.size(); ++i)
                         std::swap(elements[i], elements[NextBelow(i + 1)]);
                       return true;
                     });
  }

 private:
  /// As Java's nextInt.
  uint32_t NextBelow(uint32_t bound) {
    while (true) {
      const auto bits = static_cast<uint32_t>(random_() >> 1U);
      if (std::has_single_bit(bound)) return static_cast<uint32_t>((uint64_t{bound} * bits) >> 31U);
      if (bits - (bits % bound) + (bound - 1) < (1U << 31U)) return bits % bound;
    }
  }

  uint64_t seed_;
  std::optional<uint32_t> partition_;
  std::mt19937 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded for each partition
};

ScalarBinding BindShuffle(const BindRequest& request) {
  const DataType& type = ExpectArray(request, 0);
  const Value seed = ExpectConstant(request, 1, TypeId::kLong);
  return {.signature = {{}, type, request.arguments[0].nullable},
          .kernel = Shuffler(seed.is_null() ? 0 : static_cast<uint64_t>(seed.AsInt64()))};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"array_insert"},
                       .summary = "array_insert(array, position, value): counts from 1, or from -1 backwards, and "
                                  "fills any gap with NULLs.",
                       .example = "SELECT array_insert(array('a', 'c'), 2, 'b')",
                       .result = "[a, b, c]",
                       .min_arguments = 3,
                       .body = ScalarFunction{BindInsert}});
  functions.push_back({.names = {"array_append"},
                       .summary = "The array with one more element at its end.",
                       .example = "SELECT array_append(array(1), 2)",
                       .result = "[1, 2]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindAppend}});
  functions.push_back({.names = {"array_prepend"},
                       .summary = "The array with one more element at its start.",
                       .example = "SELECT array_prepend(array(1), 2)",
                       .result = "[2, 1]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindAppend}});
  functions.push_back({.names = {"array_remove"},
                       .summary = "The elements that do not equal a value.",
                       .example = "SELECT array_remove(array(1, 2, 1), 1)",
                       .result = "[2]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindRemove}});
  functions.push_back({.names = {"array_compact"},
                       .summary = "The elements that are not NULL.",
                       .example = "SELECT array_compact(array(1, NULL, 2))",
                       .result = "[1, 2]",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindCompact}});
  functions.push_back({.names = {"array_repeat"},
                       .summary = "An array that holds a value so many times.",
                       .example = "SELECT array_repeat('ho', 3)",
                       .result = "[ho, ho, ho]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindRepeat}});
  functions.push_back({.names = {"arrays_zip"},
                       .summary = "A struct for each position in the arrays. A shorter one gives NULLs.",
                       .example = "SELECT arrays_zip(array(1, 2), array('a'))",
                       .result = "[{1, a}, {2, null}]",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindZip}});
  functions.push_back({.names = {"shuffle"},
                       .summary = "shuffle(array[, seed]): the elements in random order.",
                       .example = "SELECT shuffle(array(1, 2, 3, 4, 5), 42)",
                       .result = "[5, 3, 2, 1, 4]",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .seeded = true,
                       .print = PrintAs("shuffle({0})"),
                       .body = ScalarFunction{.bind = BindShuffle, .deterministic = false}});
}

const FunctionFamily kArrayEdits{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
