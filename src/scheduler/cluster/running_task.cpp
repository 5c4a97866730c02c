#include "scheduler/cluster/running_task.h"

#include <map>
#include <utility>

#include "base/hash.h"
#include "exec/shipped_files.h"
#include "scheduler/cluster/output_reader.h"
#include "scheduler/cluster/output_sizes.h"
#include "scheduler/materialize.h"

namespace firesteel::core {
namespace {

/// Results leave for the driver whenever there are this many.
constexpr size_t kReportBytes = size_t{1} << 20U;

std::map<std::string_view, StageKind::Load>& Kinds() {
  static std::map<std::string_view, StageKind::Load> kinds;
  return kinds;
}

Settings TaskSettings(const messages::StageCode& code, const std::string& folder) {
  Settings settings;
  for (const messages::Pair& setting : code.settings()) settings.Set(setting.key(), setting.value());
  settings.Set(kThreads.key(), "1");
  settings.Set(kLocalFolders.key(), folder);
  settings.Set(kExecutorFolderKey, folder);
  return settings;
}

Settings WithCores(Settings settings, uint32_t cores) {
  settings.Set(kExecutorCoresKey, std::to_string(cores));
  return settings;
}

}  // namespace

StageKind::StageKind(std::string_view kind, Load load) { Kinds().emplace(kind, load); }

StageKind::Load StageKind::Find(std::string_view kind) {
  const auto found = Kinds().find(kind);
  if (found == Kinds().end()) Fail(kUnsupportedFeature, "This executor cannot run stages of the kind '{}'.", kind);
  return found->second;
}

LoadedStage::LoadedStage(messages::StageCode stage_code, const std::filesystem::path& folder)
    : code(std::move(stage_code)),
      settings(TaskSettings(code, folder)),
      file(std::make_shared<ScratchFile>(settings)) {}

RunningTask::RunningTask(ExecutorParts& executor, std::shared_ptr<LoadedStage> stage, InputLocations inputs,
                         messages::Launch launch)
    : executor_(executor),
      stage_(std::move(stage)),
      inputs_(std::move(inputs)),
      launch_(std::move(launch)),
      identity_{launch_.shown_stage(), launch_.task(), launch_.earlier_attempts(), launch_.attempt()},
      context_(WithCores(stage_->settings, launch_.executor_cores())),
      partition_bytes_(stage_->code.partitions()) {
  for (const messages::Pair& property : launch_.properties()) identity_.properties[property.key()] = property.value();
  report_.mutable_progress()->set_attempt(launch_.attempt());
  if (!partition_bytes_.empty()) output_ = std::make_shared<TaskOutput>(stage_->code.keeps_in_memory(), stage_->file);
}

messages::Report RunningTask::Run() {
  messages::Progress& progress = *report_.mutable_progress();
  try {
    RunProgram();
    if (output_ != nullptr) output_->Seal();
    success_.set_input_bytes(input_bytes_);
    success_.set_bytes_read(bytes_read_);
    success_.set_partition_sizes(PackSizes(partition_bytes_));
    *progress.mutable_success() = std::move(success_);
  } catch (const std::exception& error) {
    *progress.mutable_failure() = DescribeFailure(error);
  }
  // Whatever the program made of the loss, what it computed is incomplete.
  if (lost_input_.has_value()) *progress.mutable_lost_input() = std::move(*lost_input_);
  if (!progress.has_success()) {
    progress.clear_results();
    output_ = nullptr;
  }
  return std::move(report_);
}

void RunningTask::RunProgram() {
  executor_.blobs.CopyFiles(context_);
  {
    const std::unique_lock turn = WaitForTurn(stage_->loading, context_);
    if (stage_->program == nullptr) stage_->program = StageKind::Find(stage_->code.kind())(stage_->code.code(), *this);
  }
  stage_->program->Run(*this);
}

Flow RunningTask::Read(uint32_t input, IndexRange tasks, IndexRange partitions, const OutputCallback& consume) {
  Check(input < inputs_.size(), "a task reads an input that its stage has");
  const messages::Locations& locations = *inputs_[input];
  const auto note_loss = [&](uint32_t task, const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    if (lost_input_.has_value()) return;
    lost_input_.emplace().set_input(input);
    lost_input_->set_task(task);
    lost_input_->set_attempt(locations.attempts(static_cast<int>(task)));
    lost_input_->set_reason(reason);
  };
  const OutputReader reader{executor_.id, executor_.outputs, executor_.peers, locations, context_, note_loss};
  return reader.Read(tasks, partitions, [&](OutputBlock block) {
    bytes_read_ += block.bytes.size();
    return consume(std::move(block));
  });
}

void RunningTask::Write(uint32_t partition, Buffer bytes, uint64_t rows) {
  context_.ThrowIfCancelled();
  const std::scoped_lock lock(mutex_);
  success_.set_rows(success_.rows() + rows);
  success_.set_bytes_written(success_.bytes_written() + bytes.size());
  if (output_ == nullptr) {
    SendToDriver(bytes);
  } else {
    Keep(partition, std::move(bytes));
  }
}

void RunningTask::Keep(uint32_t partition, Buffer bytes) {
  Check(partition < partition_bytes_.size(), "a block goes to a partition of its stage");
  partition_bytes_[partition] += bytes.size();
  const uint64_t hash = CombineHashes(partition, HashBytes({bytes.data(), bytes.size()}));
  success_.set_checksum(CombineHashes(success_.checksum(), hash));
  output_->Add(StoredBlock::Of(partition, std::move(bytes), stage_->code.compresses()));
}

void RunningTask::SendToDriver(const Buffer& bytes) {
  messages::Progress& progress = *report_.mutable_progress();
  progress.add_results(bytes.data(), bytes.size());
  unsent_bytes_ += bytes.size();
  if (unsent_bytes_ < kReportBytes) return;
  executor_.peers.SendToDriver(Serialize(report_));
  progress.clear_results();
  unsent_bytes_ = 0;
}

void RunningTask::Update(int64_t key, std::string update) {
  const std::scoped_lock lock(mutex_);
  messages::Success::Update& added = *success_.add_updates();
  added.set_key(key);
  added.set_value(std::move(update));
}

Buffer RunningTask::ReadBlob(int64_t id) {
  const auto& small_blobs = stage_->code.small_blobs();
  const auto found = small_blobs.find(id);
  return found == small_blobs.end() ? executor_.blobs.Get(id, context_) : CopyToBuffer(found->second);
}

}  // namespace firesteel::core
