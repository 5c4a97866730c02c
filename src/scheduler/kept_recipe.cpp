// Blocks that the driver holds. On a cluster, each is a blob that goes only to the executors that read it.

#include <mutex>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "scheduler/attempt.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {
namespace {

struct BlobsOfPartitions {
  static constexpr std::string_view kName = "BlobsOfPartitions";
  std::vector<std::vector<int64_t>> ids;
};

class KeptRecipe final : public Recipe {
 public:
  explicit KeptRecipe(std::vector<BlockSet::Lease> partitions) : partitions_(std::move(partitions)) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    return ReadKept(*partitions_[partition], 0, attempt, emit);
  }

  ShippedRecipe Ship(RddStages& stages) const override {
    std::call_once(shipping_, [&] { shipped_ = AsBlobs(stages.cluster()); });
    return shipped_;
  }

 private:
  ShippedRecipe AsBlobs(Cluster& cluster) const {
    BlobsOfPartitions listed;
    std::vector<BlobPtr> blobs;
    for (const BlockSet::Lease& blocks : partitions_) {
      std::vector<int64_t>& ids = listed.ids.emplace_back();
      for (size_t block = 0; block < blocks->block_count(); ++block) {
        ids.push_back(blobs.emplace_back(cluster.NewBlob(blocks, block))->id());
      }
    }
    return {std::string(BlobsOfPartitions::kName), ToBytes(std::move(listed)), std::move(blobs)};
  }

  const std::vector<BlockSet::Lease> partitions_;
  mutable std::once_flag shipping_;
  mutable ShippedRecipe shipped_;
};

class BlobRecipe final : public Recipe {
 public:
  explicit BlobRecipe(BlobsOfPartitions blobs) : blobs_(std::move(blobs)) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    for (const int64_t id : blobs_.ids[partition]) {
      if (emit({ReadBlob(attempt, id)}) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  const BlobsOfPartitions blobs_;
};

std::shared_ptr<const Recipe> Load(const std::string& bytes, std::vector<RddPtr> /*inputs*/) {
  return std::make_shared<BlobRecipe>(FromBytes<BlobsOfPartitions>(bytes));
}

const RecipeKind kKind(BlobsOfPartitions::kName, Load);

}  // namespace

std::shared_ptr<const Recipe> MakeKeptRecipe(std::vector<BlockSet::Lease> partitions) {
  return std::make_shared<KeptRecipe>(std::move(partitions));
}

}  // namespace firesteel::core
