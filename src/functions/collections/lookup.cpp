
#include "column/nested.h"
#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "functions/collections/row_comparer.h"
#include "functions/nested_rows.h"
#include "functions/row_batch.h"
#include "functions/value_errors.h"

// Functions that look into an array or a map.
namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidPosition{"INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "22003", ErrorKind::kIndexOutOfBounds};
constexpr ErrorClass kUntypedNull{"DATATYPE_MISMATCH.NULL_TYPE", "42K09", ErrorKind::kAnalysis};

const Setting<bool> kSizeOfNullIsMinusOne{"spark.sql.legacy.sizeOfNull", "true"};

/// How a number names an element.
enum class Counting : uint8_t {
  kFromZero,
  kFromOne,  ///< And from -1 backwards.
};

int64_t ToOffset(int64_t number, uint32_t size, Counting counting) {
  if (counting == Counting::kFromZero) return number;
  if (number == 0) Fail(kPositionIsZero, "There is no position 0. The first element is at 1, and the last at -1.");
  return number > 0 ? number - 1 : size + number;
}

Vector ElementsAt(const KernelInput& input, Counting counting, bool raises) {
  const ListReader lists(input.arguments[0]);
  const VectorReader<int64_t> numbers(input.arguments[1]);
  ValuePicker picker(input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    if (lists.IsNull(row) || numbers.IsNull(row)) continue;
    const ListEntry list = lists[row];
    const int64_t offset = ToOffset(numbers[row], list.size, counting);
    if (offset >= 0 && offset < list.size) {
      picker.Pick(row, list.offset + static_cast<size_t>(offset));
    } else if (raises && counting == Counting::kFromZero) {
      Fail(kInvalidIndex, "An array of {} elements has no index {}. get() gives NULL instead.", list.size,
           numbers[row]);
    } else if (raises) {
      Fail(kInvalidPosition, "An array of {} elements has no position {}. try_element_at gives NULL instead.",
           list.size, numbers[row]);
    }
  }
  return picker.Finish(lists.elements());
}

ScalarBinding BindElement(const BindRequest& request, Counting counting, bool raises) {
  const DataType& array = ExpectArray(request, 0);
  const DataType& number = request.arguments[1].type;
  if (!number.IsIntegral() && !number.Is(TypeId::kNull)) FailArgumentType(request, 1, "INTEGRAL");
  // Spark is less sure of a constant position than of any other.
  const bool nullable =
      !raises || request.arguments[1].constant != nullptr || array.contains_null() || AnyNullable(request);
  return {.signature = {{array, TypeId::kLong}, array.element(), nullable},
          .kernel = [counting, raises](const KernelInput& input) { return ElementsAt(input, counting, raises); },
          .propagates_null = true};
}

/// For each row, the INT position from 1 of the first of its list's `elements` that equals `wanted`, or 0 if none does.
/// NULL if the list or the wanted value is.
Vector FindElements(const KernelInput& input, const ListReader& lists, const Vector& elements) {
  const Buffer nulls = NullsOfAny(input.arguments, input.rows);
  return WithComparer(elements, input.arguments[1], [&](const auto& comparer) {
    Buffer positions = Buffer::Zeroed<int32_t>(input.rows);
    for (size_t row = 0; row < input.rows; ++row) {
      if (nulls.exists() && nulls.data()[row] != 0) continue;
      const ListEntry list = lists[row];
      uint32_t index = 0;
      while (index < list.size && !comparer.Equal(list.offset + index, row)) ++index;
      if (index < list.size) positions.mutable_data<int32_t>()[row] = static_cast<int32_t>(index + 1);
    }
    return Vector::Flat(TypeId::kInt, input.rows, std::move(positions), nulls);
  });
}

Vector ValuesAtKeys(const KernelInput& input) {
  const ListReader maps(input.arguments[0]);
  const VectorReader<int32_t> positions(FindElements(input, maps, StructField(maps.elements(), 0)));
  ValuePicker picker(input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    if (positions[row] > 0) picker.Pick(row, maps[row].offset + static_cast<size_t>(positions[row]) - 1);
  }
  return picker.Finish(StructField(maps.elements(), 1));
}

ScalarBinding BindValueAtKey(const BindRequest& request, const DataType& key) {
  const DataType& map = request.arguments[0].type;
  return {.signature = {{DataType::Map(key, map.value(), map.contains_null()), key}, map.value(), true},
          .kernel = ValuesAtKeys,
          .propagates_null = true};
}

/// The type at which the second argument is looked for among values of type `held`.
DataType SearchedType(const BindRequest& request, const DataType& held) {
  DataType type = ExpectElementType(request, held, 1);
  ExpectOrderable(request, type);
  return type;
}

ScalarBinding BindGetArrayItem(const BindRequest& request) {
  return BindElement(request, Counting::kFromZero, request.name != "get" && request.mode == ErrorMode::kAnsi);
}

ScalarBinding BindGetMapValue(const BindRequest& request) {
  const DataType& key = ExpectMap(request, 0).key();
  const DataType& wanted = request.arguments[1].type;
  if (key.IsNested() && key.SameAs(wanted)) return BindValueAtKey(request, SearchedType(request, key));
  return BindValueAtKey(request, ExpectType(request, 1, key));
}

ScalarBinding BindElementAt(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (type.Is(TypeId::kMap)) return BindValueAtKey(request, SearchedType(request, type.key()));
  if (!type.Is(TypeId::kArray)) FailArgumentType(request, 0, "ARRAY or MAP");
  return BindElement(request, Counting::kFromOne, ErrorModeOf(request) == ErrorMode::kAnsi);
}

bool HasNullElement(const Vector& elements, ListEntry list) {
  if (!elements.MayHaveNulls()) return false;
  for (size_t index = list.offset; index < list.offset + list.size; ++index) {
    if (elements.IsNull(index)) return true;
  }
  return false;
}

Vector ArraysContain(const KernelInput& input) {
  const ListReader lists(input.arguments[0]);
  const VectorReader<int32_t> positions(FindElements(input, lists, lists.elements()));
  return BuildRows(input, TypeId::kBoolean, [&](size_t row, VectorBuilder& results) {
    const bool found = positions[row] > 0;
    if (!found && HasNullElement(lists.elements(), lists[row])) {
      results.AppendNull();
    } else {
      results.Append(static_cast<int8_t>(found));
    }
  });
}

ScalarBinding BindArrayContains(const BindRequest& request) {
  if (request.arguments[0].type.Is(TypeId::kNull) || request.arguments[1].type.Is(TypeId::kNull)) {
    Fail(kUntypedNull, "array_contains cannot take a NULL without a type. Cast it.");
  }
  const DataType& array = ExpectArray(request, 0);
  const DataType element = SearchedType(request, array.element());
  return {.signature = {{DataType::Array(element, array.contains_null()), element},
                        TypeId::kBoolean,
                        array.contains_null() || AnyNullable(request)},
          .kernel = ArraysContain,
          .propagates_null = true};
}

Vector PositionsIn(const KernelInput& input) {
  const ListReader lists(input.arguments[0]);
  const VectorReader<int32_t> positions(FindElements(input, lists, lists.elements()));
  return BuildRows(input, TypeId::kLong,
                   [&](size_t row, VectorBuilder& results) { results.Append(int64_t{positions[row]}); });
}

ScalarBinding BindArrayPosition(const BindRequest& request) {
  const DataType& array = ExpectArray(request, 0);
  const DataType element = SearchedType(request, array.element());
  return {
      .signature = {{DataType::Array(element, array.contains_null()), element}, TypeId::kLong, AnyNullable(request)},
      .kernel = PositionsIn,
      .propagates_null = true};
}

Vector MapsContain(const KernelInput& input) {
  const ListReader maps(input.arguments[0]);
  const VectorReader<int32_t> positions(FindElements(input, maps, StructField(maps.elements(), 0)));
  return BuildRows(input, TypeId::kBoolean, [&](size_t row, VectorBuilder& results) {
    results.Append(static_cast<int8_t>(positions[row] > 0));
  });
}

ScalarBinding BindMapContainsKey(const BindRequest& request) {
  if (request.arguments[1].type.Is(TypeId::kNull)) Fail(kUntypedNull, "A NULL key needs a type. Cast it.");
  const DataType& map = ExpectMap(request, 0);
  const DataType key = SearchedType(request, map.key());
  return {.signature = {{DataType::Map(key, map.value(), map.contains_null()), key}, TypeId::kBoolean, true},
          .kernel = MapsContain,
          .propagates_null = true};
}

Vector Extremes(const Vector& arrays, bool greatest) {
  const ListReader lists(arrays);
  const Vector elements = lists.elements().Flatten();
  const uint8_t* nulls = elements.nulls();
  return WithComparer(elements, elements, [&](const auto& comparer) {
    ValuePicker picker(arrays.size());
    for (size_t row = 0; row < arrays.size(); ++row) {
      if (lists.IsNull(row)) continue;
      std::optional<size_t> best;
      for (size_t index = lists[row].offset; index < lists[row].offset + lists[row].size; ++index) {
        if (nulls != nullptr && nulls[index] != 0) continue;
        if (!best.has_value() || (greatest ? comparer.Less(*best, index) : comparer.Less(index, *best))) best = index;
      }
      if (best.has_value()) picker.Pick(row, *best);
    }
    return picker.Finish(elements);
  });
}

ScalarBinding BindArrayExtreme(const BindRequest& request) {
  const DataType array = ExpectArrayOrNull(request, 0);
  ExpectOrderable(request, array);
  const bool greatest = request.name == "array_max";
  return {.signature = {{array}, array.element(), true},
          .kernel = [greatest](const KernelInput& input) { return Extremes(input.arguments[0], greatest); },
          .propagates_null = true};
}

ScalarBinding BindSize(const BindRequest& request) {
  DataType type = request.arguments[0].type;
  if (type.Is(TypeId::kNull)) type = DataType::Array(type);
  if (type.physical() != PhysicalType::kList) FailArgumentType(request, 0, "ARRAY or MAP");
  const bool only_arrays = request.name == "array_size";
  if (only_arrays && type.Is(TypeId::kMap)) FailArgumentType(request, 0, "ARRAY");
  const bool keeps_null =
      only_arrays || request.mode != ErrorMode::kLegacy || !request.settings.Get(kSizeOfNullIsMinusOne);
  const auto kernel = [keeps_null](const KernelInput& input) {
    const ListReader lists(input.arguments[0]);
    Buffer sizes = Buffer::Allocate<int32_t>(input.rows);
    auto* results = sizes.mutable_data<int32_t>();
    for (size_t row = 0; row < input.rows; ++row)
      results[row] = lists.IsNull(row) ? -1 : static_cast<int32_t>(lists[row].size);
    return Vector::Flat(TypeId::kInt, input.rows, std::move(sizes),
                        keeps_null ? NullsOfAny(input.arguments, input.rows) : Buffer());
  };
  return {.signature = {{type}, TypeId::kInt, keeps_null && AnyNullable(request)},
          .kernel = kernel,
          .propagates_null = keeps_null};
}

/// The keys or the values of each map, or with no `field` its entries. The lists are the map's own.
ScalarFunction MapParts(std::optional<size_t> field) {
  return {.bind = [field](const BindRequest& request) -> ScalarBinding {
    const DataType& map = ExpectMap(request, 0);
    const DataType& entry = map.fields().front().type;
    const DataType type = DataType::Array(field ? entry.fields()[*field].type : entry, field.has_value());
    const auto kernel = [field, type](const KernelInput& input) {
      const Vector maps = input.arguments[0].Flatten();
      return Vector::List(type, input.rows, maps.value_buffer(), maps.null_buffer(),
                          field ? StructField(maps.child(), *field) : maps.child());
    };
    return {.signature = {{}, type, AnyNullable(request)}, .kernel = kernel, .propagates_null = true};
  }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"get_array_item"},
                       .summary = "array[index]: the element at an index counted from 0.",
                       .example = "SELECT array('a', 'b')[1]",
                       .result = "b",
                       .min_arguments = 2,
                       .print = PrintAs("{0}[{1}]"),
                       .body = ScalarFunction{BindGetArrayItem}});
  functions.push_back({.names = {"get"},
                       .summary = "The element at an index counted from 0, or NULL if there is none.",
                       .example = "SELECT get(array('a', 'b'), 2)",
                       .result = "NULL",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindGetArrayItem}});
  functions.push_back({.names = {"get_map_value"},
                       .summary = "map[key]: the value of a key, or NULL if the map lacks it.",
                       .example = "SELECT map('a', 1)['a']",
                       .result = "1",
                       .min_arguments = 2,
                       .print = PrintAs("{0}[{1}]"),
                       .body = ScalarFunction{BindGetMapValue}});
  functions.push_back(
      {.names = {"element_at", "try_element_at"},
       .summary = "The value of a key, or the element at a position counted from 1, or from -1 backwards.",
       .example = "SELECT element_at(array('a', 'b'), -1)",
       .result = "b",
       .min_arguments = 2,
       .body = ScalarFunction{BindElementAt}});
  functions.push_back({.names = {"array_contains"},
                       .summary = "Whether the array has the value. NULL if it does not, but has a NULL.",
                       .example = "SELECT array_contains(array(1, 2), 2)",
                       .result = "true",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindArrayContains}});
  functions.push_back({.names = {"size", "cardinality"},
                       .summary = "The number of elements or entries. With ANSI mode off, -1 for NULL.",
                       .example = "SELECT size(array(1, 2))",
                       .result = "2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindSize}});
  functions.push_back({.names = {"map_keys"},
                       .summary = "The keys of a map, as an array.",
                       .example = "SELECT map_keys(map('a', 1, 'b', 2))",
                       .result = "[a, b]",
                       .min_arguments = 1,
                       .body = MapParts(0)});
  functions.push_back({.names = {"map_values"},
                       .summary = "The values of a map, as an array.",
                       .example = "SELECT map_values(map('a', 1, 'b', 2))",
                       .result = "[1, 2]",
                       .min_arguments = 1,
                       .body = MapParts(1)});
  functions.push_back({.names = {"map_entries"},
                       .summary = "The entries of a map, as an array of structs of key and value.",
                       .example = "SELECT map_entries(map('a', 1))",
                       .result = "[{a, 1}]",
                       .min_arguments = 1,
                       .body = MapParts(std::nullopt)});
}

void DeclareSearches(std::vector<Function>& functions) {
  functions.push_back({.names = {"array_position"},
                       .summary = "The position, from 1, of the first element that equals a value; 0 if none does.",
                       .example = "SELECT array_position(array('a', 'b'), 'b')",
                       .result = "2",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindArrayPosition}});
  functions.push_back({.names = {"map_contains_key"},
                       .summary = "Whether the map has a key.",
                       .example = "SELECT map_contains_key(map('a', 1), 'b')",
                       .result = "false",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindMapContainsKey}});
  functions.push_back({.names = {"array_max"},
                       .summary = "The greatest element that is not NULL.",
                       .example = "SELECT array_max(array(2, NULL, 3))",
                       .result = "3",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindArrayExtreme}});
  functions.push_back({.names = {"array_min"},
                       .summary = "The least element that is not NULL.",
                       .example = "SELECT array_min(array(2, NULL, 3))",
                       .result = "2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindArrayExtreme}});
  functions.push_back({.names = {"array_size"},
                       .summary = "The number of an array's elements. Unlike size(), always NULL for NULL.",
                       .example = "SELECT array_size(array(7, 7))",
                       .result = "2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindSize}});
}

const FunctionFamily kSearches{"Collections", DeclareSearches};
const FunctionFamily kLookup{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
