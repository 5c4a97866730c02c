#include "formats/csv/options.h"

#include <utility>

namespace firesteel::core::csv {
namespace {

const Setting<bool> kColumnPruning{"spark.sql.csv.parser.columnPruning.enabled", "true"};

/// The separator may be written with escapes, as in "\t".
std::string UnescapeSeparator(std::string_view text) {
  constexpr std::string_view kLetters = "trbf\"'\\";
  constexpr std::string_view kMeanings = "\t\r\b\f\"'\\";
  if (text == "\\u0000") return {'\0'};
  std::string separator;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      separator += text[i];
      continue;
    }
    const size_t letter = ++i < text.size() ? kLetters.find(text[i]) : std::string_view::npos;
    if (letter == std::string_view::npos) FailInvalidOption("sep", text, R"(text whose escapes are like \t or \\)");
    separator += kMeanings[letter];
  }
  if (separator.empty() || separator.contains('\n')) FailInvalidOption("sep", text, "some text within a line");
  return separator;
}

/// An empty value or NUL turns the character off.
std::optional<char> FindCharacter(const OptionMap& options, std::string_view key, std::optional<char> fallback) {
  const std::optional<std::string> value = options.Find(key);
  if (!value) return fallback;
  if (value->size() > 1) FailInvalidOption(key, *value, "one ASCII character");
  if (value->empty() || value->front() == '\0') return std::nullopt;
  return value->front();
}

void ParseLayoutOptions(const OptionMap& options, ReadOptions& read) {
  read.dialect = ParseDialect(options);
  read.dialect.trim_leading = options.FindBoolean("ignoreLeadingWhiteSpace").value_or(false);
  read.dialect.trim_trailing = options.FindBoolean("ignoreTrailingWhiteSpace").value_or(false);
  if (const std::optional<bool> multi_line = options.FindBoolean("multiLine")) {
    read.dialect.quoted_line_break = *multi_line ? QuotedLineBreak::kText : QuotedLineBreak::kEndsRecord;
  }
  read.has_header = options.FindBoolean("header").value_or(false);
  read.detects_separator = read.has_header && !options.Find("sep", "delimiter");
  read.detects_escape = read.dialect.quote && !options.Find("escape");
  if (const std::optional<bool> enforces = options.FindBoolean("enforceSchema")) {
    read.header_use = *enforces ? HeaderUse::kIgnore : HeaderUse::kCheck;
  }
  read.skip_rows = options.FindCount("skipRows");
  read.skips_blank_rows = options.FindBoolean("skipBlankRows");
  read.drops_empty_columns = options.FindBoolean("dropEmptyColumns").value_or(true);
}

void ParseFieldOptions(const OptionMap& options, ReadOptions& read) {
  read.infers_types = options.FindBoolean("inferSchema").value_or(false);
  read.prefers_date = options.FindBoolean("preferDate").value_or(true);
  read.null_value = options.Find("nullValue").value_or("");
  read.empty_value = options.Find("emptyValue").value_or("");
  if (const std::optional<std::string> ratio = options.Find("samplingRatio")) {
    if (!(ParseDouble(*ratio).value_or(0) > 0)) FailInvalidOption("samplingRatio", *ratio, "a number above 0");
  }
}

}  // namespace

CsvDialect ParseDialect(const OptionMap& options) {
  CsvDialect dialect;
  dialect.separator = UnescapeSeparator(options.Find("sep", "delimiter").value_or(","));
  dialect.quote = FindCharacter(options, "quote", '"');
  dialect.escape = FindCharacter(options, "escape", dialect.quote);
  dialect.comment = FindCharacter(options, "comment", std::nullopt);
  if (const std::optional<std::string> line_separator = options.Find("lineSep")) {
    if (line_separator->empty()) FailInvalidOption("lineSep", "", "one or two characters");
    dialect.line_separator = *line_separator;
  }
  if (dialect.quote && dialect.separator.contains(*dialect.quote)) {
    FailInvalidOption("sep", dialect.separator, "different from the quote");
  }
  options.Refuse("charToEscapeQuoteEscaping", options.Find("escape"));
  return dialect;
}

ReadOptions ParseReadOptions(const OptionMap& options, const Schema& schema, const Settings& settings) {
  options.Refuse("unescapedQuoteHandling", "STOP_AT_DELIMITER");
  options.Refuse("singleVariantColumn");
  std::string corrupt_column = CorruptColumnName(options, settings);
  const bool has_corrupt_column = FindCorruptColumn(schema, corrupt_column).has_value();
  const ParseMode mode =
      FindParseMode(options).value_or(has_corrupt_column ? ParseMode::kPermissive : ParseMode::kStrict);
  ReadOptions read{ParseValueOptions(options, mode, settings)};
  ParseLayoutOptions(options, read);
  ParseFieldOptions(options, read);
  read.is_case_sensitive = settings.Get(kCaseSensitive);
  read.corrupt_column = std::move(corrupt_column);
  read.prunes_columns =
      options.FindBoolean("columnPruning")
          .value_or(settings.Get(kColumnPruning) && !options.FindBoolean("multiLine").value_or(false));

  const std::optional<std::string> encoding = options.Find("encoding", "charset");
  read.encoding = encoding.value_or("UTF-8");
  read.repairs_utf8 = encoding || read.mode == ParseMode::kPermissive;
  return read;
}

}  // namespace firesteel::core::csv
