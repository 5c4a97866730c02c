#include "functions/strings/binary_style.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/base64.h"
#include "formats/numbers.h"
#include "functions/row_adapter.h"
#include "functions/strings/hex_digits.h"

namespace firesteel::core {
namespace {

/// In the order of BinaryStyle.
constexpr auto kStyleNames = std::to_array<std::string_view>({"HEX_DISCRETE", "HEX", "BASE64", "BASIC", "UTF8"});

BinaryStyle ParseStyle(std::string_view key, std::string_view text) {
  const auto found = std::ranges::find(kStyleNames, AsciiUpper(text));
  if (found == kStyleNames.end()) FailInvalidSetting(key, text, "HEX_DISCRETE, HEX, BASE64, BASIC or UTF8");
  return static_cast<BinaryStyle>(found - kStyleNames.begin());
}

const Setting<std::string> kOutputStyle{"spark.sql.binaryOutputStyle", "HEX_DISCRETE",
                                        [](std::string_view key, std::string_view text) { ParseStyle(key, text); }};

void AppendHex(char byte, StringWriter& out) { WriteHexByte(byte, out.Extend(2)); }

void AppendSigned(char byte, StringWriter& out) {
  std::array<char, kMaxWrittenSize> text{};
  out.Append({text.data(), WriteInteger(static_cast<int8_t>(byte), text.data())});
}

void AppendList(std::string_view bytes, std::string_view separator, void (*append)(char, StringWriter&),
                StringWriter& out) {
  out.Append('[');
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (index > 0) out.Append(separator);
    append(bytes[index], out);
  }
  out.Append(']');
}

}  // namespace

BinaryStyle SessionBinaryStyle(const Settings& settings) {
  return ParseStyle(kOutputStyle.key(), settings.Get(kOutputStyle));
}

void AppendBinary(std::string_view bytes, BinaryStyle style, StringWriter& out) {
  switch (style) {
    case BinaryStyle::kHexDiscrete:
      AppendList(bytes, " ", AppendHex, out);
      break;
    case BinaryStyle::kHex:
      for (const char byte : bytes) AppendHex(byte, out);
      break;
    case BinaryStyle::kBase64:
      WriteBase64(bytes, out.Extend(Base64Size(bytes.size())));
      out.Truncate(out.size() - ((3 - (bytes.size() % 3)) % 3));
      break;
    case BinaryStyle::kBasic:
      AppendList(bytes, ", ", AppendSigned, out);
      break;
    case BinaryStyle::kUtf8:
      out.Append(bytes);
      break;
  }
}

Vector BinariesToText(const Vector& values, BinaryStyle style) {
  const DataType& type = values.type();
  if (!type.Contains(TypeId::kBinary)) return values;
  if (type.Is(TypeId::kBinary)) {
    const auto write = [style](std::string_view bytes, StringWriter& out) {
      AppendBinary(bytes, style, out);
      return out.view();
    };
    return RowLogic(write).MakeKernel(ErrorMode::kAnsi)({std::span(&values, 1), values.size(), {}});
  }
  const Vector flat = values.Flatten();
  Schema fields(type.fields().begin(), type.fields().end());
  std::vector<Vector> parts;
  for (Field& field : fields) field.type = parts.emplace_back(BinariesToText(flat.child(parts.size()), style)).type();
  if (type.Is(TypeId::kStruct)) {
    return Vector::Struct(DataType::Struct(std::move(fields)), flat.size(), flat.null_buffer(), std::move(parts));
  }
  const DataType& entry = fields.front().type;
  const DataType lists = type.Is(TypeId::kArray)
                             ? DataType::Array(entry, type.contains_null())
                             : DataType::Map(entry.fields()[0].type, entry.fields()[1].type, type.contains_null());
  return Vector::List(lists, flat.size(), flat.value_buffer(), flat.null_buffer(), parts.front());
}

}  // namespace firesteel::core
