#include <algorithm>
#include <utility>

#include "rdd/rdd_files.h"
#include "scheduler/job.h"
#include "sources/file_system.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

const Setting<bool> kValidateOutput{"spark.hadoop.validateOutputSpecs", "true"};

using WriteBlock = std::function<void(std::string_view block, const Transcoder::Emit& write)>;

std::string PartName(size_t partition) { return Format("part-{:05}", partition); }

void WritePart(const BlockSet& blocks, Codec codec, const WriteBlock& write_block, FileWriter& file,
               const QueryContext& context) {
  const Transcoder::Emit store = [&](std::string_view bytes) { file.Write(bytes); };
  const std::unique_ptr<Transcoder> compressor = codec == Codec::kNone ? nullptr : NewCompressor(codec);
  const Transcoder::Emit compress = [&](std::string_view bytes) { compressor->Feed(bytes, false, store); };
  blocks.ReadBytes(0, [&](const Buffer& block) {
    context.ThrowIfCancelled();
    write_block({block.data(), block.size()}, compressor == nullptr ? store : compress);
    return Flow::kMore;
  });
  if (compressor != nullptr) compressor->Feed({}, true, store);
  file.Finish();
}

void WriteParts(JobScheduler& scheduler, const JobRequest& request, const std::string& folder, Codec codec,
                const WriteBlock& write_block, QueryContext& context) {
  const Location location = Locate(folder, {}, context.settings());
  const bool exists = Exists(location, context);
  if (exists && context.settings().Get(kValidateOutput)) FailPathExists(location.path);
  const auto staged = StageWrite(location, exists ? Publication::kAdd : Publication::kCreate, NewWriteId(), context);

  Job job(scheduler, request, context);
  job.RunShuffles();
  // A file cannot be started again, so none is started until its task has succeeded.
  std::vector<BlockSet::Lease> results(request.rdd->partitions());
  job.RunTasks(
      [&](size_t partition, Attempt& attempt) {
        results[partition] = attempt.Keep(*request.rdd, partition, std::make_shared<ScratchFile>(context.settings()));
      },
      [&](size_t partition) {
        const auto file = staged->NewFile(PartName(partition) + std::string(ExtensionOf(codec)));
        WritePart(*std::exchange(results[partition], nullptr), codec, write_block, *file, context);
      });
  context.ThrowIfCancelled();
  staged->Publish();
}

/// In each file, every block follows its size.
class CheckpointRecipe final : public Recipe {
 public:
  explicit CheckpointRecipe(std::vector<ListedFile> files) : files_(std::move(files)) {}

  static void Write(std::string_view block, const Transcoder::Emit& write) {
    const uint64_t size = block.size();
    write({reinterpret_cast<const char*>(&size), sizeof(size)});
    write(block);
  }

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    const ListedFile& listed = files_[partition];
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
  std::vector<ListedFile> files_;
};

}  // namespace

void SaveRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, Codec codec,
             const JobLabels& labels, QueryContext& context) {
  const auto as_it_is = [](std::string_view block, const Transcoder::Emit& write) { write(block); };
  WriteParts(scheduler, {.rdd = rdd, .labels = labels}, folder, codec, as_it_is, context);
}

void CheckpointRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, const JobLabels& labels,
                   QueryContext& context) {
  WriteParts(scheduler, {.rdd = rdd, .labels = labels}, folder, Codec::kNone, CheckpointRecipe::Write, context);
  std::vector<ListedFile> files = ListFiles({.paths = {folder}}, context);
  if (files.size() != rdd->partitions()) Fail(kFailedReadFile, "The checkpoint {} has other files in it.", folder);
  // A longer name has a larger number.
  std::ranges::sort(files, {}, [](const ListedFile& file) { return std::pair(file.path.size(), file.path); });
  rdd->Replace(std::make_shared<CheckpointRecipe>(std::move(files)));
}

}  // namespace firesteel::core
