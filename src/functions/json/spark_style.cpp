#include "functions/json/spark_style.h"

#include "column/nested.h"
#include "column/vector_builder.h"
#include "formats/base64.h"
#include "formats/time_formatter.h"
#include "functions/cast.h"
#include "functions/nested_rows.h"

namespace firesteel::core {
namespace {

const Setting<bool> kIgnoresNullFields{"spark.sql.jsonGenerator.ignoreNullFields", "true"};

Vector ToBase64(const Vector& values) {
  const VectorReader<StringRef> bytes(values);
  TextOutput text;
  return BuildRows({{&values, 1}, values.size()}, TypeId::kString, [&](size_t row, VectorBuilder& texts) {
    char* const begin = text.Reserve(Base64Size(bytes[row].size()));
    texts.AppendString({begin, WriteBase64(bytes[row].view(), begin)});
  });
}

JsonStyle::ToText BindKeyText(const DataType& type, const Settings& settings);

/// An array or a struct as "[1,a,null]".
JsonStyle::ToText BindNestedKeyText(const DataType& type, const Settings& settings) {
  std::vector<JsonStyle::ToText> parts;
  for (const Field& field : type.fields()) parts.push_back(BindKeyText(field.type, settings));
  return [parts](const Vector& input) {
    const bool is_struct = input.type().Is(TypeId::kStruct);
    const Vector keys = is_struct ? input : CompactLists(input);
    std::vector<VectorReader<StringRef>> texts;
    for (const JsonStyle::ToText& part : parts) {
      texts.emplace_back(part(is_struct ? StructField(keys, texts.size()) : keys.child()));
    }
    TextOutput text;
    return BuildRows({{&keys, 1}, keys.size()}, TypeId::kString, [&](size_t row, VectorBuilder& results) {
      const size_t count = is_struct ? texts.size() : keys.values<ListEntry>()[row].size;
      text.Truncate(0);
      text.Append('[');
      for (size_t index = 0; index < count; ++index) {
        const VectorReader<StringRef>& part = texts[is_struct ? index : 0];
        const size_t place = is_struct ? row : keys.values<ListEntry>()[row].offset + index;
        if (index > 0) text.Append(',');
        text.Append(part.IsNull(place) ? "null" : part[place].view());
      }
      text.Append(']');
      results.AppendString(text.view());
    });
  };
}

/// Spark prints a key as it stores it, so a date is its number of days.
JsonStyle::ToText BindKeyText(const DataType& type, const Settings& settings) {
  if (type.Is(TypeId::kBinary)) Fail(kUnsupportedFeature, "The keys of a JSON object cannot be BINARY. Use base64().");
  if (type.IsNested()) return BindNestedKeyText(type, settings);
  if (!type.IsDatetime() && !type.IsAnsiInterval() && !type.Is(TypeId::kTime)) {
    return BindCast(type, TypeId::kString, ErrorMode::kLegacy, settings);
  }
  const DataType stored = type.physical() == PhysicalType::kInt32 ? TypeId::kInt : TypeId::kLong;
  return [stored, cast = BindKeyText(stored, settings)](const Vector& keys) { return cast(keys.WithType(stored)); };
}

}  // namespace

JsonStyle SparkJsonStyle(const OptionMap& options, const Settings& settings) {
  const TimeFormatter times(options, settings, TimeFormatter::Fraction::kMillis);
  const auto bind_other_values = [times, &settings](const DataType& type) -> JsonStyle::ToText {
    if (type.IsDatetime()) return [times](const Vector& values) { return times.Format(values); };
    if (type.Is(TypeId::kBinary)) return ToBase64;
    if (type.Is(TypeId::kTime)) Fail(kUnsupportedFeature, "TIME cannot be written as JSON. Cast it to STRING.");
    return BindCast(type, TypeId::kString, ErrorMode::kAnsi, settings);
  };
  const bool only_ascii = options.FindBoolean("writeNonAsciiCharacterAsCodePoint").value_or(false);
  return {.omits_null_fields = options.FindBoolean("ignoreNullFields").value_or(settings.Get(kIgnoresNullFields)),
          .is_pretty = options.FindBoolean("pretty").value_or(false),
          .escaping = only_ascii ? JsonEscaping::kAllButAscii : JsonEscaping::kMinimal,
          .zone = FindTimeZone(options, settings),
          .bind_keys = [&settings](const DataType& type) { return BindKeyText(type, settings); },
          .bind_other_values = bind_other_values};
}

}  // namespace firesteel::core
