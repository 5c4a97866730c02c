#include <condition_variable>
#include <exception>
#include <utility>

#include "base/threads.h"
#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "scheduler/attempt.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {
namespace {

/// Recipes push their blocks, so it takes a second thread to pull them.
class ThreadedReader final : public BlockReader {
 public:
  explicit ThreadedReader(std::function<void(const BlockCallback&)> produce) : produce_(std::move(produce)) {}
  ThreadedReader(const ThreadedReader&) = delete;
  ThreadedReader& operator=(const ThreadedReader&) = delete;

  ~ThreadedReader() override {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !has_started_ || has_ended_; });
  }

  std::optional<Buffer> Next() override {
    std::unique_lock lock(mutex_);
    if (!has_started_) StartInBackground([this] { Produce(); });
    has_started_ = true;
    changed_.wait(lock, [&] { return ready_.has_value() || has_ended_; });
    if (!ready_.has_value() && error_) std::rethrow_exception(error_);
    changed_.notify_all();
    return std::exchange(ready_, std::nullopt);
  }

 private:
  void Produce() {
    std::exception_ptr error;
    try {
      produce_([&](Block block) { return HandOver(std::move(block.bytes)); });
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    error_ = std::move(error);
    has_ended_ = true;
    changed_.notify_all();
  }

  Flow HandOver(Buffer bytes) {
    std::unique_lock lock(mutex_);
    ready_ = std::move(bytes);
    changed_.notify_all();
    changed_.wait(lock, [&] { return !ready_.has_value() || is_closed_; });
    return is_closed_ ? Flow::kEnough : Flow::kMore;
  }

  const std::function<void(const BlockCallback&)> produce_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Buffer> ready_;
  std::exception_ptr error_;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool is_closed_ = false;
};

class FunctionCall final : public Task {
 public:
  FunctionCall(const std::vector<RddPtr>& inputs, uint32_t partition, Attempt& attempt, const BlockCallback& emit)
      : inputs_(inputs), partition_(partition), attempt_(attempt), emit_(emit) {}

  Flow flow() const { return flow_; }

  uint32_t partition() const override { return partition_; }
  const TaskIdentity& identity() const override { return attempt_.identity(); }
  QueryContext& context() const override { return attempt_.context(); }

  Flow Read(size_t input, uint32_t partition, const BlockCallback& consume) override {
    Check(input < inputs_.size(), "a function reads an input that it has");
    return inputs_[input]->Read(partition, attempt_, consume);
  }

  std::unique_ptr<BlockReader> Open(size_t input, uint32_t partition) override {
    return std::make_unique<ThreadedReader>([=, this](const BlockCallback& emit) { Read(input, partition, emit); });
  }

  Flow Emit(Block block) override {
    context().ThrowIfCancelled();
    if (flow_ == Flow::kMore) flow_ = emit_(std::move(block));
    return flow_;
  }

  void Update(int64_t accumulator, std::string update) override { attempt_.Update(accumulator, std::move(update)); }
  Buffer Broadcast(int64_t id) override { return attempt_.site().FindBroadcast(id); }

 private:
  const std::vector<RddPtr>& inputs_;
  uint32_t partition_;
  Attempt& attempt_;
  const BlockCallback& emit_;
  Flow flow_ = Flow::kMore;
};

struct RddFunction {
  static constexpr std::string_view kName = "RddFunction";
  TaskFunction function;
  uint32_t partitions = 0;
};

class FunctionRecipe final : public Recipe {
 public:
  FunctionRecipe(RddFunction own, std::vector<RddPtr> inputs)
      : Recipe(std::move(inputs)), own_(std::move(own)), run_(FindTaskRunner(own_.function.kind)) {}

  static std::shared_ptr<const Recipe> Load(const std::string& bytes, std::vector<RddPtr> inputs) {
    return std::make_shared<FunctionRecipe>(FromBytes<RddFunction>(bytes), std::move(inputs));
  }

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    FunctionCall call(inputs(), partition, attempt, emit);
    run_(own_.function.bytes, call);
    return call.flow();
  }

  ShippedRecipe Ship(RddStages& /*stages*/) const override { return {std::string(RddFunction::kName), ToBytes(own_)}; }

  /// A product, a union and a coalesce all change the number of partitions, unless they keep each in its place.
  bool KnowsReadsOf(uint32_t input) const override { return inputs()[input]->partitions() == own_.partitions; }

  std::vector<PartitionOfInput> KnownReads(uint32_t partition) const override {
    std::vector<PartitionOfInput> reads;
    for (uint32_t input = 0; input < inputs().size(); ++input) {
      if (KnowsReadsOf(input)) reads.push_back({input, partition});
    }
    return reads;
  }

 private:
  RddFunction own_;
  TaskRunner::Run run_;
};

const RecipeKind kKind(RddFunction::kName, FunctionRecipe::Load);

}  // namespace

RddPtr MakeFunctionRdd(std::string name, uint32_t partitions, TaskFunction function, std::vector<RddPtr> inputs) {
  auto recipe = std::make_shared<FunctionRecipe>(RddFunction{std::move(function), partitions}, std::move(inputs));
  return std::make_shared<RddNode>(std::move(name), partitions, std::move(recipe));
}

}  // namespace firesteel::core
