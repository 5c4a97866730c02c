#include "plan/row_source.h"

#include <algorithm>
#include <utility>

#include "plan/memory_table.h"

namespace firesteel::core {
namespace {

constexpr uint64_t kMorselRows = 16 * kBatchRows;

/// A source whose readers need no state of their own.
class StatelessSource : public Source {
 public:
  std::unique_ptr<MorselReader> NewReader() final { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(StatelessSource& source) : source_(source) {}
    void Read(size_t morsel, const BatchCallback& emit) override { source_.Read(morsel, emit); }

   private:
    StatelessSource& source_;
  };

  virtual void Read(size_t morsel, const BatchCallback& emit) = 0;
};

class RowSource final : public StatelessSource {
 public:
  RowSource(uint64_t rows, uint32_t partitions, RowMaker make_rows)
      : rows_(rows), partitions_(partitions), make_rows_(std::move(make_rows)) {
    const uint64_t largest_partition = (rows / partitions) + (rows % partitions == 0 ? 0 : 1);
    morsels_per_partition_ =
        std::max<uint64_t>(1, (largest_partition / kMorselRows) + (largest_partition % kMorselRows == 0 ? 0 : 1));
  }

  size_t MorselCount() const override { return morsels_per_partition_ * partitions_; }
  uint32_t PartitionCount() const override { return partitions_; }
  uint32_t PartitionOf(size_t morsel) const override { return static_cast<uint32_t>(morsel / morsels_per_partition_); }

 private:
  uint64_t FirstRowOf(uint32_t partition) const {
    return static_cast<uint64_t>(UInt128{rows_} * partition / partitions_);
  }

  void Read(size_t morsel, const BatchCallback& emit) override {
    const uint32_t partition = PartitionOf(morsel);
    const uint64_t begin = FirstRowOf(partition) + (morsel % morsels_per_partition_ * kMorselRows);
    const uint64_t end = std::min(begin + kMorselRows, FirstRowOf(partition + 1));
    for (uint64_t first = begin; first < end; first += kBatchRows) {
      if (emit(make_rows_(first, std::min<uint64_t>(kBatchRows, end - first))) == Flow::kEnough) return;
    }
  }

  uint64_t rows_;
  uint32_t partitions_;
  RowMaker make_rows_;
  uint64_t morsels_per_partition_ = 1;
};

class BatchSource final : public StatelessSource {
 public:
  explicit BatchSource(std::vector<Batch> batches) : batches_(std::move(batches)) {
    uint64_t rows_in_morsel = kMorselRows;
    for (size_t i = 0; i < batches_.size(); ++i) {
      if (rows_in_morsel >= kMorselRows) {
        first_batches_.push_back(i);
        rows_in_morsel = 0;
      }
      rows_in_morsel += batches_[i].size();
    }
    first_batches_.push_back(batches_.size());
  }

  size_t MorselCount() const override { return first_batches_.size() - 1; }

 private:
  void Read(size_t morsel, const BatchCallback& emit) override {
    for (size_t i = first_batches_[morsel]; i < first_batches_[morsel + 1]; ++i) {
      if (emit(std::move(batches_[i])) == Flow::kEnough) return;
    }
  }

  std::vector<Batch> batches_;
  std::vector<size_t> first_batches_;
};

}  // namespace

std::unique_ptr<Source> MakeRowSource(uint64_t rows, uint32_t partitions, RowMaker make_rows) {
  return std::make_unique<RowSource>(rows, std::max(partitions, 1U), std::move(make_rows));
}

std::unique_ptr<Source> MakeBatchSource(std::vector<Batch> batches) {
  return std::make_unique<BatchSource>(std::move(batches));
}

}  // namespace firesteel::core
