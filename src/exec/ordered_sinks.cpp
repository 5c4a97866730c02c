#include "exec/ordered_sinks.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

/// How much may wait for an earlier morsel. Each waiting batch counts as at least kLeastBatchBytes, since it may keep
/// the rows that a filter dropped alive.
constexpr size_t kMostWaitingBytes = size_t{32} << 20U;
constexpr size_t kLeastBatchBytes = size_t{32} << 10U;

class Sequencer {
 public:
  explicit Sequencer(const BatchCallback& emit) : emit_(emit) {}

  Flow Push(Batch batch) {
    const uint64_t morsel = batch.position().morsel;
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return morsel == next_ || waiting_bytes_ < kMostWaitingBytes || flow_ == Flow::kEnough; });
    if (morsel == next_) {
      Emit(std::move(batch));
    } else {
      waiting_bytes_ += Weight(batch);
      waiting_[morsel].batches.push_back(std::move(batch));
    }
    return flow_;
  }

  Flow EndMorsel(uint64_t morsel) {
    const std::scoped_lock lock(mutex_);
    waiting_[morsel].ended = true;
    for (auto first = waiting_.begin(); first != waiting_.end() && first->first == next_;) {
      for (Batch& batch : first->second.batches) {
        waiting_bytes_ -= Weight(batch);
        Emit(std::move(batch));
      }
      if (first->second.ended) ++next_;
      first = waiting_.erase(first);
    }
    changed_.notify_all();
    return flow_;
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    flow_ = Flow::kEnough;
    changed_.notify_all();
  }

 private:
  struct Morsel {
    std::vector<Batch> batches;
    bool ended = false;
  };

  static size_t Weight(const Batch& batch) { return std::max(batch.EstimateBytes(), kLeastBatchBytes); }

  void Emit(Batch batch) {
    if (flow_ == Flow::kEnough) return;
    flow_ = Flow::kEnough;  // It stays so if `emit_` throws.
    flow_ = emit_(std::move(batch));
    if (flow_ == Flow::kEnough) changed_.notify_all();
  }

  const BatchCallback& emit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t next_ = 0;
  std::map<uint64_t, Morsel> waiting_;
  size_t waiting_bytes_ = 0;
  Flow flow_ = Flow::kMore;
};

class SequencingConsumer final : public Consumer {
 public:
  explicit SequencingConsumer(Sequencer& sequencer) : sequencer_(sequencer) {}
  Flow Push(Batch batch) override { return sequencer_.Push(std::move(batch)); }
  Flow EndMorsel(Position position) override { return sequencer_.EndMorsel(position.morsel); }

 private:
  Sequencer& sequencer_;
};

/// The same strings with a heap of just their size.
Vector WithOwnText(const Vector& flat) {
  BudgetVector<StringRef> strings(flat.values<StringRef>(), flat.values<StringRef>() + flat.size());
  size_t bytes = 0;
  for (size_t row = 0; row < strings.size(); ++row) {
    if (flat.nulls() != nullptr && flat.nulls()[row] != 0) strings[row] = {};
    bytes += strings[row].is_inline() ? 0 : strings[row].size();
  }
  std::vector<Buffer> heap;
  char* next = bytes == 0 ? nullptr : heap.emplace_back(Buffer::Allocate(bytes)).mutable_data();
  for (StringRef& text : strings) {
    if (text.is_inline()) continue;
    const size_t size = text.size();
    std::memcpy(next, text.view().data(), size);
    text = StringRef({std::exchange(next, next + size), size});
  }
  return Vector::Strings(flat.type(), flat.size(), Buffer::Adopt(std::move(strings)), flat.null_buffer(), heap);
}

}  // namespace

Sink MakeInOrderSink(const BatchCallback& emit) {
  const auto sequencer = std::make_shared<Sequencer>(emit);
  return {.new_consumer = [sequencer] { return std::make_unique<SequencingConsumer>(*sequencer); },
          .on_failure = [sequencer] { sequencer->Stop(); }};
}

Batch Compact(const Batch& batch) {
  std::vector<Vector> columns = batch.columns();
  for (Vector& column : columns) {
    if (column.is_dictionary()) column = column.Flatten();
    if (!column.is_flat()) continue;
    if (column.type().IsNested()) column = Concatenate(column.type(), {&column, 1});
    if (!column.heap().empty()) column = WithOwnText(column);
  }
  return {std::move(columns), batch.size(), batch.position()};
}

}  // namespace firesteel::core
