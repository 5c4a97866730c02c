#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// Reads SQL logic tests. docs/testing.md describes the format, and tools/logic_file.py writes it.
namespace firesteel::core {

struct LogicRecord {
  enum class Kind : uint8_t {
    kFile,  ///< Writes `text` to `file_name`.
    kSucceeds,
    kGivesRows,  ///< `expected` is the heading and the rows.
    kFails,      ///< `expected` is what the message must contain.
  };

  Kind kind = Kind::kSucceeds;
  size_t line = 0;
  std::string text;  ///< The SQL, or the file's bytes.
  std::string file_name;
  std::string error_class;  ///< Empty for any.
  std::vector<std::string> expected;
  bool ordered = false;
};

/// Throws std::runtime_error if the file cannot be read, is malformed or has not been recorded.
std::vector<LogicRecord> ReadLogicFile(const std::string& path);

}  // namespace firesteel::core
