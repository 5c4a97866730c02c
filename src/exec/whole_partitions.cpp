#include "exec/whole_partitions.h"

#include <utility>

namespace firesteel::core {
namespace {

class WholePartitions final : public WholePartitionSource {
 public:
  explicit WholePartitions(std::shared_ptr<Source> source) : source_(std::move(source)) {
    for (size_t morsel = 0; morsel < source_->MorselCount(); ++morsel) {
      starts_.resize(size_t{source_->PartitionOf(morsel)} + 1, morsel);
    }
    starts_.resize(size_t{source_->PartitionCount()} + 1, source_->MorselCount());
  }

  size_t MorselCount() const override { return starts_.size() - 1; }
  uint32_t PartitionCount() const override { return source_->PartitionCount(); }
  uint32_t PartitionOf(size_t morsel) const override { return static_cast<uint32_t>(morsel); }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(WholePartitions& whole) : starts_(whole.starts_), reader_(whole.source_->NewReader()) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      Flow flow = Flow::kMore;
      for (size_t part = starts_[morsel]; part < starts_[morsel + 1] && flow == Flow::kMore; ++part) {
        reader_->Read(part, [&](Batch batch) { return flow = emit(std::move(batch)); });
      }
    }

   private:
    const std::vector<size_t>& starts_;
    std::unique_ptr<MorselReader> reader_;
  };

  std::shared_ptr<Source> source_;
  std::vector<size_t> starts_;
};

}  // namespace

Stream InWholePartitions(Stream stream) {
  for (Branch& branch : stream.branches) {
    if (dynamic_cast<const WholePartitionSource*>(branch.source.get()) != nullptr) continue;
    branch.source = std::make_shared<WholePartitions>(std::move(branch.source));
  }
  return stream;
}

}  // namespace firesteel::core
