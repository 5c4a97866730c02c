#include "functions/string_writer.h"

#include "column/string_heap.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kStringTooLong{"EXCEED_LIMIT_LENGTH", "54006", ErrorKind::kRuntime};
constexpr size_t kFirstCapacity = 256;

}  // namespace

void StringWriter::Grow(size_t more) {
  if (more > StringHeap::kMaxStringSize - size_) {
    Fail(kStringTooLong, "The result would be longer than the {} bytes that one value can hold.",
         StringHeap::kMaxStringSize);
  }
  const size_t doubled = std::clamp(bytes_.size() * 2, kFirstCapacity, StringHeap::kMaxStringSize);
  Buffer larger = Buffer::Allocate(std::max(size_ + more, doubled));
  std::copy_n(bytes_.data(), size_, larger.mutable_data());
  bytes_ = std::move(larger);
}

}  // namespace firesteel::core
