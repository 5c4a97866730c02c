// Reads what LazySimpleSerDe writes.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "column/vector_builder.h"
#include "formats/base64.h"
#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "sources/hive/serdes.h"

namespace firesteel::core::hive_files {
namespace {

using MaybeText = std::optional<std::string_view>;

/// The pieces of a text between the separators that are not escaped.
class Pieces {
 public:
  Pieces(std::string_view text, char separator, std::optional<char> escape)
      : rest_(text), separator_(separator), escape_(escape) {}

  MaybeText Next() {
    if (!rest_.has_value()) return std::nullopt;
    const std::string_view text = *rest_;
    size_t end = 0;
    while (end < text.size() && text[end] != separator_) end += text[end] == escape_ ? 2 : 1;
    rest_ = end < text.size() ? MaybeText(text.substr(end + 1)) : std::nullopt;
    return text.substr(0, end);
  }

  MaybeText TakeRest() { return std::exchange(rest_, std::nullopt); }

  /// Whether anything but separators and spaces is left.
  bool HasMore() const {
    return std::ranges::any_of(rest_.value_or(""), [&](char byte) { return byte != separator_ && byte != ' '; });
  }

 private:
  MaybeText rest_;
  char separator_;
  std::optional<char> escape_;
};

template <typename Slot, typename Parsed>
bool AppendIfAny(const Parsed& value, VectorBuilder& out) {
  if (value.has_value()) out.Append(static_cast<Slot>(*value));
  return value.has_value();
}

template <typename Slot>
bool AppendInteger(std::string_view text, VectorBuilder& out) {
  const std::optional<int64_t> number = ParseTruncatedInteger(text);
  return number.has_value() && std::in_range<Slot>(*number) && AppendIfAny<Slot>(number, out);
}

bool AppendDecimal(std::string_view text, VectorBuilder& out) {
  const DataType& type = out.type();
  const auto unscaled = ParseDecimal(text, type.precision(), type.scale());
  return type.precision() > DataType::kMaxShortPrecision ? AppendIfAny<Int128>(unscaled, out)
                                                         : AppendIfAny<int64_t>(unscaled, out);
}

/// Text that is not Base64 stands for itself.
void AppendBinary(std::string_view text, VectorBuilder& out) {
  BudgetVector<char> bytes(text.size());
  const bool is_encoded = std::ranges::all_of(text, [](char byte) { return IsBase64Digit(byte) || byte == '='; });
  const std::optional<size_t> size = is_encoded ? ParseBase64(text, bytes.data()) : std::nullopt;
  out.AppendString(size.has_value() ? std::string_view(bytes.data(), *size) : text);
}

/// Hive is stricter than a cast: it wants every part, and nothing else.
bool HasDateShape(std::string_view text) { return std::ranges::count(text, '-') == 2 && !text.contains(':'); }
bool HasTimestampShape(std::string_view text) { return text.contains(' ') && std::ranges::count(text, ':') == 2; }

class Decoder {
 public:
  explicit Decoder(const WantedColumns& wanted) : options_(wanted.options), zone_(SessionTimeZone(wanted.settings)) {}

  /// `columns` has a builder for each column of the file, or nullptr. Gives the reason if something was lost.
  std::string ReadLine(std::string_view line, const Schema& schema, std::span<VectorBuilder* const> columns) {
    std::string cause;
    Pieces fields = Split(line, 0);
    for (size_t index = 0; index < columns.size(); ++index) {
      const MaybeText text = NextField(fields, index + 1 == columns.size());
      if (columns[index] == nullptr || Read(text, 1, *columns[index]) || !cause.empty()) continue;
      cause = Format("the value of {} is no {}", QuoteName(schema[index].name), schema[index].type.ToSql());
    }
    return cause.empty() && fields.HasMore() ? "it has more fields than the table has columns" : cause;
  }

 private:
  Pieces Split(std::string_view text, size_t level) const {
    return {text, options_.separators[level], options_.escape};
  }

  MaybeText NextField(Pieces& fields, bool is_last) const {
    return is_last && options_.last_takes_rest ? fields.TakeRest() : fields.Next();
  }

