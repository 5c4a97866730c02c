#include "sources/csv/file_head.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "formats/utf8.h"
#include "sources/csv/escape_detector.h"
#include "sources/csv/record_cursor.h"

namespace firesteel::core::csv {
namespace {

constexpr size_t kSampleRecords = 24;
constexpr uint64_t kSampleBytes = uint64_t{64} << 10U;
constexpr std::array<std::string_view, 4> kSeparators = {",", ";", "\t", "|"};

using Names = std::span<const std::string>;

struct SampleRecord {
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<std::string> fields;
  size_t used_width = 0;  ///< Up to the last field that is not empty.
  size_t filled_count = 0;
  bool follows_blank = false;
};
using Sample = std::span<const SampleRecord>;

SampleRecord CopyRecord(const CsvRecordParser& parsed, uint64_t offset) {
  SampleRecord record{.begin = offset, .end = offset + parsed.consumed()};
  for (size_t index = 0; index < parsed.field_count(); ++index) {
    if (record.fields.emplace_back(parsed.field(index)).empty()) continue;
    record.used_width = index + 1;
    ++record.filled_count;
  }
  return record;
}

std::vector<SampleRecord> ReadSample(const TextFile& file, uint64_t begin, const CsvDialect& dialect, bool skips_blank,
                                     const QueryContext& context) {
  std::vector<SampleRecord> sample;
  RecordCursor cursor(file, dialect);
  bool follows_blank = false;
  for (uint64_t offset = begin; file.HasByteAt(offset); offset += cursor.record().consumed()) {
    context.ThrowIfCancelled();
    if (sample.size() == kSampleRecords || (sample.size() > 2 && offset - begin > kSampleBytes)) break;
    const bool is_record = cursor.ParseAt(offset) == CsvRecordParser::Outcome::kRecord;
    if (!is_record || (skips_blank && cursor.record().IsOnlySeparators())) {
      follows_blank = true;
      continue;
    }
    sample.emplace_back(CopyRecord(cursor.record(), offset)).follows_blank = std::exchange(follows_blank, false);
  }
  return sample;
}

std::string NameKey(std::string_view name, bool is_case_sensitive) {
  return is_case_sensitive ? std::string(Trim(name)) : AsciiLower(Trim(name));
}

/// The field that has each column's name. Nothing unless exactly one has.
std::optional<std::vector<size_t>> FindByName(Names header, Names columns, bool is_case_sensitive) {
  std::multimap<std::string, size_t> places;
  for (size_t field = 0; field < header.size(); ++field)
    places.emplace(NameKey(header[field], is_case_sensitive), field);
  std::vector<size_t> fields;
  for (const std::string& column : columns) {
    const std::string key = NameKey(column, is_case_sensitive);
    if (places.count(key) != 1) return std::nullopt;
    fields.push_back(places.extract(key).mapped());
  }
  return fields;
}

bool StartsLikeNumber(std::string_view field) {
  const size_t first = field.find_first_not_of(" +-.$");
  return first != std::string_view::npos && IsDigit(field[first]);
}

/// Whether the first record is all words, with numbers or dates below one of them.
bool HeadsTypedColumn(Sample records) {
  const SampleRecord& header = records.front();
  if (records.size() < 2 || std::ranges::any_of(header.fields, StartsLikeNumber)) return false;
  for (size_t field = 0; field < header.used_width; ++field) {
    const auto numbers = std::ranges::count_if(records.subspan(1), [&](const SampleRecord& record) {
      return field < record.fields.size() && StartsLikeNumber(record.fields[field]);
    });
    if (!header.fields[field].empty() && 2 * static_cast<size_t>(numbers) >= records.size()) return true;
  }
  return false;
}

/// One way to read the top of a file.
struct Reading {
  CsvDialect dialect;
  std::vector<SampleRecord> sample;
  size_t header = 0;
  size_t doubtful_header = 0;  ///< Not zero if what lies above this record may be a title, but nothing confirms it.

