#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "firesteel/partitioner.h"

namespace firesteel::core {
struct Block;
class Task;
class KeyNumbers;
class RecordWriter;
class Spool;
}  // namespace firesteel::core

// What the steps of an RDD call in the library while they run. A record is the bytes of a key and of a value.
namespace firesteel::detail {

/// The encoded values of one key in one input.
struct Values {
  std::string_view bytes;
  size_t count = 0;
};

/// One call of a stage's fused steps, for one partition.
class Task {
 public:
  explicit Task(core::Task& task);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  /// Of this thread, or nullptr on the driver.
  static Task* current();

  core::Task& engine() const { return task_; }
  int partition() const;
  void throwIfCancelled() const;

  /// Sources give no more elements once this is called.
  void stop() { is_stopped_ = true; }
  bool stopped() const { return is_stopped_; }

  void read(size_t input, int partition, Callback<std::string_view> consume);

  /// Passes on the block, and clears it.
  void emit(Writer& block);
  void emit(core::Block block);

  /// Reads records from the first `inputs` inputs, and gives each key once, with its values in each input.
  void groupRecords(size_t inputs, Callback<std::string_view, const Values*> consume);

  /// Reads records, and gives their values in the order of their keys. Equal keys keep their order.
  void sortRecords(bool ascending, Callback<std::string_view> consume);

  /// `write` is called when the steps have finished.
  void updateAtEnd(int64_t accumulator, std::function<void(Writer&)> write);
  void finish();

 private:
  core::Task& task_;
  Task* outer_;
  bool is_stopped_ = false;
  std::vector<std::pair<int64_t, std::function<void(Writer&)>>> updates_;
};

/// Emits records, each to the partition of its key.
class RecordOutput {
 public:
  RecordOutput(Task& task, const Partitioner& partitioner);
  ~RecordOutput();

  void add(std::string_view key, std::string_view value);
  void addTo(size_t partition, std::string_view value);
  void finish();

 private:
  std::unique_ptr<core::RecordWriter> writer_;
  std::function<Partitioner::Signature> partition_of_;
  size_t partitions_;
};

/// Numbers keys from zero, in the order that they first come.
class KeyTable {
 public:
  /// The caller keeps `bytes_per_key` beside each.
  KeyTable(const Task& task, size_t bytes_per_key);
  ~KeyTable();

  void push(std::string_view key);

  /// Of the keys that were pushed since the last call. Looking up several at once lets their cache misses overlap.
  std::span<const uint32_t> numberPushed();

  std::string_view operator[](size_t number) const;

  /// Whether it has used the task's share of memory.
  bool full() const;
  void clear();

 private:
  std::unique_ptr<core::KeyNumbers> keys_;
  size_t bytes_per_key_;
  size_t allowance_;
};

/// The blocks of one partition of an input, kept so that they can be read at will. They spill.
class KeptInput {
 public:
  KeptInput(Task& task, size_t input, int partition);
  ~KeptInput();

  size_t size() const;

  /// It lasts until the next call.
  std::string_view block(size_t index);

 private:
  std::unique_ptr<core::Spool> blocks_;
};

[[noreturn]] void failArgument(std::string_view message);

}  // namespace firesteel::detail
