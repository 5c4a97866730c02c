#include "exec/morsel_tasks.h"

namespace firesteel::core {
namespace {

class TaskSource final : public Source {
 public:
  TaskSource(std::vector<MorselTask> tasks, uint32_t partitions) : tasks_(std::move(tasks)), partitions_(partitions) {}

  size_t MorselCount() const override { return tasks_.size(); }
  uint32_t PartitionCount() const override { return partitions_; }
  uint32_t PartitionOf(size_t morsel) const override { return tasks_[morsel].partition; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(tasks_); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(std::vector<MorselTask>& tasks) : tasks_(tasks) {}
    void Read(size_t morsel, const BatchCallback& emit) override { std::exchange(tasks_[morsel].read, nullptr)(emit); }

   private:
    std::vector<MorselTask>& tasks_;
  };

  std::vector<MorselTask> tasks_;
  uint32_t partitions_;
};

}  // namespace

Stream StreamOfTasks(std::vector<MorselTask> tasks, uint32_t partitions) {
  return Stream::Of(std::make_shared<TaskSource>(std::move(tasks), partitions));
}

}  // namespace firesteel::core
