#include "formats/xml/record_reader.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <utility>

#include "formats/numbers.h"

namespace firesteel::core::xml {
namespace {

constexpr ErrorClass kKeyIsNotText{"DATATYPE_MISMATCH.INVALID_XML_MAP_KEY_TYPE", "42K09", ErrorKind::kAnalysis};

void CheckReadable(const DataType& type) {
  if (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) {
    Fail(kKeyIsNotText, "The keys of a map in XML are strings, not {}.", type.key().ToSql());
  }
  const bool is_list = type.Is(TypeId::kArray) || type.Is(TypeId::kMap);
  if (is_list && (type.Is(TypeId::kMap) ? type.value() : type.element()).Is(TypeId::kArray)) {
    Fail(kUnsupportedFeature, "XML cannot be read as {}.", type.ToSql());
  }
  if (!type.IsNested()) return;
  for (const Field& field : type.fields()) CheckReadable(field.type);
}

bool IsBlankText(pugi::xml_node node) { return IsText(node) && Trim(node.value()).empty(); }

pugi::xml_node FirstContent(pugi::xml_node element) {
  const pugi::xml_node first = element.first_child();
  return IsBlankText(first) ? first.next_sibling() : first;
}

/// As Spark gives it: references stay replaced.
void AppendMarkup(pugi::xml_node element, std::string& out) {
  for (const pugi::xml_node child : element.children()) {
    if (IsText(child)) {
      out += child.value();
      continue;
    }
    out.append("<").append(child.name());
    for (const pugi::xml_attribute attribute : child.attributes()) {
      out += Format(" {}=\"{}\"", attribute.name(), attribute.value());
    }
    out += '>';
    AppendMarkup(child, out);
    out.append("</").append(child.name()).append(">");
  }
}

/// What Java's NumberFormat reads: the number at the start, without its commas.
std::optional<double> ParseLeadingNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string number(text.substr(0, text.find_first_not_of("-0123456789,.E")));
  const size_t whole_digits = std::min(number.find_first_of(".E"), number.size());
  const auto whole_end = number.begin() + static_cast<ptrdiff_t>(whole_digits);
  number.erase(std::remove(number.begin(), whole_end, ','), whole_end);
  double value = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

std::optional<double> ParseFloating(std::string_view text, const DataType& type) {
  const std::optional<double> value =
      type.Is(TypeId::kFloat) ? std::optional<double>(ParseFloat(text)) : ParseDouble(text);
  return value ? value : ParseLeadingNumber(text);
}

std::optional<Int128> ParseAsInteger(std::string_view text, const DataType& type, const ValueOptions& options) {
  if (type.IsIntegral()) {
    const std::optional<int64_t> value = ParseInteger(text);
    const bool fits = value && VisitIntegerType(type.physical(), [&]<typename T> { return std::in_range<T>(*value); });
    return fits ? value : std::nullopt;
  }
  switch (type.id()) {
    case TypeId::kBoolean:
      return text == "1" || text == "0" ? text == "1" : ReadBoolean(text);
    case TypeId::kDecimal:
      return ReadDecimal(text, type, options);
    case TypeId::kDate:
      return ReadDate(text, options);
    case TypeId::kTimestamp:
      return ReadTimestamp(text, options);
    case TypeId::kTimestampNtz:
      return ReadTimestampNtz(text, options);
    default:
      return std::nullopt;
  }
}

}  // namespace

RecordReader::RecordReader(DataType type, ReadOptions options, BinaryParser parse_binary)
    : type_(std::move(type)),
      options_(std::move(options)),
      parse_binary_(std::move(parse_binary)),
      corrupt_column_(FindCorruptColumn(type_.fields(), options_.corrupt_column)) {
  CheckReadable(type_);
}

bool RecordReader::Read(std::string_view record, VectorBuilder& rows) {
  cells_.assign(1, Cell());
  made_texts_.clear();
  bool fits = !document_.Parse(record, Document::Use::kRecord);
  if (fits && options_.ignores_namespaces) document_.DropPrefixes(/*of_declarations=*/true);
  if (type_.Is(TypeId::kVariant)) {
    fits ? rows.AppendString(variants_.ReadElement(document_.root(), options_)) : rows.AppendNull();
    return fits;
  }
  const Cell row = NewStruct(type_.fields().size());
  fits = fits && ReadFields(document_.root(), type_, row.first);
  if (corrupt_column_) cells_[row.first + *corrupt_column_] = {.is_null = fits, .text = record};
  Append(row, rows);
  return fits;
}

RecordReader::Cell RecordReader::NewStruct(size_t fields) {
  const auto first = static_cast<uint32_t>(cells_.size());
  cells_.resize(first + fields);
  return {.is_null = false, .first = first};
}

void RecordReader::AddElement(Cell& list, const Cell& element) {
  const auto index = static_cast<uint32_t>(cells_.size());
  (list.first == 0 ? list.first : cells_[list.last].next) = index;
  list.last = index;
  list.is_null = false;
  cells_.push_back(element);
}

std::optional<size_t> RecordReader::FindField(const DataType& type, std::string_view prefix,
                                              std::string_view name) const {
  const std::span<const Field> fields = type.fields();
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    return field.name.size() == prefix.size() + name.size() && field.name.starts_with(prefix) &&
           options_.SameName(std::string_view(field.name).substr(prefix.size()), name);
  });
  return found == fields.end() ? std::nullopt : std::optional<size_t>(found - fields.begin());
}

