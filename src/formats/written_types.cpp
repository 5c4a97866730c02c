#include "formats/written_types.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"
#include "column/collation.h"
#include "column/field_names.h"

namespace firesteel::core {
namespace {

using Form = WrittenString::Form;

constexpr ErrorClass kLengthOutsideTable{"UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "0A000", ErrorKind::kAnalysis};

class TypePrinter {
 public:
  TypePrinter(std::span<const WrittenString> strings, bool as_sql) : strings_(strings), as_sql_(as_sql) {}

  std::string Print(const DataType& type) {
    if (type.Is(TypeId::kString)) {
      const WrittenString written = strings_[next_++];
      if (written.HasLength()) {
        return Format("{}({})", Word(written.form == Form::kChar ? "char" : "varchar"), written.length);
      }
    }
    if (!type.IsNested()) return as_sql_ ? type.ToSql() : type.ToString();
    if (type.Is(TypeId::kArray)) return Format("{}<{}>", Word("array"), Print(type.element()));
    const bool is_map = type.Is(TypeId::kMap);
    std::vector<std::string> parts;
    for (const Field& field : (is_map ? type.element() : type).fields()) {
      const std::string label = is_map ? "" : QuoteIfNeeded(field.name) + (as_sql_ ? ": " : ":");
      parts.push_back(label + Print(field.type));
    }
    return Format("{}<{}>", Word(is_map ? "map" : "struct"), JoinText(parts, as_sql_ ? ", " : ","));
  }

 private:
  std::string Word(std::string_view lower) const { return as_sql_ ? AsciiUpper(lower) : std::string(lower); }

  std::span<const WrittenString> strings_;
  bool as_sql_;
  size_t next_ = 0;
};

bool JsonHasLengths(const nlohmann::json& json) {
  if (json.is_string()) {
    const auto& name = json.get_ref<const std::string&>();
    return name.starts_with("char(") || name.starts_with("varchar(");
  }
  if (json.is_array()) return std::any_of(json.begin(), json.end(), JsonHasLengths);
  return std::ranges::any_of(std::array{"type", "fields", "elementType", "keyType", "valueType"},
                             [&](const char* key) { return json.contains(key) && JsonHasLengths(json.at(key)); });
}

bool HasLengths(std::string_view text) {
  if (!AsciiLower(text).contains("char")) return false;
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_discarded()) return JsonHasLengths(json);
  try {
    return ParseWrittenSchema(text).HasLengths();
  } catch (const QueryError&) {
    return ParseWrittenType(text).HasLengths();
  }
}

}  // namespace

const Setting<bool> kCharVarcharAsString{"spark.sql.legacy.charVarcharAsString", "false"};

bool WrittenType::HasLengths() const { return std::ranges::any_of(strings, &WrittenString::HasLength); }

DataType WrittenType::WithDefaultCollation(CollationId collation) const {
  std::vector<CollationId> collations = CollationsIn(type);
  for (size_t index = 0; index < collations.size(); ++index) {
    if (strings[index].form == Form::kString) collations[index] = collation;
  }
  return WithCollations(type, collations);
}

std::string WrittenType::ToString() const { return TypePrinter(strings, /*as_sql=*/false).Print(type); }
std::string WrittenType::ToSql() const { return TypePrinter(strings, /*as_sql=*/true).Print(type); }

void RefuseLengths(std::string_view text, const Settings& settings) {
  if (settings.Get(kCharVarcharAsString) || !HasLengths(text)) return;
  Fail(kLengthOutsideTable, "Only a table's columns can be CHAR or VARCHAR. Write STRING, or set {} to true.",
       kCharVarcharAsString.key());
}

}  // namespace firesteel::core
