#include "base/memory.h"

#include <mimalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/cgroups.h"
#include "base/memory_reclaim.h"

namespace firesteel::core {
namespace {

/// Threads reserve from the shared counter in steps, so that small allocations touch no shared memory. What many
/// threads have reserved must still be little of a small budget.
constexpr size_t kLargestReservationStep = size_t{1} << 20U;
constexpr size_t kLeastStepsInBudget = 2048;

/// The rest is left for stacks, plans, the allocator's slack and other processes.
constexpr double kShareOfMachine = 0.8;

std::atomic<size_t> reserved_bytes = 0;
std::atomic<MemoryReclaimer> reclaimer = nullptr;

size_t MachineMemory() {
  const size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return std::min(bytes, CgroupMemoryLimit());
}

std::atomic<size_t>& LimitBytes() {
  static std::atomic<size_t> limit = static_cast<size_t>(static_cast<double>(MachineMemory()) * kShareOfMachine);
  return limit;
}

[[noreturn]] void FailOutOfMemory(size_t wanted) {
  Fail(kOutOfMemory,
       "The query needs {} more bytes, but {} of the {} MiB memory budget are in use. Raise it with --memory. Large "
       "inputs spill to disk, but the state of one group, as of collect_list(), must fit.",
       wanted, MemoryBudget::Used() >> 20U, MemoryBudget::Limit() >> 20U);
}

/// What one thread has reserved and not yet handed out.
class ThreadCredit {
 public:
  ThreadCredit() = default;
  ThreadCredit(const ThreadCredit&) = delete;
  ThreadCredit& operator=(const ThreadCredit&) = delete;
  ~ThreadCredit() { reserved_bytes -= std::exchange(credit_, 0); }

  void Spend(size_t bytes) {
    while (bytes > credit_) Reserve(bytes);
    credit_ -= bytes;
    net_bytes_ += static_cast<int64_t>(bytes);
  }

  void Refund(size_t bytes) {
    credit_ += bytes;
    net_bytes_ -= static_cast<int64_t>(bytes);
    if (credit_ > 2 * usual_step_) reserved_bytes -= std::exchange(credit_, usual_step_) - usual_step_;
  }

  int64_t net_bytes() const { return net_bytes_; }

 private:
  /// Either adds to the credit, or makes room for another try.
  void Reserve(size_t bytes) {
    const size_t limit = MemoryBudget::Limit();
    if (bytes > limit) FailOutOfMemory(bytes);
    usual_step_ = std::min(kLargestReservationStep, limit / kLeastStepsInBudget);
    const size_t step = std::max(bytes - credit_, usual_step_);
    if (reserved_bytes.fetch_add(step) + step <= limit) {
      credit_ += step;
      return;
    }
    reserved_bytes -= step;
    const MemoryReclaimer reclaim = reclaimer;
    // Another thread may have reclaimed the last of it meanwhile.
    if ((reclaim == nullptr || !reclaim(step)) && reserved_bytes + step > limit) FailOutOfMemory(bytes);
  }

  size_t credit_ = 0;
  size_t usual_step_ = 0;
  int64_t net_bytes_ = 0;
};

thread_local ThreadCredit thread_credit;

/// Huge pages spare a large table most of its page faults and TLB misses. The kernel is free to refuse.
void AskForHugePages(void* memory, size_t bytes) {
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20U;
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
  if (bytes < skipped + kHugePage) return;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

#ifdef FIRESTEEL_SANITIZED
// Sanitizers see only the system's allocator.
constexpr auto kAllocate = std::malloc;
constexpr auto kFree = std::free;
#else
constexpr auto kAllocate = mi_malloc;
constexpr auto kFree = mi_free;
#endif

}  // namespace

void* MemoryBudget::Allocate(size_t bytes) {
  thread_credit.Spend(bytes);
  void* memory = kAllocate(bytes + kPadding);
  if (memory == nullptr) {
    thread_credit.Refund(bytes);
    Fail(kOutOfMemory, "The operating system refused {} more bytes of memory.", bytes);
  }
  AskForHugePages(memory, bytes);
  return memory;
}

void MemoryBudget::Free(void* memory, size_t bytes) noexcept {
  kFree(memory);
  thread_credit.Refund(bytes);
}

size_t MemoryBudget::Limit() { return LimitBytes(); }
void MemoryBudget::SetLimit(size_t bytes) { LimitBytes() = bytes; }
size_t MemoryBudget::Used() { return reserved_bytes; }

void SetMemoryReclaimer(MemoryReclaimer reclaim) { reclaimer = reclaim; }

bool MakeRoomFor(size_t bytes) {
  const size_t limit = MemoryBudget::Limit();
  if (bytes > limit) return false;
  for (size_t used = reserved_bytes; used + bytes > limit; used = reserved_bytes) {
    const MemoryReclaimer reclaim = reclaimer;
    if (reclaim == nullptr || !reclaim(used + bytes - limit)) return false;
  }
  return true;
}

int64_t NetBytesOfThisThread() { return thread_credit.net_bytes(); }

Buffer Buffer::AllocateBytes(size_t bytes) {
  // A batch's buffers are many and short-lived, so each shares one allocation with its count of owners.
  constexpr size_t kLargestOfBatch = size_t{128} << 10U;
  if (bytes <= kLargestOfBatch) {
    struct alignas(16) Unit {};
    const size_t units = ((bytes + MemoryBudget::kPadding) / sizeof(Unit)) + 1;
    auto owner = std::allocate_shared_for_overwrite<Unit[]>(BudgetAllocator<Unit>(), units);
    auto* memory = reinterpret_cast<char*>(owner.get());
    return {std::shared_ptr<char>(std::move(owner), memory), bytes};
  }
  auto* memory = static_cast<char*>(MemoryBudget::Allocate(bytes));
  return {std::shared_ptr<char>(memory, [bytes](char* owned) { MemoryBudget::Free(owned, bytes); }), bytes};
}

Buffer Buffer::ZeroedBytes(size_t bytes) {
  Buffer buffer = AllocateBytes(bytes);
  std::memset(buffer.mutable_data(), 0, bytes);
  return buffer;
}

}  // namespace firesteel::core
