#include "formats/json/options.h"

namespace firesteel::core {

JsonReadOptions ParseJsonReadOptions(const OptionMap& options, ParseMode mode, const Settings& settings) {
  options.Refuse("singleVariantColumn");
  options.Refuse("maxNestingDepth", "1000");
  options.Refuse("maxNumLen", "1000");
  options.Refuse("maxStringLen");
  const auto is_set = [&](std::string_view key) { return options.FindBoolean(key).value_or(false); };
  JsonReadOptions read{ParseValueOptions(options, mode, settings)};
  read.dialect = {.single_quotes = options.FindBoolean("allowSingleQuotes").value_or(true),
                  .control_characters = is_set("allowUnquotedControlChars"),
                  .unquoted_names = is_set("allowUnquotedFieldNames"),
                  .comments = is_set("allowComments"),
                  .leading_zeros = is_set("allowNumericLeadingZeros"),
                  .non_numeric_numbers = options.FindBoolean("allowNonNumericNumbers").value_or(true),
                  .any_escape = is_set("allowBackslashEscapingAnyCharacter")};
  read.is_case_sensitive = settings.Get(kCaseSensitive);
  read.corrupt_column = CorruptColumnName(options, settings);
  read.allows_duplicate_variant_keys = settings.Get(kVariantAllowsDuplicateKeys);
  read.primitives_as_strings = is_set("primitivesAsString");
  read.prefers_decimal = is_set("prefersDecimal");
  read.infers_timestamps = is_set("inferTimestamp");
  read.drops_null_fields = is_set("dropFieldIfAllNull");
  return read;
}

}  // namespace firesteel::core
