#include "functions/records/csv_encoder.h"

#include <algorithm>
#include <cctype>

#include "formats/csv/options.h"
#include "formats/string_cells.h"
#include "formats/time_formatter.h"
#include "functions/cast.h"

namespace firesteel::core::csv {
namespace {

/// Writes text as a field, with quotes if it needs them.
class FieldQuoter {
 public:
  FieldQuoter(const OptionMap& options, std::string_view line_separator)
      : dialect_(ParseDialect(options)),
        quotes_all_(options.FindBoolean("quoteAll").value_or(false)),
        empty_value_(options.Find("emptyValue")),
        null_value_(options.Find("nullValue").value_or("")) {
    dialect_.trim_leading = options.FindBoolean("ignoreLeadingWhiteSpace").value_or(false);
    dialect_.trim_trailing = options.FindBoolean("ignoreTrailingWhiteSpace").value_or(false);
    const bool quotes_quotes = dialect_.quote && options.FindBoolean("escapeQuotes").value_or(true);
    calling_for_quotes_ = {'\n', '\r', dialect_.separator.front(), line_separator.front(),
                           quotes_quotes ? *dialect_.quote : '\n'};
    first_rules_ = RulesFor(/*starts_record=*/true);
    later_rules_ = RulesFor(/*starts_record=*/false);
  }

  const std::string& separator() const { return dialect_.separator; }

  /// Whether numbers can go out as they are.
  bool LeavesNumbersAlone() const {
    return !quotes_all_ && std::ranges::none_of(calling_for_quotes_, [](unsigned char byte) {
      return std::isalnum(byte) != 0 || std::string_view("+-.:").contains(static_cast<char>(byte));
    });
  }

  /// A record that is one NULL would be a blank line, which readers skip, so it gets quotes.
  void WriteNull(bool is_whole_record, TextOutput& out) const {
    if (!null_value_.empty()) return WriteQuotedIfNeeded(null_value_, false, out);
    if ((quotes_all_ || is_whole_record) && dialect_.quote) WriteQuoted("", out);
  }

  void Write(std::string_view text, bool starts_record, TextOutput& out) const {
    text = dialect_.Trimmed(text);
    if (!text.empty()) return WriteQuotedIfNeeded(text, starts_record, out);
    if (empty_value_ && *empty_value_ != "\"\"") return WriteQuotedIfNeeded(*empty_value_, starts_record, out);
    if (dialect_.quote) WriteQuoted(text, out);
  }

  /// The same for a whole column, with a quicker way for most strings.
  CellWriter Cells(const Vector& strings, bool starts_record, const CellFrame& frame) const {
    return StringCells(
        strings, frame, starts_record ? first_rules_ : later_rules_,
        [this, starts_record](std::string_view text, TextOutput& out) { Write(text, starts_record, out); });
  }

 private:
  QuotingRules RulesFor(bool starts_record) const {
    const char quote = dialect_.quote.value_or('"');
    QuotingRules rules{.quote = quote,
                       .escape = dialect_.escape.value_or(quote),
                       .always_quotes = quotes_all_,
                       .calling_for_quotes = calling_for_quotes_,
                       .minds_last_blank = dialect_.trim_trailing};
    for (size_t code = 0; code < rules.is_odd_start.size(); ++code) {
      const auto byte = static_cast<char>(code);
      rules.is_odd_start[code] = !dialect_.quote || byte == quote ||
                                 (starts_record && byte == dialect_.comment.value_or('#')) ||
                                 ((starts_record || dialect_.trim_leading) && code <= ' ');
    }
    return rules;
  }

  void WriteQuotedIfNeeded(std::string_view text, bool starts_record, TextOutput& out) const {
    bool is_special = quotes_all_ || std::ranges::find_first_of(text, calling_for_quotes_) != text.end();
    // A reader would take these for a quoted field, a comment and a blank line.
    is_special |=
        !text.empty() && (text.front() == dialect_.quote ||
                          (starts_record && (text.front() == dialect_.comment.value_or('#') || Trim(text).empty())));
    if (is_special && dialect_.quote) return WriteQuoted(text, out);
    out.Append(text);
  }

