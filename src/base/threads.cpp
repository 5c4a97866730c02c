#include "base/threads.h"

#include <malloc.h>
#include <mimalloc.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/idle_memory.h"
#include "base/serial_time.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoThread{"UNABLE_TO_START_THREAD", "53000"};

/// Only the pages that are touched take memory.
constexpr size_t kStackBytes = size_t{256} << 20U;

thread_local bool is_pooled_thread = false;

/// One call of RunInParallel.
class Job {
 public:
  Job(const std::function<void(size_t)>& work, size_t workers, size_t pooled_workers)
      : work_(work), timer_(SerialTimer::OfThisThread()), unfinished_(workers), running_(pooled_workers) {
    if (timer_ != nullptr) timer_->AddWorkers(static_cast<ptrdiff_t>(workers) - 1);
  }

  void Run(size_t worker) {
    SerialTimer* const before = std::exchange(SerialTimer::OfThisThread(), timer_);
    try {
      work_(worker);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
    SerialTimer::OfThisThread() = before;
    // The caller goes on in the last worker's place.
    if (timer_ != nullptr && --unfinished_ > 0) timer_->AddWorkers(-1);
  }

  void Done() {
    const std::scoped_lock lock(mutex_);
    if (--running_ == 0) all_done_.notify_one();
  }

  void Wait() {
    std::unique_lock lock(mutex_);
    all_done_.wait(lock, [&] { return running_ == 0; });
    if (error_) std::rethrow_exception(error_);
  }

 private:
  const std::function<void(size_t)>& work_;
  SerialTimer* timer_;
  std::atomic<size_t> unfinished_;
  std::mutex mutex_;
  std::condition_variable all_done_;
  size_t running_;
  std::exception_ptr error_;
};

/// A thread that lives as long as the process, and sleeps between jobs.
class PooledThread {
 public:
  /// Takes `count` sleeping threads, starting more if there are too few.
  static std::vector<PooledThread*> Acquire(size_t count) {
    Pool& pool = ThePool();
    const std::scoped_lock lock(pool.mutex);
    while (pool.idle.size() < count) pool.idle.push_back(Start());
    std::vector<PooledThread*> threads(pool.idle.rbegin(), pool.idle.rbegin() + static_cast<ptrdiff_t>(count));
    pool.idle.resize(pool.idle.size() - count);
    return threads;
  }

  static size_t IdleCount() {
    const std::scoped_lock lock(ThePool().mutex);
    return ThePool().idle.size();
  }

  /// `job` is told when `task` has run, unless it is nullptr.
  void Assign(std::function<void()> task, Job* job) {
    {
      const std::scoped_lock lock(mutex_);
      task_ = std::move(task);
      job_ = job;
    }
    assigned_.notify_one();
  }

 private:
  struct Pool {
    std::mutex mutex;
    std::vector<PooledThread*> idle;
  };

  /// Never destroyed, since its threads are still there when the process exits.
  static Pool& ThePool() {
    static auto* const kPool = new Pool;
    return *kPool;
  }

  static PooledThread* Start() {
    auto thread = std::make_unique<PooledThread>();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t handle{};
    const auto main = [](void* self) -> void* { static_cast<PooledThread*>(self)->Serve(); };
    const int error = pthread_create(&handle, &attributes, main, thread.get());
    pthread_attr_destroy(&attributes);
    if (error != 0) Fail(kNoThread, "A thread could not be started: {}.", std::generic_category().message(error));
    return thread.release();
  }

  [[noreturn]] void Serve() {
    is_pooled_thread = true;
    while (true) {
      std::unique_lock lock(mutex_);
      assigned_.wait(lock, [&] { return task_ != nullptr; });
      Job* job = job_;
      std::function<void()> task = std::exchange(task_, nullptr);
      lock.unlock();

      task();
      task = nullptr;  // What it holds may need this stack to be destroyed, and must not wait for the next task.
      ReturnToPool();  // First, so that the caller's next job finds this thread instead of starting another.
      if (job != nullptr) job->Done();
    }
  }

  void ReturnToPool() {
    const std::scoped_lock lock(ThePool().mutex);
    ThePool().idle.push_back(this);
  }

  std::mutex mutex_;
  std::condition_variable assigned_;
  std::function<void()> task_;
  Job* job_ = nullptr;
};

}  // namespace

size_t AvailableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return 1;
  return CPU_COUNT(&cores);
}

void RunInParallel(size_t workers, const std::function<void(size_t worker)>& work) {
  if (workers == 0) return;
  const size_t first_pooled = is_pooled_thread ? 1 : 0;
  Job job(work, workers, workers - first_pooled);
  size_t worker = first_pooled;
  for (PooledThread* thread : PooledThread::Acquire(workers - first_pooled)) {
    thread->Assign([&job, index = worker++] { job.Run(index); }, &job);
  }
  if (is_pooled_thread) job.Run(0);
  job.Wait();
}

void ParallelFor(size_t workers, size_t count, const std::function<void(size_t index)>& work) {
  std::atomic<size_t> next = 0;
  RunInParallel(std::min(workers, count), [&](size_t /*worker*/) {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

void RunOnDeepStack(const std::function<void()>& work) {
  RunInParallel(1, [&](size_t /*worker*/) { work(); });
}

void ReturnFreedMemory() {
  // The allocator keeps freed pages with the thread that used them, until that thread next allocates.
  RunInParallel(PooledThread::IdleCount() + 1, [](size_t /*worker*/) { mi_collect(/*force=*/true); });
  mi_collect(/*force=*/true);
  malloc_trim(0);
}

void StartInBackground(std::function<void()> work) {
  PooledThread::Acquire(1).front()->Assign(std::move(work), nullptr);
}

}  // namespace firesteel::core
