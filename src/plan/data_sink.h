#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"

// How data leaves a plan for files.
namespace firesteel::core {

/// What a write does if its path exists.
enum class SaveMode : uint8_t { kErrorIfExists, kAppend, kOverwrite, kIgnore };

/// What `df.write` says.
struct WriteRequest {
  std::string format;
  std::string path;  ///< A folder. When empty, the option `path` names it.
  SaveMode mode = SaveMode::kErrorIfExists;
  std::vector<Option> options;
  std::vector<std::string> partition_by;
};

/// Where the bytes of one file go.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void Write(std::string_view bytes) = 0;
};

/// Encodes the rows of one file. Belongs to one thread.
class FileEncoder {
 public:
  virtual ~FileEncoder() = default;
  virtual void Append(const Batch& batch) = 0;
  virtual void Finish() {}
};

/// A format, with the schema and the options of one write. Thread-safe.
class FileEncoding {
 public:
  virtual ~FileEncoding() = default;

  /// Such as ".csv".
  virtual std::string Extension() const = 0;

  /// `file` outlives the encoder.
  virtual std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const = 0;
};

/// A constant of this type makes a format writable at start-up. Folders, modes and commits are not its concern.
class DataSinkFormat {
 public:
  /// `schema` lacks the partition columns. A bad type or option is an error here, before anything is written.
  using Prepare = std::unique_ptr<FileEncoding> (*)(const Schema& schema, const std::vector<Option>& options,
                                                    const Settings& settings);
  DataSinkFormat(std::string_view name, Prepare prepare);
};

/// Throws if no format has this name.
DataSinkFormat::Prepare FindDataSink(std::string_view format);

}  // namespace firesteel::core