  void WriteQuoted(std::string_view text, TextOutput& out) const {
    const char quote = *dialect_.quote;
    const char escape = dialect_.escape.value_or(quote);
    char* next = out.Reserve((2 * text.size()) + 2);
    *next++ = quote;
    for (const char byte : text) {
      if (byte == quote || byte == escape) *next++ = escape;
      *next++ = byte;
    }
    *next++ = quote;
    out.Commit(next);
  }

  CsvDialect dialect_;
  bool quotes_all_;
  std::optional<std::string> empty_value_;
  std::string null_value_;
  decltype(QuotingRules::calling_for_quotes) calling_for_quotes_{};
  QuotingRules first_rules_;
  QuotingRules later_rules_;
};

class ColumnwiseEncoder final : public RecordEncoder {
 public:
  ColumnwiseEncoder(const Schema& schema, const OptionMap& options, const std::string& line_separator,
                    const Settings& settings)
      : schema_(schema),
        settings_(settings),
        quoter_(options, line_separator),
        leaves_numbers_alone_(quoter_.LeavesNumbersAlone()),
        first_frame_(FrameWith("")),
        later_frame_(FrameWith(quoter_.separator())),
        row_frame_{.closing = PaddedText(schema.empty() ? "" : line_separator)},
        times_(options, settings) {}

  void EncodeHeader(TextOutput& out) const override {
    for (const Field& field : schema_) {
      quoter_.Write(field.name, &field == &schema_.front(), out);
      out.Append(&field == &schema_.back() ? row_frame_.closing.view() : quoter_.separator());
    }
  }

  void Encode(const Batch& batch, TextOutput& out, std::span<size_t> ends) const override {
    std::vector<CellWriter> columns;
    columns.reserve(schema_.size());
    for (size_t index = 0; index < schema_.size(); ++index) columns.push_back(Cells(batch.column(index), index == 0));
    JoinCells(columns, batch.size(), row_frame_, out, ends);
  }

 private:
  CellFrame FrameWith(std::string_view prefix) const {
    TextOutput null_cell;
    null_cell.Append(prefix);
    quoter_.WriteNull(schema_.size() == 1, null_cell);
    return {.prefix = PaddedText(prefix), .null_cell = PaddedText(null_cell.view())};
  }

  CellWriter Cells(const Vector& vector, bool is_first) const {
    const CellFrame& frame = is_first ? first_frame_ : later_frame_;
    std::optional<CellWriter> numbers = leaves_numbers_alone_ ? NumberCells(vector, frame) : std::nullopt;
    return numbers ? std::move(*numbers) : quoter_.Cells(ToText(vector), is_first, frame);
  }

  Vector ToText(const Vector& vector) const {
    if (vector.type().Is(TypeId::kString)) return vector;
    if (vector.type().IsDatetime()) return times_.Format(vector);
    static const CellFrame kBare;
    const std::optional<CellWriter> numbers = NumberCells(vector, kBare);
    if (!numbers) return BindShow(vector.type(), settings_)(vector);
    TextOutput text;
    BudgetVector<size_t> ends(vector.size());
    JoinCells({&*numbers, 1}, vector.size(), {}, text, ends);
    return SliceText(text, ends).WithMoreNulls(vector.Flatten().null_buffer());
  }

  Schema schema_;
  Settings settings_;
  FieldQuoter quoter_;
  bool leaves_numbers_alone_;
  CellFrame first_frame_;
  CellFrame later_frame_;
  RowFrame row_frame_;
  TimeFormatter times_;
};

}  // namespace

std::unique_ptr<RecordEncoder> NewRecordEncoder(const Schema& schema, const OptionMap& options,
                                                const std::string& line_separator, const Settings& settings) {
  return std::make_unique<ColumnwiseEncoder>(schema, options, line_separator, settings);
}

}  // namespace firesteel::core::csv
