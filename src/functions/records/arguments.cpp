#include "functions/records/arguments.h"

#include <algorithm>
#include <utility>

#include "formats/type_json.h"
#include "formats/type_strings.h"
#include "formats/written_types.h"
#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSchemaNotText{"INVALID_SCHEMA.NON_STRING_LITERAL", "42K07", ErrorKind::kAnalysis};
constexpr ErrorClass kSchemaNotStruct{"INVALID_SCHEMA.NON_STRUCT_TYPE", "42K07", ErrorKind::kAnalysis};
constexpr ErrorClass kOptionsNotMap{"INVALID_OPTIONS.NON_MAP_FUNCTION", "42K06", ErrorKind::kAnalysis};
constexpr ErrorClass kOptionsNotText{"INVALID_OPTIONS.NON_STRING_TYPE", "42K06", ErrorKind::kAnalysis};
constexpr ErrorClass kUnsupportedMode{"PARSE_MODE_UNSUPPORTED", "42601", ErrorKind::kAnalysis};

/// NULL unless the argument is a constant of this kind.
Value ConstantOf(const Argument& argument, TypeId id) {
  return argument.type.Is(id) && argument.constant ? argument.constant() : Value();
}

DataType ParseColumnsOrType(std::string_view text, const Settings& settings) {
  std::string problem_as_columns;
  try {
    return DataType::Struct(ParseSchema(text, settings));
  } catch (const QueryError& error) {
    if (error.error_class().kind != ErrorKind::kParse) throw;
    problem_as_columns = error.message();
  }
  try {
    return ParseType(text, settings);
  } catch (const QueryError&) {
    const bool starts_with_name = Trim(text).find_first_of(" \t\n:") < Trim(text).find_first_of("<(");
    if (!starts_with_name) throw;
  }
  Fail(kParseSyntaxError, "'{}' is neither a type nor a list of columns. {}", Excerpt(text), problem_as_columns);
}

}  // namespace

DataType ExpectText(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (type.Is(TypeId::kNull)) return TypeId::kString;
  if (!type.Is(TypeId::kString)) FailArgumentType(request, index, "STRING");
  return type;
}

std::vector<DataType> WithTextFirst(const BindRequest& request) {
  std::vector<DataType> types{ExpectText(request, 0)};
  for (const Argument& argument : request.arguments.subspan(1)) types.push_back(argument.type);
  return types;
}

DataType ExpectTypeText(const BindRequest& request, size_t index) {
  const Value text = ConstantOf(request.arguments[index], TypeId::kString);
  if (text.is_null()) {
    Fail(kSchemaNotText, "Argument {} of {} must be a constant string that spells a type, such as 'a INT, b STRING'.",
         index + 1, QuoteName(request.name));
  }
  const std::optional<DataType> from_json = ParseTypeJson(text.AsString());
  const DataType type = from_json ? *from_json : ParseColumnsOrType(text.AsString(), request.settings);
  RefuseLengths(text.AsString(), request.settings);
  return type.AsNullable();
}

DataType ExpectSchemaText(const BindRequest& request, size_t index) {
  DataType type = ExpectTypeText(request, index);
  if (!type.Is(TypeId::kStruct)) {
    Fail(kSchemaNotStruct, "{} needs a list of columns, not the type {}.", QuoteName(request.name), type.ToSql());
  }
  return type;
}

OptionMap ExpectOptions(const BindRequest& request, size_t index) {
  OptionMap options;
  if (index >= request.arguments.size()) return options;
  const Value map = ConstantOf(request.arguments[index], TypeId::kMap);
  if (map.is_null()) {
    Fail(kOptionsNotMap, "The options of {} must be a constant map('key', 'value', ...).", QuoteName(request.name));
  }
  if (!map.type().key().Is(TypeId::kString) || !map.type().value().Is(TypeId::kString)) {
    Fail(kOptionsNotText, "The options of {} must be strings, not a {}.", QuoteName(request.name), map.type().ToSql());
  }
  for (const Value& entry : map.children()) {
    const std::string& key = entry.children()[0].AsString();
    if (entry.children()[1].is_null()) FailInvalidOption(key, "NULL", "a string");
    options.Set(key, entry.children()[1].AsString());
  }
  return options;
}

std::string ExpectSample(const BindRequest& request) {
  ExpectText(request, 0);
  return ExpectConstantValue(request, 0, TypeId::kString).AsString();
}

ParseMode ExpectFunctionMode(const BindRequest& request, const OptionMap& options) {
  const ParseMode mode = FindParseMode(options).value_or(ParseMode::kPermissive);
  if (mode == ParseMode::kDropMalformed) {
    Fail(kUnsupportedMode, "{} cannot drop rows: its mode is PERMISSIVE or FAILFAST.", QuoteName(request.name));
  }
  return mode;
}

ScalarBinding BindConstantText(std::string text) {
  return {.signature = {{}, TypeId::kString, false},
          .kernel = [value = Value::String(std::move(text))](const KernelInput& input) {
            return Vector::Constant(value, input.rows);
          }};
}

Vector CorruptRecords(const Vector& texts, std::span<const uint32_t> misfits) {
  Buffer nulls = Buffer::Allocate(texts.size());
  std::fill_n(nulls.mutable_data(), texts.size(), 1);
  for (const uint32_t row : misfits) nulls.mutable_data()[row] = texts.values<StringRef>()[row].size() == 0 ? 1 : 0;
  return texts.WithMoreNulls(nulls);
}

void FailMalformedRecord(std::string_view record, const ErrorClass& error_class) {
  Fail(error_class, "This record is malformed or does not fit the schema: {}. The mode PERMISSIVE gives NULLs instead.",
       Excerpt(record));
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kLongestShown = 200;
  if (text.size() <= kLongestShown) return std::string(text);
  size_t end = kLongestShown;
  while (end > 0 && IsContinuationByte(text[end])) --end;
  return Format("{}...", text.substr(0, end));
}

}  // namespace firesteel::core
