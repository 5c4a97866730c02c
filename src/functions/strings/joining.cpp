#include <algorithm>
#include <optional>

#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/arrays.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/string_writer.h"

// Functions that join many texts into one.
namespace firesteel::core {
namespace {

/// Joins the pieces of one row after another.
class Joiner {
 public:
  void Start(std::string_view separator) {
    separator_ = separator;
    is_first_ = true;
    writer_.Truncate(0);
  }

  void Add(std::string_view piece) {
    if (!std::exchange(is_first_, false)) writer_.Append(separator_);
    writer_.Append(piece);
  }

  std::string_view view() const { return writer_.view(); }

 private:
  StringWriter writer_;
  std::string_view separator_;
  bool is_first_ = true;
};

/// An argument that is a string or an array of strings.
class Pieces {
 public:
  explicit Pieces(const Vector& vector)
      : lists_(vector.type().Is(TypeId::kArray) ? std::optional<ListReader>(vector) : std::nullopt),
        strings_(lists_ ? lists_->elements() : vector) {}

  /// NULLs are skipped, unless there is a text to stand for them.
  void AddTo(Joiner& joiner, size_t row, std::optional<std::string_view> null_text = {}) const {
    if (lists_ && lists_->IsNull(row)) return;
    const ListEntry entry = lists_ ? (*lists_)[row] : ListEntry{static_cast<uint32_t>(row), 1};
    for (size_t index = entry.offset; index < entry.offset + entry.size; ++index) {
      if (!strings_.IsNull(index)) {
        joiner.Add(strings_[index].view());
      } else if (null_text) {
        joiner.Add(*null_text);
      }
    }
  }

 private:
  std::optional<ListReader> lists_;
  VectorReader<StringRef> strings_;
};

/// STRING, or an array of it for an array.
DataType ExpectStrings(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (!type.Is(TypeId::kArray)) return ExpectType(request, index, TypeId::kString);
  if (type.element().IsNested()) FailArgumentType(request, index, "ARRAY<STRING>");
  return DataType::Array(TypeId::kString, type.contains_null());
}

bool AllAre(const BindRequest& request, TypeId type) {
  return !request.arguments.empty() &&
         std::ranges::all_of(request.arguments, [type](const Argument& argument) { return argument.type.Is(type); });
}

const Setting<bool> kConcatGivesText{"spark.sql.function.concatBinaryAsString", "false"};

ScalarBinding BindConcat(const BindRequest& request) {
  if (AllAre(request, TypeId::kArray)) return BindArrayConcat(request);
  if (std::ranges::any_of(request.arguments, &DataType::IsNested, &Argument::type)) {
    Fail(kArgumentTypesDiffer, "concat takes only arrays, or only values that are not nested.");
  }
  const bool gives_bytes = AllAre(request, TypeId::kBinary) && !request.settings.Get(kConcatGivesText);
  const DataType type = gives_bytes ? TypeId::kBinary : TypeId::kString;
  const auto kernel = [type](const KernelInput& input) {
    const std::vector<VectorReader<StringRef>> arguments(input.arguments.begin(), input.arguments.end());
    StringWriter writer;
    return BuildRows(input, type, [&](size_t row, VectorBuilder& results) {
      writer.Truncate(0);
      for (const VectorReader<StringRef>& strings : arguments) writer.Append(strings[row].view());
      results.AppendString(writer.view());
    });
  };
  return {.signature = {std::vector(request.arguments.size(), type), type, AnyNullable(request)},
          .kernel = kernel,
          .propagates_null = true};
}

Vector ConcatWithSeparator(const KernelInput& input) {
  const VectorReader<StringRef> separators(input.arguments[0]);
  const std::vector<Pieces> arguments(input.arguments.begin() + 1, input.arguments.end());
  Joiner joiner;
  return BuildRows({input.arguments.first(1), input.rows, input.position}, TypeId::kString,
                   [&](size_t row, VectorBuilder& results) {
                     joiner.Start(separators[row].view());
                     for (const Pieces& pieces : arguments) pieces.AddTo(joiner, row);
                     results.AppendString(joiner.view());
                   });
}

ScalarBinding BindConcatWithSeparator(const BindRequest& request) {
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kString)};
  for (size_t index = 1; index < request.arguments.size(); ++index) types.push_back(ExpectStrings(request, index));
  return {.signature = {std::move(types), TypeId::kString, request.arguments[0].nullable},
          .kernel = ConcatWithSeparator};
}

Vector JoinArrays(const KernelInput& input) {
  const Pieces pieces(input.arguments[0]);
  const VectorReader<StringRef> separators(input.arguments[1]);
  const VectorReader<StringRef> null_texts(input.arguments.back());
  Joiner joiner;
  return BuildRows(input, TypeId::kString, [&](size_t row, VectorBuilder& results) {
    joiner.Start(separators[row].view());
    pieces.AddTo(joiner, row, input.arguments.size() > 2 ? std::optional(null_texts[row].view()) : std::nullopt);
    results.AppendString(joiner.view());
  });
}

ScalarBinding BindArrayJoin(const BindRequest& request) {
  const bool is_null = request.arguments[0].type.Is(TypeId::kNull);
  if (!is_null) ExpectArray(request, 0);
  std::vector<DataType> types{is_null ? DataType::Array(TypeId::kString) : ExpectStrings(request, 0)};
  for (size_t index = 1; index < request.arguments.size(); ++index)
    types.push_back(ExpectType(request, index, TypeId::kString));
  return {.signature = {std::move(types), TypeId::kString, AnyNullable(request)},
          .kernel = JoinArrays,
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"concat"},
       .summary = "Texts, binary values or arrays, one after another; also written a || b. NULL if any is.",
       .example = "SELECT concat('fire', 'steel')",
       .result = "firesteel",
       .max_arguments = kAnyNumber,
       .body = ScalarFunction{BindConcat}});
  functions.push_back({.names = {"concat_ws"},
                       .summary = "concat_ws(separator, values...): texts and arrays of texts joined, skipping NULLs.",
                       .example = "SELECT concat_ws('-', 'a', NULL, array('b', 'c'))",
                       .result = "a-b-c",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindConcatWithSeparator}});
  functions.push_back(
      {.names = {"array_join"},
       .summary = "array_join(array, separator[, null_text]): the elements joined, skipping or replacing NULLs.",
       .example = "SELECT array_join(array('a', NULL), '-', '?')",
       .result = "a-?",
       .min_arguments = 2,
       .max_arguments = 3,
       .body = ScalarFunction{BindArrayJoin}});
}

const FunctionFamily kJoining{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
