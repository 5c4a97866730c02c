#pragma once

#include <string>

#include "formats/json/tape.h"
#include "formats/record_values.h"

namespace firesteel::core {

/// Whether a VARIANT keeps the last value of a repeated key, rather than refusing the object.
inline const Setting<bool> kVariantAllowsDuplicateKeys{"spark.sql.variant.allowDuplicateKeys", "false"};

struct JsonReadOptions : ValueOptions {
  JsonDialect dialect;
  std::string corrupt_column;
  bool allows_duplicate_variant_keys = false;

  // For inference.
  bool primitives_as_strings = false;
  bool prefers_decimal = false;
  bool infers_timestamps = false;
  bool drops_null_fields = false;
  bool is_case_sensitive = false;
};

/// Throws if an option is invalid, or would change the result and is not implemented.
JsonReadOptions ParseJsonReadOptions(const OptionMap& options, ParseMode mode, const Settings& settings);

}  // namespace firesteel::core
