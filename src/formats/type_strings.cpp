#include "formats/type_strings.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "column/collation.h"
#include "formats/datetime_settings.h"
#include "formats/intervals.h"
#include "formats/written_types.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedType{"UNSUPPORTED_DATATYPE", "0A000", ErrorKind::kParse};
constexpr ErrorClass kMissingSize{"DATATYPE_MISSING_SIZE", "42K01", ErrorKind::kParse};
constexpr ErrorClass kIncompleteArray{"INCOMPLETE_TYPE_DEFINITION.ARRAY", "42K01", ErrorKind::kParse};
constexpr ErrorClass kIncompleteMap{"INCOMPLETE_TYPE_DEFINITION.MAP", "42K01", ErrorKind::kParse};
constexpr ErrorClass kIncompleteStruct{"INCOMPLETE_TYPE_DEFINITION.STRUCT", "42K01", ErrorKind::kParse};

constexpr auto kPlainTypes = std::to_array<std::pair<std::string_view, TypeId>>({
    {"BOOLEAN", TypeId::kBoolean},
    {"TINYINT", TypeId::kByte},
    {"BYTE", TypeId::kByte},
    {"SMALLINT", TypeId::kShort},
    {"SHORT", TypeId::kShort},
    {"INT", TypeId::kInt},
    {"INTEGER", TypeId::kInt},
    {"BIGINT", TypeId::kLong},
    {"LONG", TypeId::kLong},
    {"FLOAT", TypeId::kFloat},
    {"REAL", TypeId::kFloat},
    {"DOUBLE", TypeId::kDouble},
    {"BINARY", TypeId::kBinary},
    {"DATE", TypeId::kDate},
    {"TIMESTAMP_LTZ", TypeId::kTimestamp},
    {"TIMESTAMP_NTZ", TypeId::kTimestampNtz},
    {"VARIANT", TypeId::kVariant},
    {"VOID", TypeId::kNull},
});

bool IsWordByte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return IsDigit(byte) || byte == '_' || code >= 0x80U || ((code | 0x20U) >= 'a' && (code | 0x20U) <= 'z');
}

char Unescape(char letter) {
  constexpr std::string_view kLetters = "bnrt";
  constexpr std::string_view kMeanings = "\b\n\r\t";
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? letter : kMeanings[index];
}

std::string CommentMetadata(std::string_view comment) {
  std::string json = R"({"comment":")";
  for (const char character : comment) {
    if (character == '"' || character == '\\') json += '\\';
    const auto code = static_cast<unsigned char>(character);
    json += code < ' ' ? Format("\\u{:04x}", code) : std::string(1, character);
  }
  return json + "\"}";
}

class TypeParser {
 public:
  TypeParser(std::shared_ptr<const std::string> sql, size_t offset, const Settings& settings)
      : sql_(std::move(sql)), text_(*sql_), end_(offset), timestamp_(DefaultTimestampType(settings)) {}

  size_t offset() const { return end_; }
  const std::vector<WrittenString>& strings() const { return strings_; }

  DataType Type() {
    const size_t begin = NextToken();
    const std::string name = AsciiUpper(Word("a type"));
    if (++depth_ > DataType::kMaxNesting) {
      FailAt(Since(begin), kNestedTooDeeply, "Types may be nested up to {} deep.", DataType::kMaxNesting);
    }
    try {
      DataType type = NamedType(name, begin);
      --depth_;
      return type;
    } catch (QueryError& error) {
      error.Locate(Since(begin));
      throw;
    }
  }

  Schema Columns() {
    Schema columns{Column()};
    while (Take(',')) columns.push_back(Column());
    return columns;
  }

  bool AtStructType() const {
    TypeParser ahead = *this;
    return ahead.TakeKeyword("STRUCT") && ahead.Take('<');
  }

  void ExpectEnd() const {
    if (NextToken() != text_.size()) FailExpecting("the end of the text");
  }

 private:
  DataType NamedType(std::string_view name, size_t begin) {
    if (name == "ARRAY") return Array();
    if (name == "MAP") return Map();
    if (name == "STRUCT") return Struct();
    if (name == "INTERVAL") return Interval();
    if (name == "TIMESTAMP") return Timestamp();
    if (name == "TIME") return Time();
    if (name == "STRING") return String();
    if (name == "GEOMETRY" || name == "GEOGRAPHY") {
      Fail(kUnsupportedType, "GEOMETRY and GEOGRAPHY are not supported. Keep shapes as BINARY, in the WKB format.");
    }
    const std::vector<int> sizes = Sizes();
    if ((name == "DECIMAL" || name == "DEC" || name == "NUMERIC") && sizes.size() <= 2) {
      return sizes.empty() ? TypeId::kDecimal : DataType::Decimal(sizes[0], sizes.size() == 2 ? sizes[1] : 0);
    }
    if (name == "CHAR" || name == "CHARACTER" || name == "VARCHAR") {
      if (sizes.empty()) Fail(kMissingSize, "{0} needs a length, as in {0}(10).", name);
      if (sizes.size() == 1) {
        strings_.push_back({name == "VARCHAR" ? WrittenString::Form::kVarchar : WrittenString::Form::kChar, sizes[0]});
        return TypeId::kString;
      }
    }
    for (const auto& [plain_name, id] : kPlainTypes) {
      if (name == plain_name && sizes.empty()) return id;
    }
    Fail(kUnsupportedType, "The type \"{}\" is not supported.", AsciiUpper(text_.substr(begin, end_ - begin)));
  }

