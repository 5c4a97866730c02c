#include "formats/xml/options.h"

#include "formats/datetime_settings.h"

namespace firesteel::core::xml {

Mapping ParseMapping(const OptionMap& options) {
  Mapping mapping{.attribute_prefix = options.Find("attributePrefix").value_or("_"),
                  .value_tag = options.Find("valueTag").value_or("_VALUE"),
                  .null_value = options.Find("nullValue")};
  if (mapping.value_tag.empty() || mapping.value_tag == mapping.attribute_prefix) {
    FailInvalidOption("valueTag", mapping.value_tag, "a name that differs from attributePrefix");
  }
  for (const std::string_view key : {"rowTag", "rootTag"}) {
    const std::optional<std::string> tag = options.Find(key);
    if (tag && (tag->empty() || tag->starts_with('<') || tag->ends_with('>'))) {
      FailInvalidOption(key, *tag, "a name without angle brackets");
    }
  }
  return mapping;
}

ReadOptions ParseReadOptions(const OptionMap& options, ParseMode mode, const Settings& settings) {
  options.Refuse("rowValidationXSDPath");
  options.Refuse("singleVariantColumn");
  ReadOptions read{ParseMapping(options)};
  read.values = ParseValueOptions(options, mode, settings);
  read.corrupt_column = CorruptColumnName(options, settings);
  read.wildcard_column = options.Find("wildcardColName").value_or("xs_any");
  read.excludes_attributes = options.FindBoolean("excludeAttribute").value_or(false);
  read.trims = options.FindBoolean("ignoreSurroundingSpaces").value_or(true);
  read.ignores_namespaces = options.FindBoolean("ignoreNamespace").value_or(false);
  read.is_case_sensitive = settings.Get(kCaseSensitive);
  read.infers_types = options.FindBoolean("inferSchema").value_or(true);
  read.prefers_decimal = options.FindBoolean("prefersDecimal").value_or(false);
  read.prefers_date = options.FindBoolean("preferDate").value_or(true);
  read.prefers_timestamp_ntz = DefaultTimestampType(settings) == TypeId::kTimestampNtz;
  if (read.prefers_date && !read.values.date_format.pattern) {
    read.values.date_format = {.pattern = DatetimePattern("yyyy-MM-dd", DatetimePattern::Use::kParse),
                               .text = "yyyy-MM-dd",
                               .falls_back_to_cast = false};
  }
  return read;
}

}  // namespace firesteel::core::xml
