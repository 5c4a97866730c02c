#include <algorithm>
#include <numeric>

#include "column/compare.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/row_error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFieldNameNotConstant{"DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "42K09",
                                           ErrorKind::kAnalysis};
constexpr ErrorClass kNullFieldName{"DATATYPE_MISMATCH.UNEXPECTED_NULL", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kKeyTypesDiffer{"DATATYPE_MISMATCH.CREATE_MAP_KEY_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kValueTypesDiffer{"DATATYPE_MISMATCH.CREATE_MAP_VALUE_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidKeyType{"DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNullKey{"NULL_MAP_KEY", "2200E", ErrorKind::kRuntime};
constexpr RowError kDuplicateKey{{"DUPLICATED_MAP_KEY", "23505", ErrorKind::kRuntime},
                                 "The map is given the key {0} twice. Remove one, or set spark.sql.mapKeyDedupPolicy "
                                 "to LAST_WIN to keep the later value."};

void ValidateDuplicateKeyPolicy(std::string_view key, std::string_view text) {
  if (!EqualsIgnoreCase(text, "EXCEPTION") && !EqualsIgnoreCase(text, "LAST_WIN")) {
    FailInvalidSetting(key, text, "EXCEPTION or LAST_WIN");
  }
}

const Setting<std::string> kDuplicateKeyPolicy{"spark.sql.mapKeyDedupPolicy", "EXCEPTION", ValidateDuplicateKeyPolicy};

void ExpectPairs(const BindRequest& request, std::string_view first) {
  if (request.arguments.size() % 2 == 0) return;
  Fail(kWrongArgumentCount, "`{}` takes pairs of a {} and a value, but has {} arguments.", request.name, first,
       request.arguments.size());
}

ScalarBinding BindNamedStruct(const BindRequest& request) {
  ExpectPairs(request, "name");
  Schema fields;
  for (size_t index = 0; index < request.arguments.size(); index += 2) {
    const Argument& name = request.arguments[index];
    if (!name.constant || !name.type.Is(TypeId::kString)) {
      Fail(kFieldNameNotConstant, "Argument {} of named_struct names a field, so it must be a constant string.",
           index + 1);
    }
    const Value text = name.constant();
    if (text.is_null()) Fail(kNullFieldName, "The name of a field cannot be NULL.");
    fields.push_back({text.AsString(), request.arguments[index + 1].type, request.arguments[index + 1].nullable});
  }
  const DataType type = DataType::Struct(std::move(fields));
  const auto kernel = [type](const KernelInput& input) {
    std::vector<Vector> values;
    for (size_t index = 1; index < input.arguments.size(); index += 2) values.push_back(input.arguments[index]);
    return Vector::Struct(type, input.rows, {}, std::move(values));
  };
  return {.signature = {{}, type, false}, .kernel = kernel};
}

ScalarBinding BindArray(const BindRequest& request) {
  const DataType element = request.arguments.empty() ? DataType() : ExpectCommonType(request);
  const DataType type = DataType::Array(element, AnyNullable(request));
  const auto kernel = [type](const KernelInput& input) {
    const Vector elements = Concatenate(type.element(), input.arguments);
    return PickLists(type, input.rows, {}, elements, [&](size_t row, PickedElements& picked) {
      for (size_t index = row; index < elements.size(); index += input.rows)
        picked.push_back(static_cast<uint32_t>(index));
      return true;
    });
  };
  return {.signature = {std::vector(request.arguments.size(), element), type, false}, .kernel = kernel};
}

/// The common type of every second argument from `first` on, and whether any of them is nullable.
Field AlternateArguments(const BindRequest& request, size_t first, const ErrorClass& types_differ) {
  std::vector<DataType> types;
  bool nullable = false;
  for (size_t index = first; index < request.arguments.size(); index += 2) {
    types.push_back(request.arguments[index].type);
    nullable = nullable || request.arguments[index].nullable;
  }
  const std::optional<DataType> type = types.empty() ? DataType() : WiderType(types, UsesAnsiTypes(request));
  if (!type) Fail(types_differ, "The {} of a map must have one type. Cast them to it.", first == 0 ? "keys" : "values");
  return {.type = *type, .nullable = nullable};
}

/// Adds the map of one row. A repeated key keeps its first place and takes its last value.
class MapAppender {
 public:
  MapAppender(std::span<const Vector> arguments, bool last_wins)
      : arguments_(arguments), last_wins_(last_wins), by_key_(arguments.size() / 2), value_of_(by_key_.size()) {}

  void Append(size_t row, VectorBuilder& maps) {
    ChooseValues(row);
    VectorBuilder& entries = maps.child();
    for (size_t pair = 0; pair < value_of_.size(); ++pair) {
      if (value_of_[pair] == kDropped) continue;
      entries.child(0).AppendRow(key(pair), row);
      entries.child(1).AppendRow(arguments_[(2 * value_of_[pair]) + 1], row);
      entries.CloseNested();
    }
    maps.CloseNested();
  }

 private:
  static constexpr size_t kDropped = ~size_t{0};

  const Vector& key(size_t pair) const { return arguments_[2 * pair]; }

  void ChooseValues(size_t row) {
    const auto compare = [&](size_t left, size_t right) { return CompareRows(key(left), row, key(right), row); };
    std::iota(by_key_.begin(), by_key_.end(), 0);
    std::ranges::stable_sort(by_key_, [&](size_t left, size_t right) { return compare(left, right) < 0; });
    size_t kept = kDropped;
    for (const size_t pair : by_key_) {
      if (key(pair).IsNull(row)) Fail(kNullKey, "The key of a map cannot be NULL.");
      if (kept == kDropped || compare(kept, pair) != 0) {
        kept = pair;
      } else if (!last_wins_) {
        FailRow(kDuplicateKey, {&key(pair), 1}, row);
      }
      value_of_[pair] = kDropped;
      value_of_[kept] = pair;
    }
  }

  std::span<const Vector> arguments_;
  bool last_wins_;
  std::vector<size_t> by_key_;
  std::vector<size_t> value_of_;
};

ScalarBinding BindMap(const BindRequest& request) {
  ExpectPairs(request, "key");
  const DataType key = AlternateArguments(request, 0, kKeyTypesDiffer).type;
  const Field value = AlternateArguments(request, 1, kValueTypesDiffer);
  if (ContainsMap(key)) Fail(kInvalidKeyType, "The key of a map cannot be or contain a map, as {} does.", key.ToSql());
  const DataType type = DataType::Map(key, value.type, value.nullable);
  const bool last_wins = EqualsIgnoreCase(request.settings.Get(kDuplicateKeyPolicy), "LAST_WIN");
  const auto kernel = [type, last_wins](const KernelInput& input) {
    MapAppender appender(input.arguments, last_wins);
    VectorBuilder maps(type, input.rows);
    for (size_t row = 0; row < input.rows; ++row) appender.Append(row, maps);
    return maps.Finish();
  };
  std::vector<DataType> types;
  for (size_t index = 0; index < request.arguments.size(); ++index) types.push_back(index % 2 == 0 ? key : value.type);
  return {.signature = {std::move(types), type, false}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"named_struct"},
                       .summary = "A struct, from each field's name followed by its value.",
                       .example = "SELECT named_struct('x', 1, 'y', 2).y",
                       .result = "2",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindNamedStruct}});
  functions.push_back({.names = {"array"},
                       .summary = "An array of the arguments, at their common type.",
                       .example = "SELECT array(1, 2.5)",
                       .result = "[1.0, 2.5]",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindArray}});
  functions.push_back({.names = {"map"},
                       .summary = "A map, from each key followed by its value.",
                       .example = "SELECT map('a', 1, 'b', 2)",
                       .result = "{a -> 1, b -> 2}",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindMap}});
}

const FunctionFamily kConstructors{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
