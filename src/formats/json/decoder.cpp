#include "formats/json/decoder.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

#include "column/vector_builder.h"
#include "formats/base64.h"
#include "formats/intervals.h"
#include "formats/json/plain_bytes.h"
#include "formats/json/writing.h"
#include "formats/variant_json.h"

namespace firesteel::core {
namespace {

using Nodes = std::span<const JsonNode* const>;
using NodeList = BudgetVector<const JsonNode*>;

enum class Fit : uint8_t {
  kWhole,
  kPartial,  ///< The value is there, but a field somewhere in it did not fit.
  kNone,     ///< The value is NULL in place of what was written.
};

struct Column {
  Vector values;
  BudgetVector<Fit> fits;  ///< Empty if every row is whole.
};

bool IsAbsent(const JsonNode* node) { return node == nullptr || node->Is(JsonKind::kNull); }

/// The rows of one column that are NULL, or do not fit.
class Flaws {
 public:
  explicit Flaws(size_t rows) : rows_(rows) {}

  const Buffer& nulls() const { return nulls_; }

  void SetNull(size_t row) {
    if (!nulls_.exists()) nulls_ = Buffer::Zeroed(rows_);
    nulls_.mutable_data()[row] = 1;
  }

  void Lower(size_t row, Fit fit) {
    if (fit == Fit::kWhole) return;
    fits_.resize(rows_, Fit::kWhole);
    fits_[row] = std::max(fits_[row], fit);
    if (fit == Fit::kNone) SetNull(row);
  }

  /// For a row without a value of the wanted kind.
  void Skip(size_t row, const JsonNode* node) { IsAbsent(node) ? SetNull(row) : Lower(row, Fit::kNone); }

  Column Finish(Vector values) { return {std::move(values), std::move(fits_)}; }

 private:
  size_t rows_;
  Buffer nulls_;
  BudgetVector<Fit> fits_;
};

/// Finds the field for each key. Most objects have the keys of the one before, in the same order.
class FieldFinder {
 public:
  static constexpr size_t kNoField = std::numeric_limits<size_t>::max();

  FieldFinder(std::span<const Field> fields, std::optional<size_t> hidden) {
    for (size_t index = 0; index < fields.size(); ++index) {
      if (index != hidden) by_name_[fields[index].name] = index;
    }
  }

  /// `position` counts the object's keys from zero.
  size_t Find(std::string_view key, size_t position) {
    if (position == recent_.size()) {
      recent_.emplace_back(key, LookUp(key));
    } else if (!IsSameJsonKey(recent_[position].first, key)) {
      recent_[position] = {key, LookUp(key)};
    }
    return recent_[position].second;
  }

 private:
  size_t LookUp(std::string_view key) const {
    const auto found = by_name_.find(key);
    return found == by_name_.end() ? kNoField : found->second;
  }

