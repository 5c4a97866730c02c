#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "scheduler/cluster/blobs.h"
#include "scheduler/cluster/output_store.h"
#include "scheduler/cluster/stage_task.h"

namespace firesteel::core {

/// What all tasks of an executor share.
struct ExecutorParts {
  ExecutorId id;
  Peers& peers;
  OutputStore outputs;
  BlobCache blobs{peers};
};

/// What the tasks of one stage on an executor share.
struct LoadedStage {
  LoadedStage(messages::StageCode code, const std::filesystem::path& folder);

  const messages::StageCode code;
  const Settings settings;
  const std::shared_ptr<ScratchFile> file;
  std::timed_mutex loading;
  std::unique_ptr<StageProgram> program;  ///< Set once, under `loading`.
};

/// An attempt on its executor.
class RunningTask final : public StageTask {
 public:
  using InputLocations = std::vector<std::shared_ptr<const messages::Locations>>;

  RunningTask(ExecutorParts& executor, std::shared_ptr<LoadedStage> stage, InputLocations inputs,
              messages::Launch launch);

  /// Gives the last report, whatever happens.
  messages::Report Run();

  /// After a success, unless the stage's output goes to the driver.
  std::shared_ptr<const TaskOutput> TakeOutput() { return std::move(output_); }

  const TaskIdentity& identity() const override { return identity_; }
  const std::string& argument() const override { return launch_.argument(); }
  QueryContext& context() override { return context_; }
  Flow Read(uint32_t input, IndexRange tasks, IndexRange partitions, const OutputCallback& consume) override;
  void Write(uint32_t partition, Buffer bytes, uint64_t rows) override;
  void Update(int64_t key, std::string update) override;
  Buffer ReadBlob(int64_t id) override;
  void CountInput(uint64_t bytes) override { input_bytes_ += bytes; }

 private:
  void RunProgram();
  void Keep(uint32_t partition, Buffer bytes);
  void SendToDriver(const Buffer& bytes);

  ExecutorParts& executor_;
  const std::shared_ptr<LoadedStage> stage_;
  const InputLocations inputs_;
  const messages::Launch launch_;
  TaskIdentity identity_;
  QueryContext context_;
  std::atomic<uint64_t> input_bytes_ = 0;
  std::atomic<uint64_t> bytes_read_ = 0;

  std::mutex mutex_;  ///< Guards what follows.
  messages::Report report_;
  size_t unsent_bytes_ = 0;
  messages::Success success_;
  std::optional<messages::LostInput> lost_input_;
  std::shared_ptr<TaskOutput> output_;
  std::vector<uint64_t> partition_bytes_;
};

}  // namespace firesteel::core
