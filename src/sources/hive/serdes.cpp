#include "sources/hive/serdes.h"

#include "sources/folder_commit.h"
#include "sources/text_file.h"

namespace firesteel::core::hive_files {

DecodedLines DecodeEachLine(std::span<const std::string_view> lines, const WantedColumns& wanted,
                            const LineDecoder& decode) {
  std::vector<VectorBuilder> builders;
  std::vector<VectorBuilder*> by_column(wanted.schema.size());
  builders.reserve(wanted.ordinals.size());
  for (const size_t ordinal : wanted.ordinals) {
    by_column[ordinal] = &builders.emplace_back(wanted.schema[ordinal].type, lines.size());
  }
  DecodedLines decoded;
  for (uint32_t line = 0; line < lines.size(); ++line) {
    std::string cause = decode(lines[line], by_column);
    if (cause.empty()) continue;
    if (decoded.misfits.empty()) decoded.cause = std::move(cause);
    decoded.misfits.push_back(line);
  }
  for (const VectorBuilder& builder : builders) decoded.columns.push_back(builder.Finish());
  return decoded;
}

Vector WriteEachRow(size_t rows, const std::function<void(size_t row, TextOutput& out)>& write) {
  TextOutput text;
  BudgetVector<size_t> ends(rows);
  for (size_t row = 0; row < rows; ++row) {
    write(row, text);
    ends[row] = text.size();
  }
  return SliceText(text, ends);
}

void FailAmbiguousValue(std::string_view value, std::string_view remedy) {
  Fail(kWriteFailed,
       "A value holds a delimiter or a line break, so it would be read back as other columns or rows. {}, or set the "
       "property mode to PERMISSIVE to write it as Hive does. No data was changed. The value is: {}",
       remedy, RecordExcerpt(value));
}

}  // namespace firesteel::core::hive_files
