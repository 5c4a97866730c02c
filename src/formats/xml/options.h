#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/record_values.h"

namespace firesteel::core::xml {

/// How fields stand for the parts of an element, in reading and in writing.
struct Mapping {
  std::string attribute_prefix;
  std::string value_tag;  ///< The field for an element's own text.
  std::optional<std::string> null_value;
};

Mapping ParseMapping(const OptionMap& options);

struct ReadOptions : Mapping {
  ValueOptions values;
  std::string corrupt_column;
  std::string wildcard_column;  ///< Receives the elements that have no field.
  bool excludes_attributes = false;
  bool trims = true;
  bool ignores_namespaces = false;
  bool is_case_sensitive = false;
  // For inference.
  bool infers_types = true;
  bool prefers_decimal = false;
  bool prefers_date = true;
  bool prefers_timestamp_ntz = false;

  bool SameName(std::string_view left, std::string_view right) const {
    return left == right || (!is_case_sensitive && EqualsIgnoreCase(left, right));
  }

  /// What the text of an element or attribute stands for. Nothing for NULL.
  std::optional<std::string_view> ValueOf(std::string_view text) const {
    if (trims) text = Trim(text);
    return text == null_value ? std::nullopt : std::optional(text);
  }
};

ReadOptions ParseReadOptions(const OptionMap& options, ParseMode mode, const Settings& settings);

}  // namespace firesteel::core::xml