  Sample table() const { return Sample(sample).subspan(header); }
  size_t width() const { return sample.empty() ? 0 : sample[header].used_width; }
};

/// A title is one or more records that are much narrower than the table below them.
void FindHeader(Reading& reading, Names columns) {
  const Sample sample = reading.sample;
  if (sample.size() < 2) return;
  std::vector<size_t> widths;
  for (const SampleRecord& record : sample) widths.push_back(record.used_width);
  std::ranges::sort(widths);
  const size_t wide = widths[widths.size() * 3 / 4];
  const auto found =
      std::ranges::find_if(sample, [&](const SampleRecord& record) { return record.used_width >= wide; });
  const auto candidate = static_cast<size_t>(found - sample.begin());
  const auto names_columns = [&](const SampleRecord& record) {
    return !columns.empty() && FindByName(record.fields, columns, false);
  };
  if (candidate == 0 || names_columns(sample.front())) return;

  const Sample above = sample.first(candidate);
  const bool is_narrow =
      std::ranges::all_of(above, [&](const SampleRecord& row) { return 2 * row.used_width <= wide; });
  const bool is_sparse =
      std::ranges::all_of(above, [&](const SampleRecord& row) { return 2 * row.filled_count <= wide; });
  const bool is_all_words = std::ranges::none_of(found->fields, StartsLikeNumber);
  const bool is_set_apart =
      is_all_words && found->follows_blank && found + 1 != sample.end() && !found[1].follows_blank;
  const bool heads_typed_column = HeadsTypedColumn(sample.subspan(candidate));
  if (names_columns(*found) || is_set_apart || (is_narrow && heads_typed_column)) {
    reading.header = candidate;
  } else if ((is_narrow && is_all_words) || (is_sparse && heads_typed_column)) {
    reading.doubtful_header = candidate;
  }
}

/// Whether the first record has several fields, and nearly all the others have as many.
bool IsTable(Sample records) {
  if (records.empty() || records.front().fields.size() < 2) return false;
  const SampleRecord& header = records.front();
  const auto misfits = std::ranges::count_if(records, [&](const SampleRecord& record) {
    return record.fields.size() < header.used_width || record.used_width > header.fields.size();
  });
  return 4 * static_cast<size_t>(misfits) < records.size();
}

std::string SeparatorName(const Reading& reading) {
  return reading.dialect.separator == "\t" ? "a tab" : Format("'{}'", reading.dialect.separator);
}

class HeadReader {
 public:
  HeadReader(const TextFile& file, const ReadOptions& options, Names columns, const QueryContext& context)
      : file_(file), options_(options), columns_(columns), context_(context), dialect_(options.dialect) {
    start_.resize(file.Clamp(kStartBytes));
    file.Read(0, start_);
    // Spark's multiLine takes the file's first line break for its line separator, and turns each of those into LF.
    const std::string_view rest =
        std::string_view(start_).substr(std::min(start_.find_first_of("\r\n"), start_.size()));
    dialect_.drops_quoted_returns = dialect_.quoted_line_break == QuotedLineBreak::kText &&
                                    dialect_.line_separator.empty() && rest.starts_with("\r\n");
  }

  FileHead Read() {
    SkipByteOrderMark();
    SkipRows();
    const bool detects = options_.detects_separator && !TakeSeparatorLine() && columns_.size() != 1;
    const Reading reading = detects ? DetectSeparator() : ReadWith(dialect_.separator);
    if (reading.sample.empty()) return {.dialect = reading.dialect, .data_begin = file_.Clamp(UINT64_MAX)};
    if (reading.doubtful_header != 0 && options_.mode == ParseMode::kStrict) FailDoubtfulTitle(reading);
    return Describe(reading);
  }

 private:
  static constexpr size_t kStartBytes = 4096;

  void SkipByteOrderMark() {
    if (start_.starts_with(kByteOrderMark)) begin_ = kByteOrderMark.size();
    if ((start_.starts_with("\xFF\xFE") || start_.starts_with("\xFE\xFF")) && !options_.repairs_utf8) {
      Fail(kFailedReadFile, "{} starts with the byte-order mark of UTF-16. Set the option encoding to UTF-16.",
           file_.path());
    }
  }

  void SkipRows() {
    CsvDialect lines = dialect_;
    lines.quote.reset();
    RecordCursor cursor(file_, lines);
    for (uint64_t row = 0; row < options_.skip_rows.value_or(0) && file_.HasByteAt(begin_); ++row) {
      context_.ThrowIfCancelled();
      cursor.ParseAt(begin_);
      begin_ += cursor.record().consumed();
    }
  }

  /// Excel reads and writes a first line such as "sep=;".
  bool TakeSeparatorLine() {
    constexpr std::string_view kPrefix = "sep=";
    const std::string_view rest = std::string_view(start_).substr(std::min<size_t>(begin_, start_.size()));
    if (!rest.starts_with(kPrefix) || rest.find_first_of("\r\n") != kPrefix.size() + 1) return false;
    dialect_.separator = rest.substr(kPrefix.size(), 1);
    begin_ += kPrefix.size() + 1;
    return true;
  }

  Reading ReadWith(std::string_view separator) const {
    Reading reading{.dialect = dialect_};
    reading.dialect.separator = separator;
    const bool skips_blank = options_.skips_blank_rows.value_or(options_.has_header);
    reading.sample = ReadSample(file_, begin_, reading.dialect, skips_blank, context_);
    if (options_.has_header && !options_.skip_rows) FindHeader(reading, columns_);
    return reading;
  }

