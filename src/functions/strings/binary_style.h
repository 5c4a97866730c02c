#pragma once

#include <cstdint>
#include <string_view>

#include "base/settings.h"
#include "column/vector.h"
#include "functions/string_writer.h"

// How show(), to_csv and to_xml print binary values.
namespace firesteel::core {

enum class BinaryStyle : uint8_t {
  kHexDiscrete,  ///< [48 69]
  kHex,          ///< 4869
  kBase64,       ///< SGk
  kBasic,        ///< [72, 105]
  kUtf8,         ///< Hi
};

/// From spark.sql.binaryOutputStyle.
BinaryStyle SessionBinaryStyle(const Settings& settings);

void AppendBinary(std::string_view bytes, BinaryStyle style, StringWriter& out);

/// `values` with each binary value at any depth as a STRING.
Vector BinariesToText(const Vector& values, BinaryStyle style);

}  // namespace firesteel::core
