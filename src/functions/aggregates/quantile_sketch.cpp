#include "functions/aggregates/quantile_sketch.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "column/compare.h"

namespace firesteel::core {
namespace {

constexpr size_t kBufferedValues = 50'000;
constexpr size_t kSamplesWorthFusing = 10'000;

}  // namespace

void QuantileSketch::Add(double value) {
  buffered_.push_back(value);
  compressed_ = false;
  if (buffered_.size() < kBufferedValues) return;
  InsertBuffered();
  if (samples_.size() >= kSamplesWorthFusing) FuseSamples();
}

void QuantileSketch::Compress() {
  if (compressed_) return;
  InsertBuffered();
  FuseSamples();
}

double QuantileSketch::Quantile(double fraction) const {
  if (fraction <= error_) return samples_.front().value;
  if (fraction >= 1 - error_) return samples_.back().value;

  int64_t widest = 0;
  for (const Sample& sample : samples_) widest = std::max(widest, sample.gap + sample.slack);
  const int64_t margin = widest / 2;
  const auto rank = static_cast<int64_t>(std::ceil(fraction * static_cast<double>(count_)));
  int64_t lowest_rank = 0;
  for (const Sample& sample : samples_) {
    lowest_rank += sample.gap;
    if (lowest_rank + sample.slack - margin <= rank && rank <= lowest_rank + margin) return sample.value;
  }
  return samples_.back().value;
}

std::string_view QuantileSketch::Bytes() const {
  return {reinterpret_cast<const char*>(samples_.data()), samples_.size() * sizeof(Sample)};
}

void QuantileSketch::Merge(std::string_view bytes) {
  if (bytes.empty()) return;
  BudgetVector<Sample> others(bytes.size() / sizeof(Sample));
  std::memcpy(others.data(), bytes.data(), bytes.size());
  int64_t other_count = 0;
  for (const Sample& sample : others) other_count += sample.gap;
  if (empty()) {
    samples_ = std::move(others);
    count_ = other_count;
    return;
  }

  // A sample that lands between two of the other sketch inherits that sketch's uncertainty.
  BudgetVector<Sample> merged;
  auto mine = samples_.begin();
  auto theirs = others.begin();
  while (mine != samples_.end() && theirs != others.end()) {
    if (SlotLess(mine->value, theirs->value)) {
      merged.push_back(*mine++);
      if (theirs != others.begin()) merged.back().slack += static_cast<int64_t>(Tolerance(other_count));
    } else {
      merged.push_back(*theirs++);
      if (mine != samples_.begin()) merged.back().slack += static_cast<int64_t>(Tolerance(count_));
    }
  }
  merged.insert(merged.end(), mine, samples_.end());
  merged.insert(merged.end(), theirs, others.end());
  samples_ = std::move(merged);
  count_ += other_count;
  FuseSamples();
}

void QuantileSketch::InsertBuffered() {
  std::ranges::sort(buffered_, [](double left, double right) { return SlotLess(left, right); });
  BudgetVector<Sample> merged;
  merged.reserve(samples_.size() + buffered_.size());
  auto old = samples_.begin();
  for (const double& value : buffered_) {
    while (old != samples_.end() && !SlotLess(value, old->value)) merged.push_back(*old++);
    ++count_;
    const bool is_extreme = merged.empty() || (old == samples_.end() && &value == &buffered_.back());
    merged.push_back({.value = value, .gap = 1, .slack = is_extreme ? 0 : static_cast<int64_t>(Tolerance(count_))});
  }
  merged.insert(merged.end(), old, samples_.end());
  samples_ = std::move(merged);
  buffered_.clear();
}

void QuantileSketch::FuseSamples() {
  compressed_ = true;
  if (samples_.size() < 3) return;
  // Going down, each sample absorbs those below it for as long as it stays precise enough. The smallest is kept.
  const double tolerance = Tolerance(count_);
  auto kept = samples_.end() - 1;
  for (auto sample = kept - 1; sample != samples_.begin(); --sample) {
    if (static_cast<double>(sample->gap + kept->gap + kept->slack) < tolerance) {
      kept->gap += sample->gap;
    } else {
      *--kept = *sample;
    }
  }
  samples_.erase(samples_.begin() + 1, kept);
}

}  // namespace firesteel::core
