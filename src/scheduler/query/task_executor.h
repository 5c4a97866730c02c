#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "exec/executor.h"
#include "scheduler/query/task_plan.h"

namespace firesteel::core {

/// What the tasks of one stage on one executor share. Thread-safe.
class LoadedFragments {
 public:
  explicit LoadedFragments(StagePlan plan) : plan_(std::move(plan)) {}

  const Exchange& exchange() const { return plan_.exchange; }
  const PlanPtr& fragment(uint32_t number) const;
  uint32_t InputOf(uint32_t stage) const;

  /// The stage that an object is made of, and the partition of its keys, or 0 for its rows.
  using Key = std::pair<uint32_t, uint32_t>;

  /// What `make` gave the first task that asked for `key`. Others wait for that one, and take over if it fails.
  template <typename T>
  std::shared_ptr<T> Shared(const Key& key, const QueryContext& context,
                            const std::function<std::shared_ptr<T>()>& make) {
    return std::static_pointer_cast<T>(SharedObject(key, context, make));
  }

 private:
  struct Slot {
    std::timed_mutex turn;
    std::shared_ptr<void> object;
  };

  std::shared_ptr<void> SharedObject(const Key& key, const QueryContext& context,
                                     const std::function<std::shared_ptr<void>()>& make);

  const StagePlan plan_;
  std::mutex mutex_;
  std::map<Key, Slot> slots_;  ///< Guarded by mutex_.
};

/// Runs a fragment with its holes filled, on one thread. The operators of plan/fragment_nodes.h run in no other
/// Executor.
class TaskExecutor final : public Executor {
 public:
  /// The arguments outlive it.
  TaskExecutor(LoadedFragments& stage, StageTask& task, const FragmentRun& run)
      : Executor(task.context()), stage_(stage), task_(task), run_(run) {}

  LoadedFragments& stage() const { return stage_; }
  StageTask& task() const { return task_; }
  const PlanPtr& fragment() const { return stage_.fragment(run_.fragment); }
  const Filling& FillingOf(uint32_t hole) const;

  void RunInto(const Sink& sink) { Run(Start(fragment()), sink); }
  Flow RunInto(const BatchCallback& emit);

  /// For as long as the executor lives.
  const PlanPtr& Keep(PlanPtr plan) { return kept_.emplace_back(std::move(plan)); }

 private:
  LoadedFragments& stage_;
  StageTask& task_;
  const FragmentRun& run_;
  std::deque<PlanPtr> kept_;
};

}  // namespace firesteel::core