  std::unordered_map<std::string_view, size_t> by_name_;
  BudgetVector<std::pair<std::string_view, size_t>> recent_;
};

/// The parser has checked the digits, and a few of them cannot overflow.
[[gnu::always_inline]] inline std::optional<int64_t> ValueOfDigits(std::string_view text) {
  if (text.size() > std::numeric_limits<int64_t>::digits10) return ParseInteger(text);
  const bool is_negative = text.front() == '-';
  int64_t value = 0;
  for (const char digit : text.substr(is_negative ? 1 : 0)) value = (value * 10) + (digit - '0');
  return is_negative ? -value : value;
}

std::optional<int64_t> ReadInteger(const JsonNode& node, int64_t least, int64_t most) {
  const std::optional<int64_t> value = node.Is(JsonKind::kInteger) ? ValueOfDigits(node.text()) : std::nullopt;
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

/// Groups of four characters, with padding, and perhaps blanks between them.
std::optional<std::string_view> ReadBytes(std::string_view text, TextOutput& scratch) {
  constexpr size_t kGroupSize = 4;
  scratch.Truncate(0);
  for (text = Trim(text); !text.empty(); text = Trim(text.substr(kGroupSize))) {
    const std::string_view group = text.substr(0, kGroupSize);
    const std::string_view digits = group.substr(0, group.find_last_not_of('=') + 1);
    if (group.size() < kGroupSize || digits.size() < 2 || !std::ranges::all_of(digits, IsBase64Digit)) return {};
    char* const out = scratch.Reserve(kGroupSize);
    scratch.Commit(out + ParseBase64(group, out).value_or(0));
  }
  return scratch.view();
}

class Decoder {
 public:
  Decoder(const JsonReadOptions& options, const JsonTape* sources) : options_(options), sources_(sources) {}

  Column Decode(Nodes nodes, const DataType& type) {
    switch (type.id()) {
      case TypeId::kStruct:
        return Structs(nodes, type, std::nullopt);
      case TypeId::kArray:
        return Arrays(nodes, type, /*wraps_objects=*/false);
      case TypeId::kMap:
        return Maps(nodes, type);
      case TypeId::kVariant:
        return Variants(nodes);
      case TypeId::kNull:
        return {Vector::Null(type, nodes.size())};
      case TypeId::kString:
        if (sources_ != nullptr) return SourceTexts(nodes, type);
        return Each<StringRef>(nodes, type,
                               [&](const JsonNode& node) { return std::optional(JsonAsText(node, scratch_)); });
      case TypeId::kBinary:
        return Each<StringRef>(nodes, type, [&](const JsonNode& node) {
          return node.Is(JsonKind::kString) ? ReadBytes(node.text(), scratch_) : std::nullopt;
        });
      case TypeId::kBoolean:
        return Each<int8_t>(nodes, type, [](const JsonNode& node) {
          const bool is_true = node.Is(JsonKind::kTrue);
          return is_true || node.Is(JsonKind::kFalse) ? std::optional(is_true) : std::nullopt;
        });
      default:
        return type.IsNumeric() ? Numbers(nodes, type) : Times(nodes, type);
    }
  }

  /// The field `hidden` is never read.
  Column Structs(Nodes nodes, const DataType& type, std::optional<size_t> hidden) {
    const size_t rows = nodes.size();
    Flaws flaws(rows);
    FieldFinder finder(type.fields(), hidden);
    NodeList members(type.fields().size() * rows, nullptr);
    for (size_t row = 0; row < rows; ++row) {
      if (nodes[row] == nullptr || !nodes[row]->Is(JsonKind::kObject)) {
        flaws.Skip(row, nodes[row]);
        continue;
      }
      size_t position = 0;
      nodes[row]->ForEachMember([&](std::string_view key, const JsonNode& value) {
        const size_t field = finder.Find(key, position++);
        if (field == FieldFinder::kNoField) return;
        const JsonNode*& member = members[(field * rows) + row];
        if (member == nullptr) {
          member = &value;
        } else {
          flaws.Lower(row, TakeRepeated(member, value, type.fields()[field].type));
        }
      });
    }
    std::vector<Vector> fields;
    for (const Field& field : type.fields()) {
      Column column = Decode(Nodes(members).subspan(fields.size() * rows, rows), field.type);
      for (size_t row = 0; row < column.fits.size(); ++row) flaws.Lower(row, std::min(column.fits[row], Fit::kPartial));
      fields.push_back(std::move(column.values));
    }
    return flaws.Finish(Vector::Struct(type, rows, flaws.nulls(), std::move(fields)));
  }

  /// With `wraps_objects`, an object counts as an array of itself.
  Column Arrays(Nodes nodes, const DataType& type, bool wraps_objects) {
    NodeList elements;
    const auto collect = [&](const JsonNode& node) {
      if (node.Is(JsonKind::kArray)) {
        node.ForEachElement([&](const JsonNode& element) { elements.push_back(&element); });
        return true;
      }
      const bool wraps = wraps_objects && node.Is(JsonKind::kObject);
      if (wraps) elements.push_back(&node);
      return wraps;
    };
    return Lists(nodes, type, elements, collect, [&] { return Decode(elements, type.element()); });
  }

 private:
  Fit FitOf(const JsonNode* node, const DataType& type) {
    const Column column = Decode({&node, 1}, type);
    return column.fits.empty() ? Fit::kWhole : column.fits[0];
  }

  /// A repeated key keeps the last value that can be read. Gives how the object fits, by the value that is dropped.
  [[gnu::noinline]] Fit TakeRepeated(const JsonNode*& member, const JsonNode& later, const DataType& type) {
    if (FitOf(&later, type) == Fit::kNone) return Fit::kPartial;
    return std::min(FitOf(std::exchange(member, &later), type), Fit::kPartial);
  }

  Column Maps(Nodes nodes, const DataType& type) {
    NodeList values;
    VectorBuilder keys(type.key());
    const auto collect = [&](const JsonNode& node) {
      if (!node.Is(JsonKind::kObject)) return false;
      node.ForEachMember([&](std::string_view key, const JsonNode& value) {
        keys.AppendString(key);
        values.push_back(&value);
      });
      return true;
    };
    return Lists(nodes, type, values, collect, [&] {
      Column entries = Decode(values, type.value());
      entries.values = Vector::Struct(type.element(), values.size(), {}, {keys.Finish(), entries.values});
      return entries;
    });
  }

  /// `collect` adds the parts of one node to `parts`, or returns false. A list fits as badly as its worst part.
  template <typename Collect, typename DecodeParts>
  static Column Lists(Nodes nodes, const DataType& type, const NodeList& parts, Collect collect,
                      DecodeParts decode_parts) {
    Flaws flaws(nodes.size());
    Buffer buffer = Buffer::Allocate<ListEntry>(nodes.size());
    auto* entries = buffer.mutable_data<ListEntry>();
    for (size_t row = 0; row < nodes.size(); ++row) {
      const size_t offset = parts.size();
      if (nodes[row] == nullptr || !collect(*nodes[row])) flaws.Skip(row, nodes[row]);
      entries[row] = {static_cast<uint32_t>(offset), static_cast<uint32_t>(parts.size() - offset)};
    }
    Column column = decode_parts();
    for (size_t row = 0; row < nodes.size() && !column.fits.empty(); ++row) {
      for (const Fit fit : std::span(column.fits).subspan(entries[row].offset, entries[row].size)) {
        flaws.Lower(row, fit);
      }
    }
    return flaws.Finish(Vector::List(type, nodes.size(), std::move(buffer), flaws.nulls(), std::move(column.values)));
  }

  Column SourceTexts(Nodes nodes, const DataType& type) const {
    VectorBuilder texts(type, nodes.size());
    for (const JsonNode* node : nodes) {
      if (IsAbsent(node)) {
        texts.AppendNull();
      } else if (const std::string_view text = sources_->SourceOf(*node); text.size() <= StringRef::kInlineSize) {
        texts.Append(StringRef::FromPadded(text.data(), text.size()));
      } else {
        texts.AppendString(text);
      }
    }
    return {texts.Finish()};
  }

  /// A JSON null is a value here.
  Column Variants(Nodes nodes) const {
    Flaws flaws(nodes.size());
    VectorBuilder variants(TypeId::kVariant, nodes.size());
    VariantBuilder builder(options_.allows_duplicate_variant_keys);
    for (size_t row = 0; row < nodes.size(); ++row) {
      builder.Clear();
      if (nodes[row] != nullptr && AddJson(*nodes[row], builder)) {
        variants.AppendString(builder.Finish());
      } else {
        variants.AppendNull();
        flaws.Skip(row, nodes[row]);
      }
    }
    return flaws.Finish(variants.Finish());
  }

  /// `read` gives an optional value for a node that is not null.
  template <typename T, typename Read>
  static Column Each(Nodes nodes, const DataType& type, Read read) {
    Flaws flaws(nodes.size());
    VectorBuilder values(type, nodes.size());
    for (size_t row = 0; row < nodes.size(); ++row) {
      const auto value = IsAbsent(nodes[row]) ? std::nullopt : read(*nodes[row]);
      if (!value) {
        values.AppendNull();
        flaws.Skip(row, nodes[row]);
      } else if constexpr (std::is_same_v<T, StringRef>) {
        values.AppendString(*value);
      } else {
        values.Append(static_cast<T>(*value));
      }
    }
    return flaws.Finish(values.Finish());
  }

  /// The same for types that only a string can spell.
  template <typename T, typename Read>
  static Column EachString(Nodes nodes, const DataType& type, Read read) {
    return Each<T>(nodes, type, [&](const JsonNode& node) {
      return node.Is(JsonKind::kString) && node.size > 0 ? read(node.text()) : std::nullopt;
    });
  }

  template <typename T>
  Column Floating(Nodes nodes, const DataType& type, std::optional<T> (*parse)(std::string_view)) const {
    return Each<T>(nodes, type, [&](const JsonNode& node) -> std::optional<double> {
      if (!node.IsNumber() && !node.Is(JsonKind::kString)) return std::nullopt;
      const std::string_view text = node.text();
      if (node.Is(JsonKind::kInteger) && text == "-0") return 0;
      if (node.IsNumber() && IsDigit(text.back())) return parse(text);
      const bool is_allowed = options_.dialect.non_numeric_numbers && std::ranges::contains(kNonNumericNumbers, text);
      return is_allowed ? ParseSpecialFloating(text) : std::nullopt;
    });
  }

  Column Numbers(Nodes nodes, const DataType& type) const {
    if (type.Is(TypeId::kDouble)) return Floating(nodes, type, ParseDouble);
    if (type.Is(TypeId::kFloat)) return Floating(nodes, type, ParseFloat);
    if (type.Is(TypeId::kDecimal)) {
      const auto read = [&](const JsonNode& node) {
        return node.IsNumber() || node.Is(JsonKind::kString) ? ReadDecimal(node.text(), type, options_) : std::nullopt;
      };
      return type.physical() == PhysicalType::kInt64 ? Each<int64_t>(nodes, type, read)
                                                     : Each<Int128>(nodes, type, read);
    }
    return VisitIntegerType(type.physical(), [&]<typename T> {
      // Spark takes an unsigned byte too, and wraps it.
      constexpr int64_t kMost = sizeof(T) == 1 ? std::numeric_limits<uint8_t>::max() : std::numeric_limits<T>::max();
      return Each<T>(nodes, type,
                     [](const JsonNode& node) { return ReadInteger(node, std::numeric_limits<T>::min(), kMost); });
    });
  }

  /// A number counts seconds.
  std::optional<int64_t> ReadInstant(const JsonNode& node) const {
    constexpr int64_t kMostSeconds = std::numeric_limits<int64_t>::max() / kMicrosPerSecond;
    if (node.Is(JsonKind::kString)) return node.size > 0 ? ReadTimestamp(node.text(), options_) : std::nullopt;
    return ReadInteger(node, -kMostSeconds, kMostSeconds).transform([](int64_t seconds) {
      return seconds * kMicrosPerSecond;
    });
  }

  /// Early versions of Spark wrote a date as a string with the number of days.
  std::optional<int64_t> ReadDays(std::string_view text) const {
    if (const std::optional<int32_t> days = ReadDate(text, options_)) return days;
    const std::optional<int64_t> days = options_.date_format.falls_back_to_cast ? ParseInteger(text) : std::nullopt;
    return days && std::in_range<int32_t>(*days) ? days : std::nullopt;
  }

  Column Times(Nodes nodes, const DataType& type) const {
    const auto read_interval = [&](std::string_view text) { return ParseInterval(Trim(text), type); };
    switch (type.id()) {
      case TypeId::kDate:
        return EachString<int32_t>(nodes, type, [&](std::string_view text) { return ReadDays(text); });
      case TypeId::kTimestamp:
        return Each<int64_t>(nodes, type, [&](const JsonNode& node) { return ReadInstant(node); });
      case TypeId::kTimestampNtz:
        return EachString<int64_t>(nodes, type,
                                   [&](std::string_view text) { return ReadTimestampNtz(text, options_); });
      case TypeId::kYearMonthInterval:
        return EachString<int32_t>(nodes, type, read_interval);
      case TypeId::kDayTimeInterval:
        return EachString<int64_t>(nodes, type, read_interval);
      case TypeId::kCalendarInterval:
        return EachString<Int128>(nodes, type, [](std::string_view text) {
          return ParseMultiUnitInterval(text).transform(
              [](const MultiUnitInterval& read) { return read.value.Pack(); });
        });
      default:
        Fail(kUnsupportedFeature, "JSON cannot be read as {}. Read a STRING, and cast it.", type.ToSql());
    }
  }

  const JsonReadOptions& options_;
  const JsonTape* sources_;
  TextOutput scratch_;
};

Column DecodeRoots(Nodes roots, const DataType& type, const JsonReadOptions& options, const JsonTape* sources) {
  Decoder decoder(options, sources);
  if (type.Is(TypeId::kArray)) return decoder.Arrays(roots, type, type.element().Is(TypeId::kStruct));
  if (!type.Is(TypeId::kStruct)) return decoder.Decode(roots, type);
  return decoder.Structs(roots, type, FindCorruptColumn(type.fields(), options.corrupt_column));
}

/// The same fields, in structs that are NULL only where there is no document.
Vector WithNullFieldsForMisfits(const Vector& structs, Nodes roots) {
  Flaws flaws(roots.size());
  for (size_t row = 0; row < roots.size(); ++row) {
    if (roots[row] == nullptr) flaws.SetNull(row);
  }
  std::vector<Vector> fields;
  fields.reserve(structs.type().fields().size());
  for (size_t index = 0; index < structs.type().fields().size(); ++index) fields.push_back(structs.child(index));
  return Vector::Struct(structs.type(), roots.size(), flaws.nulls(), std::move(fields));
}

}  // namespace

bool HasOnlyStringKeys(const DataType& type) {
  if (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) return false;
  return std::ranges::all_of(type.fields(), HasOnlyStringKeys, &Field::type);
}

DecodedJson DecodeJson(std::span<const JsonNode* const> documents, const DataType& type, const JsonReadOptions& options,
                       const JsonTape* sources) {
  NodeList roots(documents.begin(), documents.end());
  std::ranges::replace_if(
      roots, [](const JsonNode* root) { return root != nullptr && root->Is(JsonKind::kBlank); }, nullptr);
  const Column column = DecodeRoots(roots, type, options, sources);
  DecodedJson decoded{type.Is(TypeId::kStruct) ? WithNullFieldsForMisfits(column.values, roots) : column.values};
  for (uint32_t row = 0; row < roots.size(); ++row) {
    const bool is_just_null = roots[row] != nullptr && roots[row]->Is(JsonKind::kNull) && !type.Is(TypeId::kVariant);
    if (is_just_null || (!column.fits.empty() && column.fits[row] != Fit::kWhole)) decoded.misfits.push_back(row);
  }
  return decoded;
}

DecodedJson DecodeJsonField(std::span<const JsonNode* const> values, const DataType& type,
                            const JsonReadOptions& options, const JsonTape* sources) {
  const Column column = Decoder(options, sources).Decode(values, type);
  DecodedJson decoded{column.values};
  for (uint32_t row = 0; row < column.fits.size(); ++row) {
    if (column.fits[row] != Fit::kWhole) decoded.misfits.push_back(row);
  }
  return decoded;
}

}  // namespace firesteel::core
