#include "functions/xml/record_writer.h"

#include <vector>

#include "column/nested.h"
#include "column/vector_builder.h"
#include "formats/decimals.h"
#include "formats/text_output.h"
#include "formats/variant_json.h"
#include "formats/xml/document.h"
#include "functions/cast.h"

namespace firesteel::core::xml {

/// The values of a batch, with everything as text that is neither nested nor a VARIANT.
struct RecordWriter::Column {
  Vector flat;
  std::vector<Column> children;  ///< A struct's fields, an array's elements, or a map's keys and values.

  bool Is(TypeId id) const { return flat.type().Is(id); }
  bool IsNull(size_t row) const { return flat.nulls() != nullptr && flat.nulls()[row] != 0; }
  std::string_view Text(size_t row) const { return flat.values<StringRef>()[row].view(); }

  void ForEachElement(size_t row, const auto& visit) const {
    const ListEntry list = flat.values<ListEntry>()[row];
    for (size_t element = list.offset; element < size_t{list.offset} + list.size; ++element) visit(element);
  }

  /// `visit` takes the name, column and row of each field of a struct, or of each entry of a map.
  void ForEachMember(size_t row, const auto& visit) const {
    if (Is(TypeId::kMap)) {
      ForEachElement(row, [&](size_t entry) { visit(children[0].Text(entry), children[1], entry); });
    } else {
      for (size_t i = 0; i < children.size(); ++i) visit(flat.type().fields()[i].name, children[i], row);
    }
  }
};

/// The text of one record as it is written.
class RecordWriter::Output {
 public:
  explicit Output(const RecordWriter& writer) : writer_(writer), mapping_(writer.mapping_) {}

  std::string_view Record(const Column& structs, size_t row, std::string_view ending) {
    text_.Truncate(0);
    Element(writer_.row_tag_, structs, row);
    text_.Append(ending);
    return text_.view();
  }

 private:
  enum class Last : uint8_t { kOpenTag, kText, kElement };

  bool IsAttribute(std::string_view name) const {
    return name.starts_with(mapping_.attribute_prefix) && name != mapping_.value_tag;
  }

  /// An array is its elements, each under the array's name.
  void Member(std::string_view name, const Column& column, size_t row) {
    if (column.Is(TypeId::kArray) && !column.IsNull(row)) {
      column.ForEachElement(row, [&](size_t element) { Element(name, column.children[0], element); });
    } else {
      Element(name, column, row);
    }
  }

  void Element(std::string_view name, const Column& column, size_t row) {
    if (column.IsNull(row) && !mapping_.null_value) return;
    if (column.Is(TypeId::kVariant) && !column.IsNull(row)) {
      VariantElements(name, VariantView(column.Text(row)));
    } else {
      Enclose(name, [&] { Content(column, row); });
    }
  }

  void Enclose(std::string_view name, const auto& write_content) {
    if (name == mapping_.value_tag) {
      write_content();
      return;
    }
    CloseTag();
    if (depth_ > 0) NewLine();
    text_.Append('<');
    Name(name);
    last_ = Last::kOpenTag;
    ++depth_;
    write_content();
    --depth_;
    if (last_ == Last::kElement) NewLine();
    if (last_ != Last::kOpenTag) text_.Append('<');
    text_.Append('/');
    if (last_ != Last::kOpenTag) text_.Append(name);
    text_.Append('>');
    last_ = Last::kElement;
  }

  void Content(const Column& column, size_t row) {
    if (column.IsNull(row) || column.Is(TypeId::kString)) {
      Text(column.IsNull(row) ? *mapping_.null_value : column.Text(row));
    } else if (column.Is(TypeId::kArray)) {
      column.ForEachElement(row, [&](size_t element) { Member(writer_.item_tag_, column.children[0], element); });
    } else {
      column.ForEachMember(row, [&](std::string_view name, const Column& member, size_t member_row) {
        if (IsAttribute(name)) MemberAsAttribute(name, member, member_row);
      });
      column.ForEachMember(row, [&](std::string_view name, const Column& member, size_t member_row) {
        if (!IsAttribute(name)) Member(name, member, member_row);
      });
    }
  }

  void MemberAsAttribute(std::string_view name, const Column& column, size_t row) {
    if (column.IsNull(row)) {
      if (mapping_.null_value) Attribute(name, *mapping_.null_value);
    } else if (column.Is(TypeId::kString)) {
      Attribute(name, column.Text(row));
    } else {
      Fail(kUnwritable, "The attribute `{}` cannot hold a value of type {}.", name, column.flat.type().ToSql());
    }
  }

  void VariantElements(std::string_view name, VariantView value) {
    if (value.type() != TypeId::kArray) {
      Enclose(name, [&] { VariantContent(value); });
      return;
    }
    const VariantView::Parts parts = value.parts();
    for (size_t i = 0; i < parts.size(); ++i) {
      VariantElements(parts[i].type() == TypeId::kArray ? writer_.item_tag_ : name, parts[i]);
    }
  }

  void VariantContent(VariantView value) {
    if (value.type() != TypeId::kStruct) {
      if (value.type() != TypeId::kNull || mapping_.null_value) Text(ScalarText(value));
      return;
    }
    const VariantView::Parts parts = value.parts();
    const auto is_attribute = [&](size_t i) {
      const TypeId type = parts[i].type();
      return IsAttribute(parts.key(i)) && type != TypeId::kNull && type != TypeId::kArray && type != TypeId::kStruct;
    };
    for (size_t i = 0; i < parts.size(); ++i) {
      if (is_attribute(i)) Attribute(parts.key(i), ScalarText(parts[i]));
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!is_attribute(i)) VariantElements(parts.key(i), parts[i]);
    }
  }

