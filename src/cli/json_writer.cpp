#include <algorithm>
#include <vector>

#include "cli/line_writer.h"
#include "column/nested.h"
#include "formats/numbers.h"
#include "formats/utf8.h"

namespace firesteel::core {
namespace {

bool IsPlainAscii(char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }

void AppendEscaped(char byte, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  constexpr std::string_view kLetters = "\"\\nrt";
  if (const size_t found = kEscaped.find(byte); found != std::string_view::npos) {
    out += {'\\', kLetters[found]};
  } else if (static_cast<unsigned char>(byte) < ' ') {
    out += Format("\\u{:04x}", static_cast<int>(byte));
  } else {
    out += byte;
  }
}

void AppendString(std::string_view text, std::string& out) {
  out += '"';
  if (std::ranges::all_of(text, IsPlainAscii)) {
    out += text;
  } else {
    for (const char byte : RepairUtf8(text)) AppendEscaped(byte, out);
  }
  out += '"';
}

/// Writes the values of one column, or of one place inside a nested column, a vector at a time.
class Encoder {
 public:
  /// With `as_text`, any value is written as a string, as the key of an object must be.
  Encoder(const DataType& type, const Settings& settings, bool as_text = false) : shape_(ShapeOf(type, as_text)) {
    if (shape_ == Shape::kStruct) {
      for (const Field& field : type.fields()) {
        children_.emplace_back(field.type, settings);
        AppendString(field.name, labels_.emplace_back());
        labels_.back() += ':';
      }
    } else if (shape_ == Shape::kArray) {
      children_.emplace_back(type.element(), settings);
    } else if (shape_ == Shape::kMap) {
      children_.emplace_back(type.key(), settings, /*as_text=*/true);
      children_.emplace_back(type.value(), settings);
    } else {
      to_text_ = BindCastToText(type, settings);
    }
  }

  void Load(const Vector& values) {
    if (shape_ == Shape::kStruct) {
      loaded_ = values.Flatten();
      LoadFields(loaded_);
    } else if (shape_ == Shape::kArray) {
      loaded_ = CompactLists(values);
      children_.front().Load(loaded_.child());
    } else if (shape_ == Shape::kMap) {
      loaded_ = CompactLists(values);
      LoadFields(loaded_.child());
    } else {
      loaded_ = to_text_(values).Flatten();
    }
  }

  void Append(size_t row, std::string& out) const {
    if (loaded_.nulls() != nullptr && loaded_.nulls()[row] != 0) {
      out += "null";
    } else if (shape_ == Shape::kStruct) {
      AppendStruct(row, out);
    } else if (shape_ == Shape::kArray || shape_ == Shape::kMap) {
      AppendList(loaded_.values<ListEntry>()[row], out);
    } else {
      AppendScalar(loaded_.values<StringRef>()[row].view(), out);
    }
  }

 private:
  enum class Shape : uint8_t { kText, kBoolean, kNumber, kArray, kMap, kStruct };

  static Shape ShapeOf(const DataType& type, bool as_text) {
    if (as_text) return Shape::kText;
    if (type.Is(TypeId::kBoolean)) return Shape::kBoolean;
    if (type.Is(TypeId::kArray)) return Shape::kArray;
    if (type.Is(TypeId::kMap)) return Shape::kMap;
    if (type.Is(TypeId::kStruct)) return Shape::kStruct;
    return type.IsNumeric() ? Shape::kNumber : Shape::kText;
  }

  void LoadFields(const Vector& structs) {
    for (size_t index = 0; index < children_.size(); ++index) children_[index].Load(StructField(structs, index));
  }

  void AppendScalar(std::string_view text, std::string& out) const {
    // JSON has no numbers for NaN and Infinity, which are the ones that do not end in a digit.
    if (shape_ == Shape::kBoolean || (shape_ == Shape::kNumber && IsDigit(text.back()))) {
      out += text;
    } else {
      AppendString(text, out);
    }
  }

  void AppendStruct(size_t row, std::string& out) const {
    out += '{';
    for (size_t index = 0; index < children_.size(); ++index) {
      if (index > 0) out += ',';
      out += labels_[index];
      children_[index].Append(row, out);
    }
    out += '}';
  }

  void AppendList(ListEntry list, std::string& out) const {
    const bool is_map = shape_ == Shape::kMap;
    out += is_map ? '{' : '[';
    for (size_t index = 0; index < list.size; ++index) {
      if (index > 0) out += ',';
      if (is_map) {
        children_.front().Append(list.offset + index, out);
        out += ':';
      }
      children_.back().Append(list.offset + index, out);
    }
    out += is_map ? '}' : ']';
  }

  Shape shape_;
  CastKernel to_text_;
  std::vector<Encoder> children_;
  std::vector<std::string> labels_;
  Vector loaded_;  ///< Flat.
};

}  // namespace

/// Each row is written as the struct of its columns.
std::unique_ptr<ResultWriter> NewJsonWriter(const Schema& schema, const QueryContext& query) {
  const auto new_formatter = [row_type = DataType::Struct(schema), &query]() -> LineFormatter {
    return [row_type, encoder = Encoder(row_type, query.settings())](const Batch& batch, std::string& out) mutable {
      encoder.Load(Vector::Struct(row_type, batch.size(), {}, batch.columns()));
      for (size_t row = 0; row < batch.size(); ++row) {
        encoder.Append(row, out);
        out += '\n';
      }
    };
  };
  return NewLineWriter("", new_formatter, query.threads());
}

}  // namespace firesteel::core
