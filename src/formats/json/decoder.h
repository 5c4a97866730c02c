#pragma once

#include <cstdint>
#include <span>

#include "column/vector.h"
#include "formats/json/options.h"

// Parsed JSON to columns, one column at a time.
namespace firesteel::core {

/// Whether JSON can be read as this type: the keys of its maps are strings.
bool HasOnlyStringKeys(const DataType& type);

struct DecodedJson {
  Vector values;
  BudgetVector<uint32_t> misfits;  ///< The documents that are malformed or do not wholly fit the type; ascending.
};

/// A row for each document, as Spark's PERMISSIVE mode reads it. `type` is a struct, an array, a map or a variant.
///
/// A nullptr or a blank document gives NULL. A value that does not fit makes NULL the nearest field around it, or else
/// the whole row; but a row that is a struct only has NULL fields. The corrupt-record column is left NULL.
///
/// With `sources`, the tape of the documents, a value that is read as a STRING is spelled as it was written. Their
/// text must then lie in a Buffer, which is padded.
DecodedJson DecodeJson(std::span<const JsonNode* const> documents, const DataType& type, const JsonReadOptions& options,
                       const JsonTape* sources = nullptr);

/// The same for the values of one field of any type, as they are read within their struct.
DecodedJson DecodeJsonField(std::span<const JsonNode* const> values, const DataType& type,
                            const JsonReadOptions& options, const JsonTape* sources);

}  // namespace firesteel::core
