#include "cli/line_writer.h"

#include <chrono>
#include <utility>
#include <vector>

#include "base/threads.h"

namespace firesteel::core {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kBatchesPerThread = 16;
/// When batches come more slowly than this, writing them is not what takes the time, and they are not held back.
constexpr std::chrono::milliseconds kSlowArrival{10};

class LineWriter final : public ResultWriter {
 public:
  LineWriter(std::string header, const std::function<LineFormatter()>& new_formatter, size_t threads)
      : header_(std::move(header)), new_formatter_(new_formatter), threads_(threads) {}

  void Append(const Batch& batch, std::string& out) override {
    held_.push_back(batch);
    if (held_.size() >= kBatchesPerThread * threads_ || batch.size() < kBatchRows ||
        Clock::now() - last_arrival_ > kSlowArrival) {
      Finish(out);
    }
    last_arrival_ = Clock::now();
  }

  void Finish(std::string& out) override {
    const size_t workers = std::min(threads_, held_.size());
    while (formatters_.size() < workers) formatters_.push_back(new_formatter_());
    std::vector<std::string> texts(workers);
    RunInParallel(workers, [&](size_t worker) {
      std::string text;
      const size_t end = held_.size() * (worker + 1) / workers;
      for (size_t i = held_.size() * worker / workers; i < end; ++i) formatters_[worker](held_[i], text);
      texts[worker] = std::move(text);
    });
    held_.clear();
    out += std::exchange(header_, {});
    for (const std::string& text : texts) out += text;
  }

 private:
  std::string header_;
  std::function<LineFormatter()> new_formatter_;
  size_t threads_;
  std::vector<LineFormatter> formatters_;
  std::vector<Batch> held_;
  Clock::time_point last_arrival_;
};

}  // namespace

std::unique_ptr<ResultWriter> NewLineWriter(std::string header, const std::function<LineFormatter()>& new_formatter,
                                            size_t threads) {
  return std::make_unique<LineWriter>(std::move(header), new_formatter, threads);
}

}  // namespace firesteel::core
