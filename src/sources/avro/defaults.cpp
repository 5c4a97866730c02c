#include "sources/avro/defaults.h"

#include <nlohmann/json.hpp>

#include "sources/avro/bytes.h"

namespace firesteel::core::avro_files {
namespace {

using nlohmann::json;

/// Each character, up to U+00FF, stands for a byte.
std::string ToBytes(const std::string& utf8) {
  std::string bytes;
  for (const char byte : utf8) {
    if (IsContinuationByte(byte)) {
      bytes.back() =
          static_cast<char>((static_cast<uint8_t>(bytes.back()) << 6U) | (static_cast<uint8_t>(byte) & 0x3FU));
    } else {
      bytes.push_back(byte);
    }
  }
  return bytes;
}

bool Encode(const Node& node, const json& value, ByteWriter& out);

bool EncodeText(const Node& node, const std::string& text, ByteWriter& out) {
  if (node.kind == Kind::kEnum) {
    out.Long(std::ranges::find(node.symbols, text) - node.symbols.begin());
    return std::ranges::contains(node.symbols, text);
  }
  const std::string bytes = node.kind == Kind::kString ? text : ToBytes(text);
  if (node.kind != Kind::kFixed) out.Long(static_cast<int64_t>(bytes.size()));
  out.Append(bytes);
  return node.kind != Kind::kFixed || bytes.size() == node.size;
}

bool EncodeList(const Node& node, const json& list, ByteWriter& out) {
  if (!list.empty()) out.Long(static_cast<int64_t>(list.size()));
  for (const auto& item : list.items()) {
    if (node.kind == Kind::kMap) out.Bytes(item.key());
    if (!Encode(node.children.front(), item.value(), out)) return false;
  }
  out.Long(0);
  return true;
}

bool EncodeRecord(const Node& node, const json& object, ByteWriter& out) {
  return std::ranges::all_of(node.children, [&](const Node& field) {
    if (object.contains(field.name)) return Encode(field, object.at(field.name), out);
    out.Append(field.default_value.value_or(""));
    return field.default_value.has_value();
  });
}

bool EncodeUnion(const Node& node, const json& value, ByteWriter& out) {
  for (size_t branch = 0; branch < node.children.size(); ++branch) {
    if (const std::optional<std::string> encoded = EncodeDefault(node.children[branch], value)) {
      out.Long(static_cast<int64_t>(branch));
      out.Append(*encoded);
      return true;
    }
  }
  return false;
}

bool Encode(const Node& node, const json& value, ByteWriter& out) {
  switch (node.kind) {
    case Kind::kNull:
      return value.is_null();
    case Kind::kBoolean:
      if (value.is_boolean()) out.Raw(value.get<bool>());
      return value.is_boolean();
    case Kind::kInt:
    case Kind::kLong:
      if (value.is_number_integer()) out.Long(value.get<int64_t>());
      return value.is_number_integer();
    case Kind::kFloat:
      if (value.is_number()) out.Raw(value.get<float>());
      return value.is_number();
    case Kind::kDouble:
      if (value.is_number()) out.Raw(value.get<double>());
      return value.is_number();
    case Kind::kArray:
      return value.is_array() && EncodeList(node, value, out);
    case Kind::kMap:
      return value.is_object() && EncodeList(node, value, out);
    case Kind::kRecord:
      return value.is_object() && EncodeRecord(node, value, out);
    case Kind::kUnion:
      return EncodeUnion(node, value, out);
    default:
      return value.is_string() && EncodeText(node, value.get_ref<const std::string&>(), out);
  }
}

}  // namespace

std::optional<std::string> EncodeDefault(const Node& node, const json& value) {
  ByteWriter out;
  return Encode(node, value, out) ? std::optional(std::string(out.view())) : std::nullopt;
}

}  // namespace firesteel::core::avro_files
