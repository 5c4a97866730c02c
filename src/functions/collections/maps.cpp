// Functions that make a map from arrays, text or other maps.
#include <algorithm>

#include "column/nested.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "functions/collections/elements.h"
#include "functions/registry.h"
#include "functions/row_batch.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kLengthsDiffer{"MAP_KEYS_AND_VALUES_DIFFER_IN_LENGTH", "22000", ErrorKind::kRuntime};
constexpr ErrorClass kNotAllMaps{"DATATYPE_MISMATCH.MAP_CONCAT_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

void CheckSameLengths(const KernelInput& input) {
  const ListReader keys(input.arguments[0]);
  const ListReader values(input.arguments[1]);
  for (size_t row = 0; row < input.rows; ++row) {
    if (keys.IsNull(row) || values.IsNull(row) || keys[row].size == values[row].size) continue;
    Fail(kLengthsDiffer, "A map cannot be made of {} keys and {} values.", keys[row].size, values[row].size);
  }
}

ScalarBinding BindFromArrays(const BindRequest& request) {
  const DataType keys = ExpectArrayOrNull(request, 0);
  const DataType values = ExpectArrayOrNull(request, 1);
  ExpectMapKey(keys.element());
  const DataType type = DataType::Map(keys.element(), values.element(), values.contains_null());
  const auto kernel = [type, check = MapChecker(request.settings)](const KernelInput& input) {
    CheckSameLengths(input);
    const ZippedLists zipped(input.arguments);
    return check(WithElements(zipped.lists, type, MakeEntries(type, zipped.elements[0], zipped.elements[1])));
  };
  return {.signature = {{keys, values}, type, AnyNullable(request)}, .kernel = kernel, .propagates_null = true};
}

/// The same lists, flat, and NULL where one holds a NULL.
Vector WithoutNullElements(const Vector& lists) {
  Vector compact = CompactLists(lists);
  if (!compact.child().MayHaveNulls()) return compact;
  const Selection owners = ElementOwners(compact);
  Buffer nulls = Buffer::Zeroed(compact.size());
  for (size_t element = 0; element < owners.size(); ++element) {
    if (compact.child().IsNull(element)) nulls.mutable_data()[owners[element]] = 1;
  }
  return compact.WithMoreNulls(nulls);
}

ScalarBinding BindFromEntries(const BindRequest& request) {
  const DataType& array = request.arguments[0].type;
  if (!array.Is(TypeId::kArray) || !array.element().Is(TypeId::kStruct) || array.element().fields().size() != 2) {
    FailArgumentType(request, 0, "an ARRAY of STRUCTs with two fields");
  }
  const std::span<const Field> fields = array.element().fields();
  ExpectMapKey(fields[0].type);
  const DataType type = DataType::Map(fields[0].type, fields[1].type, fields[1].nullable);
  const auto kernel = [type, check = MapChecker(request.settings)](const KernelInput& input) {
    return check(WithoutNullElements(input.arguments[0]).WithType(type));
  };
  return {.signature = {{}, type, AnyNullable(request) || array.contains_null()},
          .kernel = kernel,
          .propagates_null = true};
}

ScalarBinding BindConcat(const BindRequest& request) {
  for (const Argument& argument : request.arguments) {
    if (!argument.type.Is(TypeId::kMap)) Fail(kNotAllMaps, "map_concat takes maps, not {}.", argument.type.ToSql());
  }
  const DataType type =
      request.arguments.empty() ? DataType::Map(TypeId::kString, TypeId::kString) : ExpectCommonType(request);
  const auto kernel = [type, check = MapChecker(request.settings)](const KernelInput& input) {
    if (input.arguments.empty()) return Vector::Constant(Value::FromChildren(type, {}), input.rows);
    return check(ConcatenateLists(input.arguments));
  };
  return {.signature = {std::vector(request.arguments.size(), type), type, AnyNullable(request)},
          .kernel = kernel,
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"map_from_arrays"},
                       .summary = "A map, from an array of keys and one of as many values.",
                       .example = "SELECT map_from_arrays(array('a', 'b'), array(1, 2))",
                       .result = "{a -> 1, b -> 2}",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindFromArrays}});
  functions.push_back({.names = {"map_from_entries"},
                       .summary = "A map, from an array of structs that each hold a key and its value.",
                       .example = "SELECT map_from_entries(array(('a', 1), ('b', 2)))",
                       .result = "{a -> 1, b -> 2}",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindFromEntries}});
  functions.push_back({.names = {"map_concat"},
                       .summary = "The entries of all the maps.",
                       .example = "SELECT map_concat(map('a', 1), map('b', 2))",
                       .result = "{a -> 1, b -> 2}",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindConcat}});
  functions.push_back({.names = {"str_to_map"},
                       .summary = "str_to_map(text[, between_entries[, after_key]]): both are regular expressions.",
                       .example = "SELECT str_to_map('a:1,b')",
                       .result = "{a -> 1, b -> null}",
                       .min_arguments = 1,
                       .max_arguments = 3,
                       .defaults = {"','", "':'"},
                       .body = MacroFunction{"map_from_entries(transform(transform(split(_1, _2), entry -> "
                                             "split(entry, _3, 2)), parts -> (get(parts, 0), get(parts, 1))))"}});
}

const FunctionFamily kMaps{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