  Reading DetectSeparator() const {
    std::vector<Reading> readings;
    for (const std::string_view separator : kSeparators) {
      if (readings.empty() || start_.contains(separator)) readings.push_back(ReadWith(separator));
    }
    std::vector<const Reading*> fits;
    for (const Reading& reading : readings) {
      if (IsTable(reading.table())) fits.push_back(&reading);
    }
    const auto differs_from_schema = [&](const Reading* reading) { return reading->width() != columns_.size(); };
    if (!std::ranges::all_of(fits, differs_from_schema)) std::erase_if(fits, differs_from_schema);
    if (fits.size() > 1 && fits.front()->table().size() > 1) {
      Fail(kFailedReadFile, "{}: its fields could be separated by {} or by {}. Set the option sep to the right one.",
           file_.path(), SeparatorName(*fits[0]), SeparatorName(*fits[1]));
    }
    if (!fits.empty()) return *fits.front();

    // A ragged file goes by its header. A single column often holds lists such as a|b, so that suggests no title.
    for (const Reading& reading : readings) {
      const bool may_have_title = reading.doubtful_header != 0 && reading.dialect.separator != "|" &&
                                  options_.mode == ParseMode::kStrict &&
                                  IsTable(Sample(reading.sample).subspan(reading.doubtful_header));
      if (reading.width() > 1 || may_have_title) return reading;
    }
    return readings.front();
  }

  [[noreturn]] void FailDoubtfulTitle(const Reading& reading) const {
    const uint64_t line = file_.LineAt(reading.sample[reading.doubtful_header].begin);
    Fail(kFailedReadFile,
         "{}: line {} has more fields than the lines above it, which may be a title. Set the option skipRows to {} if "
         "line {} is the header, or to 0 if the first line is.",
         file_.path(), line, line - 1, line);
  }

  FileHead Describe(const Reading& reading) const {
    const Sample table = reading.table();
    const SampleRecord first = Reread(table.front(), reading.dialect);
    FileHead head{.dialect = reading.dialect,
                  .first_record = first.begin,
                  .data_begin = options_.has_header ? first.end : first.begin,
                  .field_count = first.fields.size(),
                  .names = first.fields};
    if (options_.has_header && options_.drops_empty_columns) {
      const size_t used = std::ranges::max(table, {}, &SampleRecord::used_width).used_width;
      head.names.resize(std::min(head.names.size(), std::max<size_t>(used, 1)));
    }
    const Sample rows = table.size() > 1 ? table.subspan(1) : table;
    head.bytes_per_record =
        static_cast<double>(rows.back().end - rows.front().begin) / static_cast<double>(rows.size());
    return head;
  }

  /// The sample is read without regard to the file's escapes, but the names must be exact.
  SampleRecord Reread(const SampleRecord& record, const CsvDialect& dialect) const {
    std::string text(record.end - record.begin, '\0');
    file_.Read(record.begin, text);
    if (options_.has_header && !options_.repairs_utf8 && !IsValidUtf8(text)) file_.FailNotUtf8(record.begin);
    EscapeDetector escapes(file_, record.begin, dialect, options_.detects_escape, context_);
    const CsvDialect& exact = escapes.DialectOf(text);
    if (&exact == &escapes.usual()) return record;
    RecordCursor cursor(file_, exact);
    cursor.ParseAt(record.begin);
    return CopyRecord(cursor.record(), record.begin);
  }

  const TextFile& file_;
  const ReadOptions& options_;
  Names columns_;
  const QueryContext& context_;
  CsvDialect dialect_;
  std::string start_;
  uint64_t begin_ = 0;
};

}  // namespace

FileHead ReadFileHead(const TextFile& file, const ReadOptions& options, Names columns, const QueryContext& context) {
  return HeadReader(file, options, columns, context).Read();
}

std::vector<std::string> ColumnNames(const FileHead& head, const ReadOptions& options) {
  const auto key = [&](const std::string& name) { return options.is_case_sensitive ? name : AsciiLower(name); };
  std::map<std::string, size_t> uses;
  for (const std::string& name : head.names) ++uses[key(name)];
  std::vector<std::string> names;
  for (const std::string& name : head.names) {
    if (!options.has_header || name.empty() || name == options.null_value) {
      names.push_back(Format("_c{}", names.size()));
    } else {
      names.push_back(RepairUtf8(uses[key(name)] > 1 ? Format("{}{}", name, names.size()) : name));
    }
  }
  return names;
}

FieldMap MapFields(const TextFile& file, const FileHead& head, const ReadOptions& options, Names columns) {
  FieldMap in_order{.fields = std::vector<size_t>(columns.size()), .width = columns.size()};
  std::ranges::iota(in_order.fields, 0);
  if (!options.has_header || options.header_use == HeaderUse::kIgnore || head.names.empty()) return in_order;

  const std::vector<std::string> names = ColumnNames(head, options);
  const std::optional<std::vector<size_t>> fields = FindByName(names, columns, options.is_case_sensitive);
  const bool has_same_width = names.size() == columns.size();
  if (options.header_use == HeaderUse::kCheck && (fields != in_order.fields || !has_same_width)) {
    Fail(kFailedReadFile, "{}: the header ({}) does not match the schema ({}), and enforceSchema is false.",
         file.path(), JoinText(names, ", "), JoinText(columns, ", "));
  }
  if (!fields) return in_order;
  // Under one of Spark's modes, fields beyond the schema make a record malformed.
  const bool keeps_extra_fields = options.mode != ParseMode::kStrict && fields == in_order.fields;
  return {.fields = *fields, .width = keeps_extra_fields ? columns.size() : names.size()};
}

}  // namespace firesteel::core::csv