  DataType Array() {
    if (!Take('<')) Fail(kIncompleteArray, "ARRAY needs the type of its elements, as in ARRAY<INT>.");
    DataType element = Type();
    Expect('>');
    return DataType::Array(std::move(element));
  }

  DataType Map() {
    if (!Take('<')) Fail(kIncompleteMap, "MAP needs the types of its keys and values, as in MAP<STRING, INT>.");
    DataType key = Type();
    Expect(',');
    DataType value = Type();
    Expect('>');
    return DataType::Map(std::move(key), std::move(value));
  }

  DataType Struct() {
    if (!Take('<')) Fail(kIncompleteStruct, "STRUCT needs its fields, as in STRUCT<name: STRING, age: INT>.");
    if (Take('>')) return DataType::Struct({});
    Schema fields = Columns();
    Expect('>');
    return DataType::Struct(std::move(fields));
  }

  DataType Interval() {
    const std::optional<IntervalField> start = TakeIntervalField();
    if (!start) return TypeId::kCalendarInterval;
    if (!TakeKeyword("TO")) return DataType::Interval(*start, *start);
    const std::optional<IntervalField> end = TakeIntervalField();
    if (!end) FailExpecting("MONTH, HOUR, MINUTE or SECOND");
    if (*end <= *start || (*start <= IntervalField::kMonth && *end > IntervalField::kMonth)) {
      Fail(kParseSyntaxError, "There is no interval from {} to {}.", IntervalFieldName(*start),
           IntervalFieldName(*end));
    }
    return DataType::Interval(*start, *end);
  }

  bool TakeWithoutTimeZone() {
    if (!TakeKeyword("WITHOUT")) return false;
    if (!TakeKeyword("TIME") || !TakeKeyword("ZONE")) FailExpecting("TIME ZONE");
    return true;
  }

  DataType Timestamp() { return TakeWithoutTimeZone() ? TypeId::kTimestampNtz : timestamp_; }

  DataType Time() {
    const std::vector<int> sizes = Sizes();
    if (sizes.size() > 1) Fail(kParseSyntaxError, "TIME takes one precision, as in TIME(3).");
    TakeWithoutTimeZone();
    return sizes.empty() ? TypeId::kTime : DataType::Time(sizes[0]);
  }

  DataType String() {
    const bool names_collation = TakeKeyword("COLLATE");
    strings_.push_back({names_collation ? WrittenString::Form::kStringCollate : WrittenString::Form::kString});
    if (!names_collation) return TypeId::kString;
    std::string name = Name();
    while (Take('.')) name += "." + Name();
    return DataType::String(ParseCollation(name));
  }

  std::vector<int> Sizes() {
    std::vector<int> sizes;
    if (!Take('(')) return sizes;
    while (sizes.empty() || Take(',')) {
      const std::optional<int64_t> size = ParseInteger(PeekWord());
      if (!size || *size != static_cast<int>(*size)) FailExpecting("a size");
      Word("a size");
      sizes.push_back(static_cast<int>(*size));
    }
    Expect(')');
    return sizes;
  }

  Field Column() {
    Field field{.name = Name()};
    Take(':');
    field.type = Type();
    while (true) {
      if (TakeKeyword("NOT")) {
        if (!TakeKeyword("NULL")) FailExpecting("NULL");
        field.nullable = false;
      } else if (TakeKeyword("COMMENT")) {
        if (!At('\'') && !At('"')) FailExpecting("a comment in quotes");
        field.metadata = CommentMetadata(Quoted());
      } else {
        return field;
      }
    }
  }

  std::string Name() { return At('`') ? Quoted() : std::string(Word("a name")); }

