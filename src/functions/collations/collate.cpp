// The functions that set, tell and list collations.
#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <unicode/uvernum.h>

#include <string>

#include "column/collation.h"
#include "column/vector_builder.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNameNotText{"UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNameNotConstant{"NON_FOLDABLE_ARGUMENT", "42K08", ErrorKind::kAnalysis};
constexpr ErrorClass kNameIsNull{"DATATYPE_MISMATCH.UNEXPECTED_NULL", "42K09", ErrorKind::kAnalysis};

/// The first argument's type. Nothing but an untyped NULL is converted.
DataType ExpectString(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (type.Is(TypeId::kNull)) return TypeId::kString;
  if (!type.Is(TypeId::kString)) FailArgumentType(request, 0, "STRING");
  return type;
}

CollationId ExpectCollationName(const Argument& argument) {
  if (!argument.type.Is(TypeId::kString)) {
    Fail(kNameNotText, "A collation is named by a STRING, not by {}.", argument.type.ToSql());
  }
  if (!argument.constant) Fail(kNameNotConstant, "The name of a collation must be a constant.");
  const Value name = argument.constant();
  if (name.is_null()) Fail(kNameIsNull, "The name of a collation cannot be NULL.");
  return ParseCollation(name.AsString());
}

ScalarBinding BindCollate(const BindRequest& request) {
  const DataType type = DataType::String(ExpectCollationName(request.arguments[1]));
  return {.signature = {{ExpectString(request), request.arguments[1].type}, type, request.arguments[0].nullable},
          .kernel = [type](const KernelInput& input) { return input.arguments[0].WithType(type); },
          .propagates_null = true};
}

std::string PrintCollate(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({}, {})", name, arguments[0], arguments[1].substr(arguments[1].rfind('.') + 1));
}

ScalarBinding BindCollation(const BindRequest& request) {
  const DataType type = ExpectString(request);
  const std::string_view prefix = type.collation() == kIndeterminateCollation ? "" : "SYSTEM.BUILTIN.";
  const Value name = Value::String(Format("{}{}", prefix, CollationName(type.collation())));
  return {.signature = {{type}, TypeId::kString, false},
          .kernel = [name](const KernelInput& input) { return Vector::Constant(name, input.rows); }};
}

Schema CollationColumns() {
  return {{"CATALOG", TypeId::kString, false},
          {"SCHEMA", TypeId::kString, false},
          {"NAME", TypeId::kString, false},
          {"LANGUAGE", TypeId::kString},
          {"COUNTRY", TypeId::kString},
          {"ACCENT_SENSITIVITY", TypeId::kString, false},
          {"CASE_SENSITIVITY", TypeId::kString, false},
          {"PAD_ATTRIBUTE", TypeId::kString, false},
          {"ICU_VERSION", TypeId::kString}};
}

/// A text for each of the CollationColumns; empty for NULL.
std::vector<std::string> Describe(CollationId id) {
  const Collation collation = Collation::Of(id);
  const icu::Locale locale(collation.IcuLocale().c_str());
  icu::UnicodeString display;
  std::string language;
  std::string country;
  if (collation.locale != 0) {
    locale.getDisplayLanguage(icu::Locale::getEnglish(), display).toUTF8String(language);
    locale.getDisplayCountry(icu::Locale::getEnglish(), display).toUTF8String(country);
  }
  const bool ignores_case = collation.ignores_case || collation.kind == Collation::Kind::kLowerCase;
  const bool is_icu = collation.kind == Collation::Kind::kIcu;
  return {"SYSTEM",
          "BUILTIN",
          CollationName(id),
          language,
          country,
          collation.ignores_accents ? "ACCENT_INSENSITIVE" : "ACCENT_SENSITIVE",
          ignores_case ? "CASE_INSENSITIVE" : "CASE_SENSITIVE",
          collation.ignores_trailing_spaces ? "RTRIM" : "NO_PAD",
          is_icu ? Format("{}.{}.0.0", U_ICU_VERSION_MAJOR_NUM, U_ICU_VERSION_MINOR_NUM) : ""};
}

GeneratedRows GenerateCollations(const KernelInput& input) {
  const std::vector<CollationId> ids = ListCollations();
  std::vector<VectorBuilder> columns;
  for (const Field& field : CollationColumns()) columns.emplace_back(field.type, ids.size());
  for (const CollationId id : ids) {
    const std::vector<std::string> texts = Describe(id);
    for (size_t index = 0; index < texts.size(); ++index) {
      columns[index].AppendValue(texts[index].empty() ? Value::Null(TypeId::kString) : Value::String(texts[index]));
    }
  }
  BudgetVector<uint32_t> input_rows;
  BudgetVector<uint32_t> listed;
  for (size_t row = 0; row < input.rows * ids.size(); ++row) {
    input_rows.push_back(static_cast<uint32_t>(row / ids.size()));
    listed.push_back(static_cast<uint32_t>(row % ids.size()));
  }
  GeneratedRows rows{.input_rows = Selection(std::move(input_rows))};
  const Selection selection(std::move(listed));
  for (const VectorBuilder& column : columns) rows.columns.push_back(column.Finish().Select(selection));
  return rows;
}

GeneratorBinding BindCollations(const BindRequest& /*request*/) {
  return {.signature = {.result_type = DataType::Struct(CollationColumns())}, .kernel = GenerateCollations};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"collate"},
                       .summary = "collate(text, name): the text under that collation, also written text COLLATE name.",
                       .example = "SELECT 'Steel' COLLATE UTF8_LCASE = 'STEEL'",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintCollate,
                       .body = ScalarFunction{BindCollate}});
  functions.push_back({.names = {"collation"},
                       .summary = "The full name of a text's collation.",
                       .example = "SELECT collation('a' COLLATE de_ci)",
                       .result = "SYSTEM.BUILTIN.de_CI",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindCollation}});
  functions.push_back({.names = {"collations"},
                       .summary = "A row for each collation, with its language and what it ignores.",
                       .example = "SELECT language FROM collations() WHERE name = 'sv_CI'",
                       .result = "Swedish",
                       .body = GeneratorFunction{BindCollations}});
}

const FunctionFamily kCollations{"Collations", Declare};

}  // namespace
}  // namespace firesteel::core
