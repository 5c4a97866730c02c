#include <algorithm>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "rdd/rdd_files.h"
#include "rdd/store_access.h"
#include "scheduler/job.h"
#include "scheduler/rdd_stages.h"
#include "sources/attempt_files.h"
#include "sources/file_system.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

const Setting<bool> kValidateOutput{"spark.hadoop.validateOutputSpecs", "true"};

/// How the blocks of a partition become a file.
struct RddPart {
  static constexpr std::string_view kName = "RddPart";
  Codec codec = Codec::kNone;
  bool has_sizes = false;  ///< Every block follows its size.
  std::string token;       ///< For AttemptFiles, on a cluster.

  std::string FileName(size_t partition) const { return Format("part-{:05}{}", partition, ExtensionOf(codec)); }

  void Write(const std::function<void(const BlockCallback&)>& produce, FileWriter& file) const {
    const Transcoder::Emit store = [&](std::string_view bytes) { file.Write(bytes); };
    const std::unique_ptr<Transcoder> compressor = codec == Codec::kNone ? nullptr : NewCompressor(codec);
    const Transcoder::Emit compress = [&](std::string_view bytes) { compressor->Feed(bytes, false, store); };
    const Transcoder::Emit& write = compressor == nullptr ? store : compress;
    produce([&](const Block& block) {
      const uint64_t size = block.bytes.size();
      if (has_sizes) write({reinterpret_cast<const char*>(&size), sizeof(size)});
      write(block.view());
      return Flow::kMore;
    });
    if (compressor != nullptr) compressor->Feed({}, true, store);
    file.Finish();
  }
};

void WriteHere(JobScheduler& scheduler, const JobRequest& request, const RddPart& part, StagedWrite& staged,
               QueryContext& context) {
  Job job(scheduler, request, context);
  job.RunShuffles();
  // A file cannot be started again, so none is started until its task has succeeded.
  std::vector<BlockSet::Lease> results(request.rdd->partitions());
  const auto compute = [&](size_t partition, Attempt& attempt) {
    results[partition] = attempt.Keep(*request.rdd, partition, std::make_shared<ScratchFile>(context.settings()));
  };
  job.RunTasks(compute, [&](size_t partition) {
    const auto produce = [&](const BlockCallback& write) {
      std::exchange(results[partition], nullptr)->ReadBytes(0, [&](Buffer block) {
        context.ThrowIfCancelled();
        return write({std::move(block)});
      });
    };
    part.Write(produce, *staged.NewFile(part.FileName(partition)));
  });
}

/// Gives the receipt of its file as its only block.
const TaskRunner kPartWriter(RddPart::kName, [](const std::string& bytes, Task& task) {
  const auto part = FromBytes<RddPart>(bytes);
  AttemptFiles files(part.token, task.identity().attempt_id);
  part.Write([&](const BlockCallback& write) { task.Read(0, task.partition(), write); },
             *files.NewFile(part.FileName(task.partition())));
  task.Emit({CopyToBuffer(files.Receipt())});
});

void WriteOnExecutors(JobScheduler& scheduler, const JobRequest& request, RddPart part, StagedWrite& staged,
                      QueryContext& context) {
  part.token = OpenToAttempts(staged);
  const RddPtr writers = MakeFunctionRdd(request.rdd->name(), request.rdd->partitions(),
                                         {std::string(RddPart::kName), ToBytes(std::move(part))}, {request.rdd});
  std::vector<std::string> receipts;
  scheduler.Run({.rdd = writers, .labels = request.labels}, context, [&](uint32_t /*partition*/, const Buffer& block) {
    receipts.emplace_back(block.data(), block.size());
  });
  AcceptAttempts(staged, receipts);
}

void WriteParts(JobScheduler& scheduler, const JobRequest& request, const std::string& folder, const RddPart& part,
                QueryContext& context) {
  const Location location = Locate(folder, {}, context.settings());
  const bool exists = Exists(location, context);
  if (exists && context.settings().Get(kValidateOutput)) FailPathExists(location.path);
  const auto staged = StageWrite(location, exists ? Publication::kAdd : Publication::kCreate, NewWriteId(), context);
  if (FindCluster(context.settings()) == nullptr) {
    WriteHere(scheduler, request, part, *staged, context);
  } else {
    WriteOnExecutors(scheduler, request, part, *staged, context);
  }
  context.ThrowIfCancelled();
  staged->Publish();
}

struct RddCheckpoint {
  static constexpr std::string_view kName = "RddCheckpoint";
  std::vector<ListedFile> files;
  StoreAccess access;
};

class CheckpointRecipe final : public Recipe {
 public:
  explicit CheckpointRecipe(RddCheckpoint checkpoint) : checkpoint_(std::move(checkpoint)) {}

  static std::shared_ptr<const Recipe> Load(const std::string& bytes, std::vector<RddPtr> /*inputs*/) {
    auto checkpoint = FromBytes<RddCheckpoint>(bytes);
    checkpoint.access.Connect();
    return std::make_shared<CheckpointRecipe>(std::move(checkpoint));
  }

  ShippedRecipe Ship(RddStages& /*stages*/) const override {
    return {std::string(RddCheckpoint::kName), ToBytes(checkpoint_)};
  }

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    const ListedFile& listed = checkpoint_.files[partition];
    const std::shared_ptr<const InputFile> file = OpenInputFile(listed);
    for (uint64_t offset = 0, size = 0; offset < listed.size; offset += sizeof(size) + size) {
      attempt.context().ThrowIfCancelled();
      const uint64_t left = listed.size - offset;
      if (left >= sizeof(size)) file->Read(offset, {reinterpret_cast<char*>(&size), sizeof(size)});
      if (left < sizeof(size) || size > left - sizeof(size)) {
        Fail(kFailedReadFile, "The checkpoint {} is damaged.", listed.path);
      }
      Buffer block = Buffer::Allocate(size);
      file->Read(offset + sizeof(size), {block.mutable_data(), size});
      attempt.counters().input += size;
      if (emit({std::move(block)}) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  RddCheckpoint checkpoint_;
};

const RecipeKind kCheckpoint(RddCheckpoint::kName, CheckpointRecipe::Load);

}  // namespace

void SaveRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, Codec codec,
             const JobLabels& labels, QueryContext& context) {
  WriteParts(scheduler, {.rdd = rdd, .labels = labels}, folder, {.codec = codec}, context);
}

void CheckpointRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, const JobLabels& labels,
                   QueryContext& context) {
  WriteParts(scheduler, {.rdd = rdd, .labels = labels}, folder, {.has_sizes = true}, context);
  std::vector<ListedFile> files = ListFiles({.paths = {folder}}, context);
  if (files.size() != rdd->partitions()) Fail(kFailedReadFile, "The checkpoint {} has other files in it.", folder);
  // A longer name has a larger number.
  std::ranges::sort(files, {}, [](const ListedFile& file) { return std::pair(file.path.size(), file.path); });
  RddCheckpoint checkpoint{std::move(files)};
  for (const ListedFile& file : checkpoint.files) checkpoint.access.Add(file);
  rdd->Replace(std::make_shared<CheckpointRecipe>(std::move(checkpoint)));
}

}  // namespace firesteel::core
