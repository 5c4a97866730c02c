#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/record_values.h"
#include "plan/data_source.h"

// The format `hive`: the text files of Hive's tables. Its options are the properties of their SerDe.
namespace firesteel::core::hive_files {

enum class Serde : uint8_t { kDelimited, kOpenCsv, kJson };

struct TextOptions {
  Serde serde = Serde::kDelimited;
  ParseMode mode = ParseMode::kFailFast;
  /// Between fields, between the parts of a field, and so on inwards. A map uses two.
  std::string separators;
  std::optional<char> escape;
  char quote = '"';
  std::string null_text;
  bool last_takes_rest = false;
  uint64_t header_lines = 0;
};

/// Throws for a SerDe, a file format or a property that is not supported.
TextOptions ParseTextOptions(const std::vector<Option>& given);

/// Throws unless files with these options can hold the columns.
void CheckColumns(const Schema& schema, const TextOptions& options);

/// If the options of the format `hive` name Parquet, ORC or Avro, that becomes the format, and they are removed.
void UseOwnFormat(std::string& format, std::vector<Option>& options);

/// Whether Hive takes every column of such a table for a STRING, whatever type it is given.
bool HasOnlyStrings(const std::string& format, const std::vector<Option>& options);

}  // namespace firesteel::core::hive_files