  /// Appends one value, and says whether it holds all of the text.
  bool Read(MaybeText text, size_t level, VectorBuilder& out) {
    if (!text.has_value() || *text == options_.null_text) {
      out.AppendNull();
      return true;
    }
    if (!out.type().IsNested()) {
      if (ReadScalar(Unescape(*text), out)) return true;
      out.AppendNull();
      return Trim(*text).empty();
    }
    const bool fits = out.type().Is(TypeId::kStruct)  ? ReadFields(*text, level, out)
                      : text->empty()                 ? true
                      : out.type().Is(TypeId::kArray) ? ReadItems(*text, level, out.child())
                                                      : ReadEntries(*text, level, out.child());
    out.CloseNested();
    return fits;
  }

  bool ReadFields(std::string_view text, size_t level, VectorBuilder& out) {
    const size_t count = out.type().fields().size();
    Pieces fields = Split(text, level);
    bool fits = true;
    for (size_t index = 0; index < count; ++index) {
      fits &= Read(NextField(fields, index + 1 == count), level + 1, out.child(index));
    }
    return fits && !fields.HasMore();
  }

  bool ReadItems(std::string_view text, size_t level, VectorBuilder& items) {
    Pieces pieces = Split(text, level);
    bool fits = true;
    while (const MaybeText item = pieces.Next()) fits &= Read(item, level + 1, items);
    return fits;
  }

  /// As in Hive, an entry without a key is left out, and so is one that repeats a key.
  bool ReadEntries(std::string_view text, size_t level, VectorBuilder& entries) {
    std::unordered_set<std::string_view> seen;
    Pieces pieces = Split(text, level);
    bool fits = true;
    while (const MaybeText entry = pieces.Next()) {
      Pieces parts = Split(*entry, level + 1);
      const std::string_view key = *parts.Next();
      if (key == options_.null_text || !seen.insert(key).second) continue;
      if (ReadScalar(Unescape(key), entries.child(0))) {
        fits &= Read(parts.TakeRest(), level + 2, entries.child(1));
        entries.CloseNested();
      } else {
        fits &= Trim(*entry).empty();
      }
    }
    return fits;
  }

  /// Appends nothing if the text is no value of the type.
  bool ReadScalar(std::string_view text, VectorBuilder& out) const {
    switch (out.type().id()) {
      case TypeId::kString:
        out.AppendString(text);
        return true;
      case TypeId::kBinary:
        AppendBinary(text, out);
        return true;
      case TypeId::kBoolean:
        return (EqualsIgnoreCase(text, "true") || EqualsIgnoreCase(text, "false")) &&
               AppendIfAny<int8_t>(ParseBoolean(text), out);
      case TypeId::kByte:
        return AppendInteger<int8_t>(text, out);
      case TypeId::kShort:
        return AppendInteger<int16_t>(text, out);
      case TypeId::kInt:
        return AppendInteger<int32_t>(text, out);
      case TypeId::kLong:
        return AppendInteger<int64_t>(text, out);
      case TypeId::kFloat:
        return AppendIfAny<float>(ParseFloat(text), out);
      case TypeId::kDouble:
        return AppendIfAny<double>(ParseDouble(text), out);
      case TypeId::kDecimal:
        return AppendDecimal(text, out);
      case TypeId::kDate:
        return HasDateShape(text) && AppendIfAny<int32_t>(ParseDate(text), out);
      case TypeId::kTimestamp:
        return HasTimestampShape(text) && AppendIfAny<int64_t>(ParseTimestamp(text, zone_), out);
      case TypeId::kTimestampNtz:
        return HasTimestampShape(text) && AppendIfAny<int64_t>(ParseTimestampNtz(text), out);
      default:
        return false;
    }
  }

  /// The result lasts until the next call.
  std::string_view Unescape(std::string_view text) {
    if (!options_.escape.has_value() || !text.contains(*options_.escape)) return text;
    plain_.Truncate(0);
    for (size_t place = 0; place < text.size(); ++place) {
      const bool is_escaped = text[place] == options_.escape && place + 1 < text.size();
      const char byte = text[is_escaped ? ++place : place];
      plain_.Append(is_escaped && byte == 'n' ? '\n' : is_escaped && byte == 'r' ? '\r' : byte);
    }
    return plain_.view();
  }

  const TextOptions& options_;
  TimeZone zone_;
  TextOutput plain_;
};

}  // namespace

DecodedLines DecodeDelimited(std::span<const std::string_view> lines, const WantedColumns& wanted) {
  Decoder decoder(wanted);
  return DecodeEachLine(lines, wanted, [&](std::string_view line, std::span<VectorBuilder* const> columns) {
    return decoder.ReadLine(line, wanted.schema, columns);
  });
}

}  // namespace firesteel::core::hive_files
