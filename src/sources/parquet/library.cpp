#include "sources/parquet/library.h"

#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <cstring>

#include "base/memory.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr ErrorClass kBadFooter{"FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "KD001"};
constexpr ErrorClass kFileGone{"FAILED_READ_FILE.FILE_NOT_EXIST", "KD001"};

/// Arrow wants more alignment than the budget gives, so each block is shifted, with the shift in the byte before it.
class Pool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    try {
      auto* block = static_cast<uint8_t*>(MemoryBudget::Allocate(size + alignment));
      const auto shift = static_cast<uint8_t>(alignment - (reinterpret_cast<uintptr_t>(block) % alignment));
      *out = block + shift;
      (*out)[-1] = shift;
      return arrow::Status::OK();
    } catch (const QueryError& error) {
      return arrow::Status::OutOfMemory(error.message());
    }
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** memory) override {
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
    std::memcpy(moved, *memory, std::min(old_size, new_size));
    Free(std::exchange(*memory, moved), old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(uint8_t* memory, int64_t size, int64_t alignment) override {
    MemoryBudget::Free(memory - memory[-1], size + alignment);
  }

  // The budget does the counting.
  int64_t bytes_allocated() const override { return 0; }
  int64_t total_bytes_allocated() const override { return 0; }
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "firesteel"; }
};

}  // namespace

arrow::MemoryPool* BudgetPool() {
  static auto* pool = new Pool;  // Never destroyed, since buffers may outlive any other static.
  return pool;
}

pq::ReaderProperties ReadingProperties() {
  constexpr int64_t kReadAheadBytes = int64_t{32} << 10U;  // What lies in this buffer is copied once more.
  pq::ReaderProperties properties(BudgetPool());
  properties.enable_buffered_stream();
  properties.set_buffer_size(kReadAheadBytes);
  return properties;
}

ParquetFile OpenParquet(const ListedFile& file) {
  const auto opened = arrow::io::ReadableFile::Open(file.path, BudgetPool());
  if (!opened.ok())
    Fail(kFileGone, "{} If it was replaced, read it again or REFRESH TABLE.", opened.status().message());
  if ((*opened)->GetSize().ValueOr(-1) != static_cast<int64_t>(file.size)) {
    Fail(kFailedReadFile, "{} has changed since it was listed. Read it again or REFRESH TABLE.", file.path);
  }
  try {
    return {*opened, pq::ParquetFileReader::Open(*opened, ReadingProperties())};
  } catch (const std::exception& error) {
    FailFromLibrary(error, kBadFooter, Format("{} is not a whole Parquet file", file.path));
  }
}

void FailFromLibrary(const std::exception& error, const ErrorClass& error_class, std::string_view doing) {
  const auto* failed = dynamic_cast<const pq::ParquetStatusException*>(&error);
  if (failed != nullptr && failed->status().IsOutOfMemory()) {
    Fail(kOutOfMemory, "{}: {}", doing, failed->status().message());
  }
  Fail(error_class, "{}: {}", doing, error.what());
}

}  // namespace firesteel::core::parquet_files
