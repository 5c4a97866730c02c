#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "cli/line_writer.h"

namespace firesteel::core {
namespace {

bool IsSpecial(char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; }

/// The empty string is quoted, to tell it from NULL.
void AppendField(std::string_view text, std::string& out) {
  if (!text.empty() && std::ranges::none_of(text, IsSpecial)) {
    out += text;
    return;
  }
  out += '"';
  for (const char byte : text) {
    if (byte == '"') out += '"';
    out += byte;
  }
  out += '"';
}

void AppendRows(const Batch& batch, std::span<const CastKernel> to_text, std::string& out) {
  std::vector<VectorReader<StringRef>> columns;
  columns.reserve(to_text.size());
  for (size_t index = 0; index < to_text.size(); ++index) columns.emplace_back(to_text[index](batch.column(index)));
  for (size_t row = 0; row < batch.size(); ++row) {
    for (const VectorReader<StringRef>& column : columns) {
      if (!column.IsNull(row)) AppendField(column[row].view(), out);
      out += ',';
    }
    out.back() = '\n';
  }
}

}  // namespace

std::unique_ptr<ResultWriter> NewCsvWriter(const Schema& schema, const QueryContext& query) {
  std::string header;
  for (const Field& field : schema) {
    AppendField(field.name, header);
    header += ',';
  }
  header.back() = '\n';
  const auto new_formatter = [schema, &query]() -> LineFormatter {
    std::vector<CastKernel> to_text;
    for (const Field& field : schema) to_text.push_back(BindCastToText(field.type, query.settings()));
    return [to_text](const Batch& batch, std::string& out) { AppendRows(batch, to_text, out); };
  };
  return NewLineWriter(std::move(header), new_formatter, query.threads());
}

}  // namespace firesteel::core