/// An array gains an element, and any other field is overwritten.
template <typename Reader>
bool RecordReader::ReadInto(size_t cell, const DataType& type, const Reader& read) {
  const bool is_array = type.Is(TypeId::kArray);
  const Outcome value = read(is_array ? type.element() : type);
  if (!value) return false;
  Cell field = is_array ? cells_[cell] : *value;
  if (is_array) AddElement(field, *value);
  cells_[cell] = field;
  return true;
}

bool RecordReader::ReadFields(pugi::xml_node element, const DataType& type, uint32_t first) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const std::optional<size_t> field = FindField(type, options_.attribute_prefix, attribute.name());
    if (!field || options_.excludes_attributes) continue;
    const auto read = [&](const DataType& as) { return ReadText(attribute.value(), as); };
    if (!ReadInto(first + *field, type.fields()[*field].type, read)) return false;
  }
  for (const pugi::xml_node child : element.children()) {
    if (!IsBlankText(child) && !ReadChild(child, type, first)) return false;
  }
  return true;
}

bool RecordReader::ReadChild(pugi::xml_node child, const DataType& type, uint32_t first) {
  std::optional<size_t> field = FindField(type, "", IsText(child) ? options_.value_tag.c_str() : child.name());
  if (!field && !IsText(child)) field = FindField(type, "", options_.wildcard_column);
  return !field || ReadInto(first + *field, type.fields()[*field].type, [&](const DataType& as) {
    return IsText(child) ? ReadText(child.value(), as) : ReadElement(child, as);
  });
}

RecordReader::Outcome RecordReader::ReadElement(pugi::xml_node element, const DataType& type) {
  if (type.Is(TypeId::kStruct)) {
    const Cell fields = NewStruct(type.fields().size());
    return ReadFields(element, type, fields.first) ? Outcome(fields) : std::nullopt;
  }
  if (type.Is(TypeId::kVariant)) return Keep(std::string(variants_.ReadElement(element, options_)));
  if (type.Is(TypeId::kString)) return ReadText(InnerText(element), type);
  const pugi::xml_node content = FirstContent(element);
  if (!content) return Cell();
  if (IsText(content)) return content.next_sibling() ? std::nullopt : ReadText(content.value(), type);
  return type.Is(TypeId::kMap) ? ReadMap(element, type.value()) : std::nullopt;
}

/// The last value of a key counts.
RecordReader::Outcome RecordReader::ReadMap(pugi::xml_node element, const DataType& value_type) {
  Cell map;
  std::unordered_map<std::string_view, uint32_t> value_cells;
  const auto put = [&](std::string_view key, const Outcome& value) {
    if (!value) return false;
    const auto [place, is_new] = value_cells.try_emplace(key);
    if (is_new) {
      const Cell entry = NewStruct(2);
      cells_[entry.first] = {.is_null = false, .text = key};
      place->second = entry.first + 1;
      AddElement(map, entry);
    }
    cells_[place->second] = *value;
    return true;
  };
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (options_.excludes_attributes) break;
    const std::string& key = made_texts_.emplace_back(options_.attribute_prefix + attribute.name());
    if (!put(key, ReadText(attribute.value(), value_type))) return std::nullopt;
  }
  for (const pugi::xml_node child : element.children()) {
    if (IsBlankText(child)) continue;
    const bool fits = IsText(child) ? put(options_.value_tag, ReadText(child.value(), value_type))
                                    : put(child.name(), ReadElement(child, value_type));
    if (!fits) return std::nullopt;
  }
  return map;
}

RecordReader::Outcome RecordReader::ReadText(std::string_view text, const DataType& type) {
  const std::optional<std::string_view> value = options_.ValueOf(text);
  if (!value || type.Is(TypeId::kNull)) return Cell();
  if (type.Is(TypeId::kString)) return Cell{.is_null = false, .text = *value};
  if (type.Is(TypeId::kVariant)) return Keep(std::string(variants_.ReadText(text, options_)));
  if (type.Is(TypeId::kBinary))
    return parse_binary_(*value).transform([&](std::string bytes) { return Keep(std::move(bytes)); });
  if (type.IsFloating()) {
    return ParseFloating(*value, type).transform([](double number) {
      return Cell{.is_null = false, .floating = number};
    });
  }
  return ParseAsInteger(*value, type, options_.values).transform([](Int128 number) {
    return Cell{.is_null = false, .integer = number};
  });
}

RecordReader::Cell RecordReader::Keep(std::string bytes) {
  return {.is_null = false, .text = made_texts_.emplace_back(std::move(bytes))};
}

std::string_view RecordReader::InnerText(pugi::xml_node element) {
  const pugi::xml_node first = element.first_child();
  if (!first || (IsText(first) && !first.next_sibling())) return first.value();
  AppendMarkup(element, made_texts_.emplace_back());
  return made_texts_.back();
}

void RecordReader::Append(const Cell& cell, VectorBuilder& builder) const {
  const DataType& type = builder.type();
  if (cell.is_null) {
    builder.AppendNull();
  } else if (type.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.fields().size(); ++i) Append(cells_[cell.first + i], builder.child(i));
    builder.CloseNested();
  } else if (type.IsNested()) {
    for (uint32_t i = cell.first; i != 0; i = cells_[i].next) Append(cells_[i], builder.child());
    builder.CloseNested();
  } else {
    VisitScalarType(type.physical(), [&]<typename T> {
      if constexpr (std::is_same_v<T, StringRef>) {
        builder.AppendString(cell.text);
      } else if constexpr (std::is_floating_point_v<T>) {
        builder.Append(static_cast<T>(cell.floating));
      } else {
        builder.Append(static_cast<T>(cell.integer));
      }
    });
  }
}

}  // namespace firesteel::core::xml
