#pragma once

#include <span>

#include "base/error.h"
#include "plan/data_source.h"

namespace firesteel::core {

inline constexpr ErrorClass kFileVanished{"FAILED_READ_FILE.FILE_NOT_EXIST", "KD001"};

/// A fault in the text of a file that is otherwise sound. The option `mode` rules these, not ignoreCorruptFiles.
class RecordError : public QueryError {
 public:
  using QueryError::QueryError;
};

[[noreturn]] void FailVanished(std::string_view path);
[[noreturn]] void FailChanged(std::string_view path);

/// The options ignoreMissingFiles and ignoreCorruptFiles, else the settings of those names.
class IgnoredFaults {
 public:
  IgnoredFaults(std::span<const Option> options, const Settings& settings);

  /// Whether the rest of the file is skipped after this error.
  bool Covers(const QueryError& error) const;

 private:
  bool missing_files_;
  bool corrupt_files_;
};

}  // namespace firesteel::core
