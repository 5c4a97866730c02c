#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "exec/pipeline.h"

// Plain functions as parts of a pipeline.
namespace firesteel::core {

/// A morsel that is computed when it is read. What `read` holds is let go afterwards.
struct MorselTask {
  uint32_t partition = 0;
  std::function<void(const BatchCallback& emit)> read;
};

/// The partitions of `tasks` do not descend.
Stream StreamOfTasks(std::vector<MorselTask> tasks, uint32_t partitions = 1);

class CallbackConsumer final : public Consumer {
 public:
  explicit CallbackConsumer(BatchCallback callback) : callback_(std::move(callback)) {}
  Flow Push(Batch batch) override { return callback_(std::move(batch)); }

 private:
  BatchCallback callback_;
};

}  // namespace firesteel::core
