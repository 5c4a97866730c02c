#include "sources/orc/library.h"

#include <google/protobuf/unknown_field_set.h>

#include <cstring>

#include "base/memory.h"
#include "sources/module_support.h"

namespace firesteel::core::orc_files {
namespace {

using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;

/// The library frees a block without telling its size, so that is kept before it.
class Pool final : public orc::MemoryPool {
 public:
  char* malloc(uint64_t size) override {
    if (size > kLargestBlock) FailCorrupt("it asks for an impossible amount of memory");
    size += kHeaderBytes;
    auto* const block = static_cast<char*>(MemoryBudget::Allocate(size));
    std::memcpy(block, &size, sizeof(size));
    return block + kHeaderBytes;
  }

  void free(char* memory) override {
    if (memory == nullptr) return;
    uint64_t size = 0;
    std::memcpy(&size, memory - kHeaderBytes, sizeof(size));
    MemoryBudget::Free(memory - kHeaderBytes, size);
  }

 private:
  static constexpr size_t kHeaderBytes = 16;
  static constexpr uint64_t kLargestBlock = uint64_t{1} << 33U;
};

class FileInput final : public orc::InputStream {
 public:
  FileInput(const ListedFile& file, std::shared_ptr<const InputFile> input)
      : input_(std::move(input)), path_(file.path), size_(file.size) {}

  uint64_t getLength() const override { return size_; }
  uint64_t getNaturalReadSize() const override { return uint64_t{256} << 10U; }
  const std::string& getName() const override { return path_; }

  void read(void* bytes, uint64_t length, uint64_t offset) override {
    if (offset > size_ || length > size_ - offset) FailCorrupt("it refers to bytes past its end");
    input_->Read(offset, {static_cast<char*>(bytes), length});
  }

 private:
  std::shared_ptr<const InputFile> input_;
  std::string path_;
  uint64_t size_;
};

const UnknownField* FindField(const UnknownFieldSet& message, int number, UnknownField::Type type) {
  for (int index = 0; index < message.field_count(); ++index) {
    const UnknownField& field = message.field(index);
    if (field.number() == number && field.type() == type) return &field;
  }
  return nullptr;
}

orc::MemoryPool& BudgetPool() {
  static auto* pool = new Pool;  // Never destroyed, since buffers may outlive any other static.
  return *pool;
}

}  // namespace

std::unique_ptr<orc::Reader> OpenOrc(const ListedFile& file, std::shared_ptr<const InputFile> input) {
  orc::ReaderOptions options;
  options.setMemoryPool(BudgetPool());
  std::unique_ptr<orc::Reader> reader = orc::createReader(std::make_unique<FileInput>(file, std::move(input)), options);
  if (reader->getType().getKind() != orc::STRUCT) FailCorrupt("its rows are not structs");
  return reader;
}

// The library has no accessor for this field of the footer.
Calendar CalendarOf(const orc::Reader& reader) {
  constexpr int kFooterField = 2;
  constexpr int kCalendarField = 11;
  constexpr uint64_t kProlepticGregorian = 2;
  UnknownFieldSet tail;
  UnknownFieldSet footer;
  const bool has_tail = tail.ParseFromString(reader.getSerializedFileTail());
  const UnknownField* stored = has_tail ? FindField(tail, kFooterField, UnknownField::TYPE_LENGTH_DELIMITED) : nullptr;
  if (stored == nullptr || !footer.ParseFromString(stored->length_delimited())) FailCorrupt("its footer is damaged");
  const UnknownField* calendar = FindField(footer, kCalendarField, UnknownField::TYPE_VARINT);
  return calendar != nullptr && calendar->varint() == kProlepticGregorian ? Calendar::kGregorian : Calendar::kJulian;
}

}  // namespace firesteel::core::orc_files
