#include "connect/translate/sized_strings.h"

#include "column/collation.h"
#include "connect/translate/translation.h"
#include "formats/written_types.h"

namespace firesteel::core {
namespace {

using Form = WrittenString::Form;

/// Visits the strings in the order of WrittenType::strings.
template <typename Visit>
void ForEachString(pb::DataType& type, const Visit& visit) {
  if (type.has_array()) {
    ForEachString(*type.mutable_array()->mutable_element_type(), visit);
  } else if (type.has_map()) {
    ForEachString(*type.mutable_map()->mutable_key_type(), visit);
    ForEachString(*type.mutable_map()->mutable_value_type(), visit);
  } else if (type.has_struct_()) {
    for (auto& field : *type.mutable_struct_()->mutable_fields()) ForEachString(*field.mutable_data_type(), visit);
  } else if (type.has_udt()) {
    ForEachString(*type.mutable_udt()->mutable_sql_type(), visit);
  } else if (type.has_string() || type.has_char_() || type.has_var_char()) {
    visit(type);
  }
}

WrittenString WrittenFrom(const pb::DataType& string) {
  if (string.has_char_()) return {.form = Form::kChar, .length = string.char_().length()};
  if (string.has_var_char()) return {.form = Form::kVarchar, .length = string.var_char().length()};
  return {};
}

}  // namespace

std::string SizedTypeSql(const pb::DataType& type) {
  WrittenType written{TypeFromProto(type)};
  pb::DataType copy = type;
  ForEachString(copy, [&](const pb::DataType& string) { written.strings.push_back(WrittenFrom(string)); });
  // A part that came as unparsed text has strings that were not visited.
  const bool is_whole = written.strings.size() == CollationsIn(written.type).size();
  return is_whole && written.HasLengths() ? written.ToSql() : "";
}

void RestoreLengths(std::string_view ddl, pb::DataType& type) {
  if (!AsciiLower(ddl).contains("char") || Trim(ddl).starts_with('{') || Trim(ddl).starts_with('"')) return;
  const WrittenType written = type.has_struct_() ? ParseWrittenSchema(ddl) : ParseWrittenType(ddl);
  auto next = written.strings.begin();
  ForEachString(type, [&](pb::DataType& string) {
    if (next == written.strings.end()) return;
    if (next->form == Form::kChar) string.mutable_char_()->set_length(next->length);
    if (next->form == Form::kVarchar) string.mutable_var_char()->set_length(next->length);
    ++next;
  });
}

}  // namespace firesteel::core
