#include "sources/csv/options.h"

#include <algorithm>
#include <array>

#include "sources/text_file.h"

namespace firesteel::core::csv {
namespace {

const Setting<std::string> kCorruptColumn{"spark.sql.columnNameOfCorruptRecord", "_corrupt_record"};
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

Mode FindMode(const OptionMap& options, bool has_corrupt_column) {
  const std::optional<std::string> mode = options.Find("mode");
  if (!mode) return has_corrupt_column ? Mode::kPermissive : Mode::kStrict;
  if (EqualsIgnoreCase(*mode, "DROPMALFORMED")) return Mode::kDropMalformed;
  if (EqualsIgnoreCase(*mode, "FAILFAST")) return Mode::kFailFast;
  if (EqualsIgnoreCase(*mode, "PERMISSIVE")) return Mode::kPermissive;
  FailInvalidOption("mode", *mode, "PERMISSIVE, DROPMALFORMED or FAILFAST");
}

TimeFormat FindTimeFormat(const OptionMap& options, std::string_view key) {
  const std::optional<std::string> text = options.Find(key);
  if (!text) return {};
  return {.pattern = DatetimePattern(*text, DatetimePattern::Use::kParse),
          .text = *text,
          .falls_back_to_cast = options.FindBoolean("enableDateTimeParsingFallback").value_or(false)};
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

void ParseValueOptions(const OptionMap& options, const Settings& settings, ReadOptions& read) {
  read.infers_types = options.FindBoolean("inferSchema").value_or(false);
  read.prefers_date = options.FindBoolean("preferDate").value_or(true);
  read.null_value = options.Find("nullValue").value_or("");
  read.empty_value = options.Find("emptyValue").value_or("");
  read.nan_value = options.Find("nanValue").value_or("NaN");
  read.positive_infinity = options.Find("positiveInf").value_or("Inf");
  read.negative_infinity = options.Find("negativeInf").value_or("-Inf");
  read.date_format = FindTimeFormat(options, "dateFormat");
  read.timestamp_format = FindTimeFormat(options, "timestampFormat");
  read.timestamp_ntz_format = FindTimeFormat(options, "timestampNTZFormat");
  read.zone = FindTimeZone(options, settings);
  if (const std::optional<std::string> ratio = options.Find("samplingRatio")) {
    if (!(ParseDouble(*ratio).value_or(0) > 0)) FailInvalidOption("samplingRatio", *ratio, "a number above 0");
  }
}

}  // namespace

std::vector<Option> WithReadDefaults(const std::vector<Option>& options, const Settings& settings) {
  // `delimiter` and `charset` give way to their other names, so a user's value wins under either.
  static const auto kSparkDefaults = std::to_array<Option>({{"delimiter", ","},
                                                            {"escape", "\\"},
                                                            {"multiLine", "false"},
                                                            {"mode", "PERMISSIVE"},
                                                            {"enforceSchema", "true"},
                                                            {"charset", "UTF-8"},
                                                            {"skipRows", "0"},
                                                            {"skipBlankRows", "false"},
                                                            {"dropEmptyColumns", "false"}});
  return WithFileDefaults(options, kSparkDefaults, settings);
}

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
  options.Refuse("locale", "en-US");
  return dialect;
}

ReadOptions ParseReadOptions(const OptionMap& options, const Schema& schema, const Settings& settings) {
  options.Refuse("unescapedQuoteHandling", "STOP_AT_DELIMITER");
  options.Refuse("singleVariantColumn");
  ReadOptions read;
  ParseLayoutOptions(options, read);
  ParseValueOptions(options, settings, read);
  read.is_case_sensitive = settings.Get(kCaseSensitive);
  read.corrupt_column = options.Find("columnNameOfCorruptRecord").value_or(settings.Get(kCorruptColumn));
  read.mode = FindMode(options, std::ranges::contains(schema, read.corrupt_column, &Field::name));
  read.prunes_columns =
      options.FindBoolean("columnPruning")
          .value_or(settings.Get(kColumnPruning) && !options.FindBoolean("multiLine").value_or(false));

  const std::optional<std::string> encoding = options.Find("encoding", "charset");
  read.encoding = encoding.value_or("UTF-8");
  read.repairs_utf8 = encoding || read.mode == Mode::kPermissive;
  CheckEncoding(read.encoding);
  return read;
}

}  // namespace firesteel::core::csv
