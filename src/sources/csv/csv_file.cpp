#include "sources/csv/csv_file.h"

#include <algorithm>

namespace firesteel::core::csv {
namespace {

uint64_t Lookahead(const FileHead& head, uint64_t chunk_bytes) {
  constexpr uint64_t kLeastBytes = 1024;
  constexpr double kRecords = 8;
  return std::min(chunk_bytes, std::max(kLeastBytes, static_cast<uint64_t>(kRecords * head.bytes_per_record)));
}

/// In a spreadsheet's export, a row of bare separators is a gap. In a part file that Spark wrote, it is a row of NULLs.
bool SkipsBlankRows(const ReadOptions& options, std::string_view path) {
  const bool is_part_file = path.substr(path.rfind('/') + 1).starts_with("part-");
  return options.skips_blank_rows.value_or(options.has_header && !is_part_file);
}

}  // namespace

CsvFile::CsvFile(const ListedFile& listed, const ReadOptions& read_options, std::span<const std::string> columns,
                 uint64_t bytes_per_chunk, const QueryContext& context)
    : options(read_options),
      text(listed, options.encoding, context),
      head(ReadFileHead(text, options, columns, context)),
      map(MapFields(text, head, options, columns)),
      chunk_bytes(bytes_per_chunk),
      lookahead(Lookahead(head, chunk_bytes)),
      skips_blank_rows(SkipsBlankRows(options, listed.path)),
      escapes(text, head.first_record, head.dialect, options.detects_escape, context),
      chain(text.is_decoded() ? 0 : (listed.size + chunk_bytes - 1) / chunk_bytes, head.data_begin) {}

bool CsvFile::Fits(size_t count, size_t used_width) const {
  if (count == map.width) return true;
  if (count < map.width || used_width > map.width || !options.drops_empty_columns) return false;
  return options.mode == ParseMode::kStrict || (options.has_header && count == head.field_count);
}

}  // namespace firesteel::core::csv
