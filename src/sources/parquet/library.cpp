#include "sources/parquet/library.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

#include "base/memory.h"
#include "plan/kept_footers.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr ErrorClass kBadFooter{"FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "KD001"};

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

/// The library reads only at offsets. The file's errors pass through it as exceptions.
class LibraryInput final : public arrow::io::RandomAccessFile {
 public:
  LibraryInput(std::shared_ptr<const InputFile> file, uint64_t size)
      : file_(std::move(file)), size_(static_cast<int64_t>(size)) {}

  arrow::Result<int64_t> GetSize() override { return size_; }

  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, void* bytes) override {
    ARROW_ASSIGN_OR_RAISE(size, SizeWithin(offset, size));
    file_->Read(offset, {static_cast<char*>(bytes), static_cast<size_t>(size)});
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(size, SizeWithin(offset, size));
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes, arrow::AllocateBuffer(size, BudgetPool()));
    ARROW_RETURN_NOT_OK(ReadAt(offset, size, bytes->mutable_data()));
    return bytes;
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Status Seek(int64_t /*offset*/) override { return NoCursor(); }
  arrow::Result<int64_t> Tell() const override { return NoCursor(); }
  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*bytes*/) override { return NoCursor(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*size*/) override { return NoCursor(); }

 private:
  static arrow::Status NoCursor() { return arrow::Status::NotImplemented("the file has no cursor"); }

  arrow::Result<int64_t> SizeWithin(int64_t offset, int64_t size) const {
    if (offset < 0 || size < 0 || offset > size_) return arrow::Status::IOError("it refers to bytes past its end");
    return std::min(size, size_ - offset);
  }

  std::shared_ptr<const InputFile> file_;
  int64_t size_;
};

/// The footers that a running query still holds. Thread-safe.
class FootersInUse {
 public:
  std::shared_ptr<pq::FileMetaData> Find(const ListedFile& file) {
    const std::scoped_lock lock(mutex_);
    const auto found = footers_.find(KeyOf(file));
    return found != footers_.end() ? found->second.lock() : nullptr;
  }

  void Add(const ListedFile& file, const std::shared_ptr<pq::FileMetaData>& footer) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(footers_, [](const auto& entry) { return entry.second.expired(); });
    footers_[KeyOf(file)] = footer;
  }

 private:
  using Key = std::tuple<std::string, StoreId, uint64_t, int64_t>;

  static Key KeyOf(const ListedFile& file) { return {file.path, file.store, file.size, file.modified_nanos}; }

  std::mutex mutex_;
  std::map<Key, std::weak_ptr<pq::FileMetaData>> footers_;
};

std::shared_ptr<pq::ParquetFileReader> OpenReader(const ListedFile& file, const std::shared_ptr<LibraryInput>& bytes) {
  static FootersInUse in_use;
  const std::shared_ptr<pq::FileMetaData> known = in_use.Find(file);
  std::shared_ptr<pq::ParquetFileReader> reader = pq::ParquetFileReader::Open(bytes, ReadingProperties(), known);
  if (known == nullptr) in_use.Add(file, reader->metadata());
  KeptFooters::Add(reader->metadata());
  return reader;
}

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
  const std::shared_ptr<const InputFile> input = OpenInputFile(file);
  const auto bytes = std::make_shared<LibraryInput>(input, file.size);
  try {
    return {input, bytes, OpenReader(file, bytes)};
  } catch (const QueryError&) {
    throw;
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
