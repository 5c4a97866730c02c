#include "formats/variant_json.h"

#include "column/vector_builder.h"
#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "formats/json/writing.h"

namespace firesteel::core {
namespace {

/// Digits are kept exactly, unless there is an exponent or they are too many.
void AddNumber(const JsonNode& number, VariantBuilder& builder) {
  const std::string_view text = number.text();
  if (number.Is(JsonKind::kInteger)) {
    if (const std::optional<int64_t> integer = ParseInteger(text)) return builder.AddInteger(*integer);
  }
  if (std::ranges::all_of(text, [](char byte) { return byte <= '9'; })) {
    if (const auto decimal = ParseDecimalLiteral(text)) return builder.AddDecimal(decimal->unscaled, decimal->scale);
  }
  builder.Add(VariantTag::kDouble, JsonDouble(number));
}

char* WriteUuid(std::string_view bytes, char* out) {
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (index >= 4 && index <= 10 && index % 2 == 0) *out++ = '-';
    out = WriteText(Format("{:02x}", static_cast<uint8_t>(bytes[index])), out);
  }
  return out;
}

/// A date, a timestamp or a UUID.
void WriteQuotedScalar(VariantView value, const TimeZone& zone, TextOutput& out) {
  out.Append('"');
  char* next = out.Reserve(2 * kMaxWrittenSize);
  if (value.IsUuid()) {
    next = WriteUuid(value.AsBytes(), next);
  } else if (value.type() == TypeId::kDate) {
    next = WriteDate(static_cast<int32_t>(value.AsInteger()), next);
  } else if (value.type() == TypeId::kTimestampNtz) {
    next = WriteTimestamp(value.AsInteger(), next);
  } else {
    const int32_t offset = zone.OffsetAt(value.AsInteger());
    next = WriteZoneOffset(offset - (offset % 60), WriteTimestamp(zone.ToLocal(value.AsInteger()), next));
  }
  out.Commit(next);
  out.Append('"');
}

void WriteParts(VariantView::Parts parts, bool is_object, const TimeZone& zone, TextOutput& out) {
  out.Append(is_object ? '{' : '[');
  for (size_t index = 0; index < parts.size(); ++index) {
    if (index > 0) out.Append(',');
    if (is_object) {
      WriteJsonString(parts.key(index), JsonEscaping::kMinimal, out);
      out.Append(':');
    }
    WriteVariantJson(parts[index], zone, out);
  }
  out.Append(is_object ? '}' : ']');
}

}  // namespace

bool AddJson(const JsonNode& node, VariantBuilder& builder) {
  const VariantBuilder::Mark mark = builder.Open();
  bool is_good = true;
  switch (node.kind) {
    case JsonKind::kNull:
      builder.AddNull();
      return true;
    case JsonKind::kTrue:
    case JsonKind::kFalse:
      builder.AddBoolean(node.Is(JsonKind::kTrue));
      return true;
    case JsonKind::kInteger:
    case JsonKind::kFraction:
      AddNumber(node, builder);
      return true;
    case JsonKind::kString:
      builder.AddString(node.text());
      return true;
    case JsonKind::kArray:
      node.ForEachElement([&](const JsonNode& element) {
        builder.StartElement();
        is_good = is_good && AddJson(element, builder);
      });
      if (is_good) builder.CloseArray(mark);
      return is_good;
    case JsonKind::kObject:
      node.ForEachMember([&](std::string_view key, const JsonNode& value) {
        builder.StartMember(key);
        is_good = is_good && AddJson(value, builder);
      });
      return is_good && builder.CloseObject(mark);
    default:
      return false;
  }
}

void WriteVariantJson(VariantView value, const TimeZone& zone, TextOutput& out) {
  switch (const TypeId type = value.type()) {
    case TypeId::kNull:
      return out.Append("null");
    case TypeId::kBoolean:
      return out.Append(value.AsBoolean() ? "true" : "false");
    case TypeId::kLong:
      return out.Commit(WriteInteger(value.AsInteger(), out.Reserve(kMaxWrittenSize)));
    case TypeId::kDecimal: {
      const auto [unscaled, scale] = value.AsDecimal();
      return out.Commit(WriteDecimal(unscaled, scale, out.Reserve(kMaxWrittenSize)));
    }
    case TypeId::kFloat:
      return WriteJsonFloat(value.AsFloat(), out);
    case TypeId::kDouble:
      return WriteJsonDouble(value.AsDouble(), out);
    case TypeId::kString:
      return WriteJsonString(value.AsBytes(), JsonEscaping::kMinimal, out);
    case TypeId::kBinary:
      return value.IsUuid() ? WriteQuotedScalar(value, zone, out) : WriteJsonBytes(value.AsBytes(), out);
    case TypeId::kArray:
    case TypeId::kStruct:
      return WriteParts(value.parts(), type == TypeId::kStruct, zone, out);
    default:
      return WriteQuotedScalar(value, zone, out);
  }
}

Vector VariantsToJson(const Vector& variants, const TimeZone& zone) {
  const VectorReader<StringRef> slots(variants);
  VectorBuilder texts(TypeId::kString, variants.size());
  TextOutput text;
  for (size_t row = 0; row < variants.size(); ++row) {
    if (slots.IsNull(row)) {
      texts.AppendNull();
      continue;
    }
    text.Truncate(0);
    WriteVariantJson(VariantView(slots[row].view()), zone, text);
    texts.AppendString(text.view());
  }
  return texts.Finish();
}

}  // namespace firesteel::core
