#include "functions/records/csv_encoder.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

#include "formats/csv/options.h"
#include "formats/decimals.h"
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
    for (const char byte : {'\n', '\r', dialect_.separator.front(), line_separator.front()}) Mark(byte);
    if (dialect_.quote && options.FindBoolean("escapeQuotes").value_or(true)) Mark(*dialect_.quote);
  }

  const std::string& separator() const { return dialect_.separator; }

  /// Whether numbers, dates and booleans can go out as they are.
  bool LeavesNumbersAlone() const {
    for (int byte = 0; byte < 256; ++byte) {
      if (is_special_[byte] && (std::isalnum(byte) != 0 || std::string_view("+-.:").contains(static_cast<char>(byte))))
        return false;
    }
    return !quotes_all_;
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

 private:
  void Mark(char byte) { is_special_[static_cast<unsigned char>(byte)] = true; }

  void WriteQuotedIfNeeded(std::string_view text, bool starts_record, TextOutput& out) const {
    char* const copy = out.Reserve(text.size());
    bool is_special = quotes_all_;
    for (size_t place = 0; place < text.size(); ++place) {
      copy[place] = text[place];
      is_special |= is_special_[static_cast<unsigned char>(text[place])];
    }
    // A reader would take these for a quoted field, a comment and a blank line.
    is_special |=
        !text.empty() && (text.front() == dialect_.quote ||
                          (starts_record && (text.front() == dialect_.comment.value_or('#') || Trim(text).empty())));
    if (is_special && dialect_.quote) return WriteQuoted(text, out);
    out.Commit(copy + text.size());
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
  std::array<bool, 256> is_special_{};
};

/// The fields of one column of a batch, end to end. Formatting by column keeps each loop to one type.
struct ColumnText {
  TextOutput text;
  BudgetVector<size_t> ends;
};

class ColumnwiseEncoder final : public RecordEncoder {
 public:
  ColumnwiseEncoder(const Schema& schema, const OptionMap& options, const std::string& line_separator,
                    const Settings& settings)
      : schema_(schema),
        settings_(settings),
        quoter_(options, line_separator),
        leaves_numbers_alone_(quoter_.LeavesNumbersAlone()),
        line_separator_(line_separator),
        times_(options, settings) {}

  void EncodeHeader(TextOutput& out) const override {
    for (const Field& field : schema_) {
      quoter_.Write(field.name, &field == &schema_.front(), out);
      out.Append(&field == &schema_.back() ? line_separator_ : quoter_.separator());
    }
  }

  void Encode(const Batch& batch, TextOutput& out, std::span<size_t> ends) const override {
    std::vector<ColumnText> columns(schema_.size());
    size_t bytes = batch.size() * ((schema_.size() * quoter_.separator().size()) + line_separator_.size());
    for (size_t index = 0; index < columns.size(); ++index) {
      FormatColumn(batch.column(index), index == 0, columns[index]);
      bytes += columns[index].text.view().size();
    }
    char* next = out.Reserve(bytes);
    for (size_t row = 0; row < batch.size(); ++row) {
      for (const ColumnText& column : columns) {
        next = CopyPadded(column.text.view().data() + column.ends[row], column.ends[row + 1] - column.ends[row], next);
        next = CopyShort(&column == &columns.back() ? line_separator_ : quoter_.separator(), next);
      }
      if (!ends.empty()) ends[row] = static_cast<size_t>(next - out.view().data());
    }
    out.Commit(next);
  }

 private:
  static char* CopyPadded(const char* from, size_t size, char* to) {
    constexpr size_t kStep = 32;
    std::memcpy(to, from, kStep);
    for (size_t done = kStep; done < size; done += kStep) std::memcpy(to + done, from + done, kStep);
    return to + size;
  }

  static char* CopyShort(const std::string& text, char* to) {
    *to = text.front();
    return text.size() == 1 ? to + 1 : std::ranges::copy(text, to).out;
  }

  /// `write(slot, out)` appends the field for a value that is not NULL.
  template <typename T, typename Write>
  void FormatEach(const Vector& vector, ColumnText& column, const Write& write) const {
    const VectorReader<T> values(vector);
    column.ends.resize(vector.size() + 1);
    column.ends[0] = 0;
    for (size_t row = 0; row < vector.size(); ++row) {
      if (values.IsNull(row)) {
        quoter_.WriteNull(schema_.size() == 1, column.text);
      } else {
        write(values[row], column.text);
      }
      column.ends[row + 1] = column.text.view().size();
    }
  }

  /// `write` is one of the Write functions of formats/.
  template <typename T, typename Write>
  void FormatNumbers(const Vector& vector, bool is_first, ColumnText& column, const Write& write) const {
    FormatEach<T>(vector, column, [&](T value, TextOutput& out) {
      if (leaves_numbers_alone_) return out.Commit(write(value, out.Reserve(kMaxWrittenSize)));
      quoter_.Write(Written(write, value), is_first, out);
    });
  }

  void FormatColumn(const Vector& vector, bool is_first, ColumnText& column) const {
    const DataType& type = vector.type();
    if (type.IsIntegral()) {
      VisitIntegerType(type.physical(), [&]<typename T> { FormatNumbers<T>(vector, is_first, column, WriteInteger); });
    } else if (type.Is(TypeId::kDouble)) {
      FormatNumbers<double>(vector, is_first, column, WriteDouble);
    } else if (type.Is(TypeId::kDecimal)) {
      const auto write = [&](Int128 value, char* out) { return WriteJavaDecimal(value, type.scale(), out); };
      if (type.physical() == PhysicalType::kInt64) return FormatNumbers<int64_t>(vector, is_first, column, write);
      FormatNumbers<Int128>(vector, is_first, column, write);
    } else {
      FormatEach<StringRef>(ToText(vector), column,
                            [&](const StringRef& text, TextOutput& out) { quoter_.Write(text.view(), is_first, out); });
    }
  }

  Vector ToText(const Vector& vector) const {
    if (vector.type().Is(TypeId::kString)) return vector;
    return vector.type().IsDatetime() ? times_.Format(vector) : BindShow(vector.type(), settings_)(vector);
  }

  Schema schema_;
  Settings settings_;
  FieldQuoter quoter_;
  bool leaves_numbers_alone_;
  std::string line_separator_;
  TimeFormatter times_;
};

}  // namespace

std::unique_ptr<RecordEncoder> NewRecordEncoder(const Schema& schema, const OptionMap& options,
                                                const std::string& line_separator, const Settings& settings) {
  return std::make_unique<ColumnwiseEncoder>(schema, options, line_separator, settings);
}

}  // namespace firesteel::core::csv
