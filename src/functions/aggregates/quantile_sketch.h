#pragma once

#include <cstdint>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core {

/// A Greenwald-Khanna summary of many numbers, from which any quantile can be read with a rank that is off by at most
/// `error` times their count. It buffers and compresses when Spark's does, so one partition gives Spark's answers.
class QuantileSketch {
 public:
  explicit QuantileSketch(double error) : error_(error) {}

  void Add(double value);

  /// Takes in the numbers that are still buffered. Everything below requires it.
  void Compress();

  bool empty() const { return samples_.empty(); }

  /// Requires that the sketch is not empty.
  double Quantile(double fraction) const;

  /// Valid until the sketch changes.
  std::string_view Bytes() const;

  /// Adds the numbers of a sketch with the same error, from its Bytes().
  void Merge(std::string_view bytes);

 private:
  struct Sample {
    double value;
    int64_t gap;    ///< Its lowest possible rank, less that of the sample before it.
    int64_t slack;  ///< Its highest possible rank, less its lowest.
  };

  /// The most that a sample's gap and slack may add up to.
  double Tolerance(int64_t count) const { return 2 * error_ * static_cast<double>(count); }
  void InsertBuffered();
  void FuseSamples();

  double error_;
  int64_t count_ = 0;  ///< Of the numbers that the samples stand for.
  BudgetVector<Sample> samples_;
  BudgetVector<double> buffered_;
  bool compressed_ = true;
};

}  // namespace firesteel::core
