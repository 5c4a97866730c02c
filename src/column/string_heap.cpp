#include "column/string_heap.h"

#include <algorithm>

namespace firesteel::core {
namespace {

constexpr ErrorClass kStringTooLong{"EXCEED_LIMIT_LENGTH", "54000", ErrorKind::kRuntime};
constexpr size_t kFirstBlockBytes = 256;
constexpr size_t kLargestBlockBytes = size_t{4} << 20U;

}  // namespace

void StringHeap::AddBlock(size_t at_least) {
  if (at_least > kMaxStringSize) {
    Fail(kStringTooLong, "A string of {} bytes is longer than the limit of {}.", at_least, kMaxStringSize);
  }
  const size_t usual = blocks_.empty() ? kFirstBlockBytes : std::min(4 * blocks_.back().size(), kLargestBlockBytes);
  blocks_.push_back(Buffer::Allocate(std::max(usual, at_least)));
  next_ = blocks_.back().mutable_data();
  remaining_ = blocks_.back().size();
}

}  // namespace firesteel::core
