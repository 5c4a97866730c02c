#pragma once

#include <optional>
#include <string>

#include "formats/option_map.h"
#include "functions/cast.h"

namespace firesteel::core {

/// What from_avro and its kin need of the Avro module, which has one of these as `extern "C" kFiresteelAvroValues`.
struct AvroValues {
  struct Decoder {
    DataType type;
    CastKernel decode;
  };

  /// For values that were written under `schema`. With `is_lenient`, one that cannot be read becomes NULL.
  Decoder (*bind_decoder)(const std::string& schema, const OptionMap& options, bool is_lenient,
                          const Settings& settings);

  /// Without a schema, values have the one that the writer of files would give them.
  CastKernel (*bind_encoder)(const Field& column, const std::optional<std::string>& schema, const Settings& settings);
};

}  // namespace firesteel::core