  std::string ScalarText(VariantView value) const {
    const DataType type = value.type();
    if (type.Is(TypeId::kNull)) return *mapping_.null_value;
    if (type.Is(TypeId::kString)) return std::string(value.AsBytes());
    if (type.IsDatetime()) {
      const Vector time = Vector::Constant(Value::FromInteger(type, value.AsInteger()), 1);
      return writer_.times_.Format(time).GetValue(0).AsString();
    }
    TextOutput json;
    WriteVariantJson(value, TimeZone(), json);
    std::string text(json.view());
    std::erase(text, '"');
    return text;
  }

  void Text(std::string_view text) {
    CloseTag();
    Escaped(text, /*in_attribute=*/false);
    last_ = Last::kText;
  }

  /// `name` has the prefix of attributes.
  void Attribute(std::string_view name, std::string_view text) {
    if (last_ != Last::kOpenTag) Fail(kUnwritable, "The attribute `{}` comes after its element's content.", name);
    text_.Append(' ');
    Name(name.substr(mapping_.attribute_prefix.size()));
    text_.Append("=\"");
    Escaped(text, /*in_attribute=*/true);
    text_.Append('"');
  }

  void Name(std::string_view name) {
    if (writer_.checks_names_ && !IsPlainName(name)) {
      Fail(kUnwritable, "`{}` is not a name that XML allows. Rename it, or set the option validateName to false.",
           name);
    }
    text_.Append(name);
  }

  void Escaped(std::string_view text, bool in_attribute) {
    for (size_t i = 0; i < text.size(); ++i) {
      const char byte = text[i];
      if (byte == '<' || byte == '&') {
        text_.Append(byte == '<' ? "&lt;" : "&amp;");
      } else if (in_attribute ? byte == '"' : byte == '>' && (i == 0 || text[i - 1] == ']')) {
        text_.Append(in_attribute ? "&quot;" : "&gt;");
      } else if (byte == '\r' || (in_attribute && (byte == '\t' || byte == '\n'))) {
        text_.Append(Format("&#x{:x};", int{byte}));
      } else if (IsForbiddenByte(byte)) {
        Fail(kUnwritable, "XML cannot hold the control character {}.", int{byte});
      } else {
        text_.Append(byte);
      }
    }
  }

  void CloseTag() {
    if (last_ == Last::kOpenTag) text_.Append('>');
  }

  void NewLine() {
    if (!writer_.indents()) return;
    text_.Append('\n');
    for (size_t level = 0; level < writer_.depth_ + depth_; ++level) text_.Append(writer_.indent_);
  }

  const RecordWriter& writer_;
  const Mapping& mapping_;
  TextOutput text_;
  size_t depth_ = 0;
  Last last_ = Last::kElement;
};

RecordWriter::RecordWriter(const OptionMap& options, const Settings& settings, size_t depth)
    : mapping_(ParseMapping(options)),
      row_tag_(options.Find("rowTag").value_or("ROW")),
      item_tag_(options.Find("arrayElementName").value_or("item")),
      indent_(options.Find("indent").value_or("    ")),
      depth_(depth),
      checks_names_(options.FindBoolean("validateName").value_or(true)),
      times_(options, settings, TimeFormatter::Fraction::kMillis),
      settings_(settings) {
  if (mapping_.attribute_prefix.empty()) FailInvalidOption("attributePrefix", "", "a prefix that is not empty");
}

Vector RecordWriter::Write(const Vector& structs, std::string_view ending) const {
  const Column column = Prepare(structs);
  Output output(*this);
  VectorBuilder records(TypeId::kString, structs.size());
  for (size_t row = 0; row < structs.size(); ++row) {
    column.IsNull(row) ? records.AppendNull() : records.AppendString(output.Record(column, row, ending));
  }
  return records.Finish();
}

RecordWriter::Column RecordWriter::Prepare(const Vector& values) const {
  const DataType& type = values.type();
  if (!type.IsNested()) return {.flat = Print(values).Flatten()};
  Column column{.flat = type.Is(TypeId::kStruct) ? values.Flatten() : CompactLists(values)};
  if (type.Is(TypeId::kArray)) {
    column.children.push_back(Prepare(column.flat.child()));
    return column;
  }
  const Vector& structs = type.Is(TypeId::kMap) ? column.flat.child() : column.flat;
  for (size_t i = 0; i < structs.type().fields().size(); ++i)
    column.children.push_back(Prepare(StructField(structs, i)));
  return column;
}

Vector RecordWriter::Print(const Vector& values) const {
  const DataType& type = values.type();
  if (type.Is(TypeId::kString) || type.Is(TypeId::kVariant)) return values;
  if (type.IsDatetime()) return times_.Format(values);
  if (type.Is(TypeId::kBinary)) return BindShow(type, settings_)(values);
  if (type.Is(TypeId::kDecimal)) {
    const Vector flat = values.Flatten();
    VectorBuilder texts(TypeId::kString, flat.size());
    for (size_t row = 0; row < flat.size(); ++row) {
      const Int128 unscaled =
          type.physical() == PhysicalType::kInt64 ? flat.values<int64_t>()[row] : flat.values<Int128>()[row];
      flat.IsNull(row) ? texts.AppendNull() : texts.AppendString(Written(WriteJavaDecimal, unscaled, type.scale()));
    }
    return texts.Finish();
  }
  if (!type.IsNumeric() && !type.Is(TypeId::kBoolean) && !type.Is(TypeId::kNull)) {
    Fail(kUnwritable, "A value of type {} cannot be written as XML. Cast it first.", type.ToSql());
  }
  return BindCast(type, TypeId::kString, ErrorMode::kLegacy, settings_)(values);
}

}  // namespace firesteel::core::xml
