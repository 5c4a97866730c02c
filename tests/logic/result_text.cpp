#include "logic/result_text.h"

#include <algorithm>

#include "formats/utf8.h"
#include "functions/cast.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kSeparator = " | ";

bool IsControl(char byte) { return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7F; }

bool NeedsQuotes(std::string_view text) {
  return text.empty() || text == "NULL" || text.starts_with('"') || text.starts_with(' ') || text.ends_with(' ') ||
         text.contains(kSeparator) || std::ranges::any_of(text, IsControl) || !IsValidUtf8(text);
}

std::string HexEscape(char byte) { return Format("\\x{:02X}", static_cast<unsigned char>(byte)); }

std::string Escape(char byte) {
  constexpr std::string_view kSpecial = "\\\"\n\r\t";
  constexpr std::string_view kLetters = "\\\"nrt";
  if (const size_t index = kSpecial.find(byte); index != std::string_view::npos) return {'\\', kLetters[index]};
  return IsControl(byte) ? HexEscape(byte) : std::string{byte};
}

std::string FormatCell(const TextResult::Cell& cell) {
  if (!cell) return "NULL";
  if (!NeedsQuotes(*cell)) return *cell;
  std::string quoted = "\"";
  for (std::string_view rest = *cell; !rest.empty();) {
    const size_t valid = FindInvalidUtf8(rest);
    for (const char byte : rest.substr(0, valid)) quoted += Escape(byte);
    if (valid == rest.size()) break;
    quoted += HexEscape(rest[valid]);
    rest.remove_prefix(valid + 1);
  }
  return quoted + '"';
}

std::string FormatRow(const std::vector<TextResult::Cell>& row) {
  std::vector<std::string> cells(row.size());
  std::ranges::transform(row, cells.begin(), FormatCell);
  return JoinText(cells, kSeparator);
}

}  // namespace

TextResult ToText(const Schema& schema, const std::vector<Batch>& batches, const Settings& settings) {
  TextResult result{.schema = schema};
  const ErrorMode mode = SessionErrorMode(settings);
  for (const Batch& batch : batches) {
    Check(batch.column_count() == result.schema.size(), "a result has the columns of its plan");
    const size_t first_row = result.rows.size();
    result.rows.resize(first_row + batch.size());
    for (size_t column = 0; column < result.schema.size(); ++column) {
      const Vector text = BindCast(result.schema[column].type, TypeId::kString, mode, settings)(batch.column(column));
      for (size_t row = 0; row < batch.size(); ++row) {
        TextResult::Cell& cell = result.rows[first_row + row].emplace_back();
        if (!text.IsNull(row)) cell = text.GetValue(row).AsString();
      }
    }
  }
  return result;
}

TextResult RunToText(Session& session, std::string_view sql) {
  const auto context = session.NewQuery();
  const PlanPtr plan = session.Sql(sql, *context).plan;
  return ToText(SchemaOf(plan->output()), Session::Collect(plan, *context), context->settings());
}

std::vector<std::string> ToLines(const TextResult& result) {
  std::vector<TextResult::Cell> heading;
  for (const Field& field : result.schema) {
    heading.emplace_back(Format("{}: {}{}", field.name, field.type.ToString(), field.nullable ? "" : " NOT NULL"));
  }
  std::vector<std::string> lines{heading.empty() ? "(no columns)" : FormatRow(heading)};
  for (const auto& row : result.rows) lines.push_back(FormatRow(row));
  return lines;
}

}  // namespace firesteel::core