  /// The text between the quote that comes next and its match. Backticks know no backslashes.
  std::string Quoted() {
    const size_t begin = NextToken();
    const char quote = text_[begin];
    std::string content;
    for (end_ = begin + 1; end_ < text_.size();) {
      const char character = text_[end_++];
      const bool more = end_ < text_.size();
      if (character == '\\' && quote != '`' && more) {
        content += Unescape(text_[end_++]);
        continue;
      }
      if (character == quote) {
        if (!more || text_[end_] != quote) return content;
        ++end_;
      }
      content += character;
    }
    FailAt(Since(begin), kParseSyntaxError, "The closing {} is missing.", quote);
  }

  std::optional<IntervalField> TakeIntervalField() {
    const std::optional<IntervalField> field = FindIntervalField(PeekWord());
    return field && TakeKeyword(IntervalFieldName(*field)) ? field : std::nullopt;
  }

  /// Where the next token starts, past blanks and comments.
  size_t NextToken() const {
    size_t position = end_;
    while (position < text_.size()) {
      const std::string_view rest = text_.substr(position);
      if (rest.starts_with("--")) {
        position += std::min(rest.find('\n'), rest.size());
      } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
        position += rest.find("*/", 2) + 2;
      } else if (static_cast<unsigned char>(rest.front()) <= ' ') {
        ++position;
      } else {
        break;
      }
    }
    return position;
  }

  std::string_view PeekWord() const {
    const std::string_view rest = text_.substr(NextToken());
    return {rest.begin(), std::ranges::find_if_not(rest, IsWordByte)};
  }

  std::string_view Word(std::string_view expected) {
    const std::string_view word = PeekWord();
    if (word.empty()) FailExpecting(expected);
    end_ = NextToken() + word.size();
    return word;
  }

  bool TakeKeyword(std::string_view keyword) {
    if (!EqualsIgnoreCase(PeekWord(), keyword)) return false;
    end_ = NextToken() + keyword.size();
    return true;
  }

  bool At(char symbol) const { return text_.substr(NextToken()).starts_with(symbol); }

  bool Take(char symbol) {
    if (!At(symbol)) return false;
    end_ = NextToken() + 1;
    return true;
  }

  void Expect(char symbol) {
    if (!Take(symbol)) FailExpecting(Format("'{}'", symbol));
  }

  [[noreturn]] void FailExpecting(std::string_view expected) const {
    const size_t begin = NextToken();
    const std::string_view found = text_.substr(begin, std::max<size_t>(PeekWord().size(), 1));
    const Origin origin{sql_, static_cast<uint32_t>(begin), static_cast<uint32_t>(begin + found.size())};
    if (found.empty()) FailAt(origin, kParseSyntaxError, "Syntax error at the end of the text: expected {}.", expected);
    FailAt(origin, kParseSyntaxError, "Syntax error at '{}': expected {}.", found, expected);
  }

  Origin Since(size_t begin) const { return {sql_, static_cast<uint32_t>(begin), static_cast<uint32_t>(end_)}; }

  std::shared_ptr<const std::string> sql_;
  std::string_view text_;
  size_t end_;  ///< Of the last token read.
  TypeId timestamp_;
  int depth_ = 0;
  std::vector<WrittenString> strings_;
};

}  // namespace

DataType ParseType(std::string_view text, const Settings& settings) {
  TypeParser parser(std::make_shared<const std::string>(text), 0, settings);
  DataType type = parser.Type();
  parser.ExpectEnd();
  return type;
}

Schema ParseSchema(std::string_view text, const Settings& settings) {
  TypeParser parser(std::make_shared<const std::string>(text), 0, settings);
  if (parser.AtStructType()) {
    const DataType type = ParseType(text, settings);
    return {type.fields().begin(), type.fields().end()};
  }
  Schema columns = parser.Columns();
  parser.ExpectEnd();
  return columns;
}

WrittenType ParseWrittenType(std::string_view text) {
  TypeParser parser(std::make_shared<const std::string>(text), 0, Settings());
  DataType type = parser.Type();
  parser.ExpectEnd();
  return {std::move(type), parser.strings()};
}

WrittenType ParseWrittenSchema(std::string_view text) {
  TypeParser parser(std::make_shared<const std::string>(text), 0, Settings());
  if (parser.AtStructType()) return ParseWrittenType(text);
  Schema columns = parser.Columns();
  parser.ExpectEnd();
  return {DataType::Struct(std::move(columns)), parser.strings()};
}

DataType ParseTypeAt(const std::shared_ptr<const std::string>& sql, size_t& offset, const Settings& settings) {
  TypeParser parser(sql, offset, settings);
  DataType type = parser.Type();
  offset = parser.offset();
  return type;
}

Schema ParseColumnsAt(const std::shared_ptr<const std::string>& sql, size_t& offset, const Settings& settings) {
  TypeParser parser(sql, offset, settings);
  Schema columns = parser.Columns();
  offset = parser.offset();
  return columns;
}

}  // namespace firesteel::core
