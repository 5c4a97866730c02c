#include "functions/collections/arrays.h"

#include <algorithm>

#include "column/key_encoder.h"
#include "column/nested.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/elements.h"
#include "functions/collections/set_members.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/row_batch.h"
#include "functions/value_errors.h"

// Functions that make an array from the elements of others.
namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidStart{"INVALID_PARAMETER_VALUE.START", "22023", ErrorKind::kRuntime};

ScalarBinding ArrayBinding(const BindRequest& request, std::vector<DataType> types, Kernel kernel) {
  const DataType result = types.front();
  return {.signature = {std::move(types), result, AnyNullable(request)},
          .kernel = std::move(kernel),
          .propagates_null = true};
}

ScalarBinding BindSortArray(const BindRequest& request) {
  const DataType& type = ExpectArray(request, 0);
  ExpectOrderable(request, type);
  if (request.arguments[1].type.Is(TypeId::kString)) FailArgumentType(request, 1, "BOOLEAN");
  const Value ascending = ExpectConstant(request, 1, TypeId::kBoolean);
  return ArrayBinding(request, {type, TypeId::kBoolean}, [type, ascending](const KernelInput& input) {
    if (ascending.is_null()) return Vector::Null(type, input.rows);
    return SortElements(input.arguments[0], {.ascending = ascending.AsBoolean(), .nulls_first = ascending.AsBoolean()});
  });
}

ScalarBinding BindArrayDistinct(const BindRequest& request) {
  const DataType& type = ExpectArray(request, 0);
  ExpectOrderable(request, type);
  return ArrayBinding(request, {type}, [](const KernelInput& input) {
    const Vector lists = CompactLists(input.arguments[0]);
    BudgetVector<uint32_t> kept = FirstOfSameMember(lists);
    size_t count = 0;
    for (uint32_t element = 0; element < kept.size(); ++element) {
      if (kept[element] == element) kept[count++] = element;
    }
    kept.resize(count);
    return KeepElements(lists, Selection(std::move(kept)));
  });
}

ListEntry SliceOf(ListEntry list, int64_t start, int64_t length) {
  if (start == 0) Fail(kInvalidStart, "The start of slice counts from 1, or from -1 backwards, so it cannot be 0.");
  if (length < 0) Fail(kInvalidLength, "The length of slice cannot be negative, as {} is.", length);
  const int64_t offset = start > 0 ? start - 1 : list.size + start;
  if (offset < 0 || offset >= list.size) return {0, 0};
  return {list.offset + static_cast<uint32_t>(offset), static_cast<uint32_t>(std::min(length, list.size - offset))};
}

Vector Slice(const KernelInput& input) {
  const ListReader lists(input.arguments[0]);
  const VectorReader<int32_t> starts(input.arguments[1]);
  const VectorReader<int32_t> lengths(input.arguments[2]);
  return PickLists(input.arguments[0].type(), input.rows, NullsOfAny(input.arguments, input.rows), lists.elements(),
                   [&](size_t row, PickedElements& picked) {
                     PickAll(SliceOf(lists[row], starts[row], lengths[row]), picked);
                     return true;
                   });
}

ScalarBinding BindSlice(const BindRequest& request) {
  return ArrayBinding(
      request, {ExpectArray(request, 0), ExpectType(request, 1, TypeId::kInt), ExpectType(request, 2, TypeId::kInt)},
      Slice);
}

Vector Flatten(const KernelInput& input) {
  const ListReader outer(input.arguments[0]);
  const ListReader inner(outer.elements());
  return PickLists(outer.elements().type(), input.rows, NullsOfAny(input.arguments, input.rows), inner.elements(),
                   [&](size_t row, PickedElements& picked) {
                     for (size_t index = outer[row].offset; index < outer[row].offset + outer[row].size; ++index) {
                       if (inner.IsNull(index)) return false;
                       PickAll(inner[index], picked);
                     }
                     return true;
                   });
}

ScalarBinding BindFlatten(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kArray) || !type.element().Is(TypeId::kArray)) FailArgumentType(request, 0, "ARRAY of ARRAY");
  return {.signature = {{}, type.element(), type.contains_null() || AnyNullable(request)},
          .kernel = Flatten,
          .propagates_null = true};
}

Vector Reverse(const KernelInput& input) {
  const ListReader lists(input.arguments[0]);
  return PickLists(input.arguments[0].type(), input.rows, NullsOfAny(input.arguments, input.rows), lists.elements(),
                   [&](size_t row, PickedElements& picked) {
                     std::ranges::reverse(PickAll(lists[row], picked));
                     return true;
                   });
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"sort_array"},
                       .summary = "sort_array(array[, ascending]): the elements in order. NULL is the least.",
                       .example = "SELECT sort_array(array(2, 3, 1), false)",
                       .result = "[3, 2, 1]",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"true"},
                       .body = ScalarFunction{BindSortArray}});
  functions.push_back({.names = {"array_distinct"},
                       .summary = "The elements without their later repeats.",
                       .example = "SELECT array_distinct(array(2, 1, 2))",
                       .result = "[2, 1]",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindArrayDistinct}});
  functions.push_back(
      {.names = {"slice"},
       .summary = "slice(array, start, length): elements from a position counted from 1, or from -1 backwards.",
       .example = "SELECT slice(array(1, 2, 3, 4), 2, 2)",
       .result = "[2, 3]",
       .min_arguments = 3,
       .body = ScalarFunction{BindSlice}});
  functions.push_back({.names = {"flatten"},
                       .summary = "The elements of an array's arrays, one after another. NULL if any of them is.",
                       .example = "SELECT flatten(array(array(1), array(2, 3)))",
                       .result = "[1, 2, 3]",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindFlatten}});
}

const FunctionFamily kArrays{"Collections", Declare};

}  // namespace

Vector SortElements(const Vector& lists, SortDirection direction) {
  const Vector compact = CompactLists(lists);
  const EncodedKeys keys({&compact.child(), 1}, compact.child().size(), {&direction, 1});
  return PickLists(lists.type(), lists.size(), compact.null_buffer(), compact.child(),
                   [&](size_t row, PickedElements& picked) {
                     std::ranges::sort(PickAll(compact.values<ListEntry>()[row], picked), {},
                                       [&](uint32_t element) { return std::pair(keys[element], element); });
                     return true;
                   });
}

ScalarBinding BindArrayConcat(const BindRequest& request) {
  return ArrayBinding(request, std::vector(request.arguments.size(), ExpectCommonType(request)),
                      [](const KernelInput& input) { return ConcatenateLists(input.arguments); });
}

ScalarBinding BindArrayReverse(const BindRequest& request) {
  return ArrayBinding(request, {ExpectArray(request, 0)}, Reverse);
}

}  // namespace firesteel::core
