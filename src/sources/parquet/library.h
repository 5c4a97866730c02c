#pragma once

#include <exception>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "sources/file_system.h"
#include "sources/module_support.h"

namespace arrow {
class MemoryPool;
namespace io {
class RandomAccessFile;
}
}  // namespace arrow
namespace parquet {
class ParquetFileReader;
class ReaderProperties;
}  // namespace parquet

// Apache's Parquet library parses footers and page headers, decompresses, and writes. Decoding is ours.
namespace firesteel::core::parquet_files {

namespace pq = ::parquet;

/// Draws on the memory budget.
arrow::MemoryPool* BudgetPool();

pq::ReaderProperties ReadingProperties();

struct ParquetFile {
  std::shared_ptr<const InputFile> input;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes;  ///< `input`, for the library.
  std::shared_ptr<pq::ParquetFileReader> reader;
};

/// Reads the footer. Throws if the file is no whole Parquet file, or is not the one that was listed.
ParquetFile OpenParquet(const ListedFile& file);

/// Throws what the library threw as a QueryError.
[[noreturn]] void FailFromLibrary(const std::exception& error, const ErrorClass& error_class, std::string_view doing);

/// Runs `action`, and reports what the library or FailCorrupt throws as a fault of this file.
template <typename Action>
decltype(auto) NamingFile(const ListedFile& file, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const QueryError&) {
    throw;
  } catch (const std::exception& error) {
    FailFromLibrary(error, kFailedReadFile, Format("Cannot read the Parquet file {}", file.path));
  }
}

}  // namespace firesteel::core::parquet_files
