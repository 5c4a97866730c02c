#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "firesteel/rdd/task.h"

// A step is called as step(task, emit), and gives `emit` each element of the task's partition. The steps before it are
// among its bound arguments, so the compiler sees a whole stage as one nest of loops.
namespace firesteel::detail {

inline constexpr size_t kBlockBytes = size_t{64} << 10U;

/// Decodes into `element` again and again, which reuses its memory.
template <typename T>
void forEachIn(std::string_view block, T& element, const Task& task, const auto& emit) {
  for (Reader in(block); !in.empty() && !task.stopped();) {
    decode(in, element);
    emit(std::as_const(element));
  }
}

/// The encoded elements of the only input.
template <typename T>
struct Stored {
  void operator()(Task& task, const auto& emit) const {
    T element{};
    task.read(0, task.partition(), [&](std::string_view block) { forEachIn(block, element, task, emit); });
  }
};

struct Lines {
  void operator()(Task& task, const auto& emit) const {
    std::string line;
    task.read(0, task.partition(), [&](std::string_view block) {
      uint32_t size = 0;
      std::memcpy(&size, block.data(), sizeof(size));
      const std::string_view separator = block.substr(sizeof(size), size);
      for (size_t begin = sizeof(size) + size; begin <= block.size() && !task.stopped();
           begin += line.size() + separator.size()) {
        line = block.substr(begin, block.find(separator, begin) - begin);
        emit(std::as_const(line));
      }
    });
  }
};

struct WholeFiles {
  void operator()(Task& task, const auto& emit) const {
    std::pair<std::string, std::string> file;
    bool is_content = false;
    task.read(0, task.partition(), [&](std::string_view block) {
      (is_content ? file.second : file.first) = block;
      if (is_content) emit(std::as_const(file));
      is_content = !is_content;
    });
  }
};

/// Where a slice starts when `size` items are divided as evenly as Spark does.
inline uint64_t sliceStart(uint64_t size, uint64_t slice, uint64_t slices) {
  return (size / slices * slice) + (size % slices * slice / slices);
}

struct Range {
  void operator()(Task& task, const auto& emit, int64_t start, int64_t step, uint64_t size, int slices) const {
    const uint64_t end = sliceStart(size, task.partition() + 1, slices);
    for (uint64_t index = sliceStart(size, task.partition(), slices); index < end && !task.stopped(); ++index) {
      if (index % kBlockBytes == 0) task.throwIfCancelled();
      emit(static_cast<int64_t>(static_cast<uint64_t>(start) + (index * static_cast<uint64_t>(step))));
    }
  }
};

struct Map {
  void operator()(Task& task, const auto& emit, const auto& before, const auto& function) const {
    before(task, [&](const auto& element) { emit(function(element)); });
  }
};

struct Filter {
  void operator()(Task& task, const auto& emit, const auto& before, const auto& test) const {
    before(task, [&](const auto& element) {
      if (test(element)) emit(element);
    });
  }
};

template <typename U>
struct FlatMap {
  void operator()(Task& task, const auto& emit, const auto& before, const auto& function) const {
    const auto emit_converted = [&](const U& result) { emit(result); };
    before(task, [&](const auto& element) { function(element, emit_converted); });
  }
};

/// Turns a function that returns a range into one that emits.
struct EmitEach {
  void operator()(const auto& element, const auto& emit, const auto& function) const {
    for (const auto& result : function(element)) emit(result);
  }
};

/// What mapPartitions() gives its function.
template <typename Steps>
class Partition {
 public:
  Partition(Task& task, const Steps& steps) : task_(task), steps_(steps) {}

  int index() const { return task_.partition(); }
  void forEach(const auto& function) const { steps_(task_, function); }

 private:
  Task& task_;
  const Steps& steps_;
};

template <typename U>
struct MapPartitions {
  void operator()(Task& task, const auto& emit, const auto& before, const auto& function) const {
    const Partition partition(task, before);
    const auto emit_converted = [&](const U& result) { emit(result); };
    function(partition, emit_converted);
  }
};

/// SplitMix64.
class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(seed) {
    state_ = next() + stream;
    state_ = next();
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31U);
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  uint64_t poisson(double mean) {
    uint64_t arrivals = 0;
    for (double time = 0; (time -= std::log1p(-uniform())) < mean;) ++arrivals;
    return arrivals;
  }

 private:
  uint64_t state_;
};

struct Sample {
  void operator()(Task& task, const auto& emit, const auto& before, bool replaces, double fraction,
                  uint64_t seed) const {
    Random random(seed, task.partition());
    before(task, [&](const auto& element) {
      for (uint64_t copies = replaces ? random.poisson(fraction) : random.uniform() < fraction; copies > 0; --copies) {
        emit(element);
      }
    });
  }
};

struct WithIndex {
  void operator()(Task& task, const auto& emit, const auto& before, const std::vector<int64_t>& starts) const {
    int64_t index = starts[task.partition()];
    before(task, [&]<typename T>(const T& element) { emit(std::pair<T, int64_t>(element, index++)); });
  }
};

template <typename T, typename U>
struct Cartesian {
  void operator()(Task& task, const auto& emit, int right_partitions) const {
    KeptInput right(task, 1, task.partition() % right_partitions);
    std::pair<T, U> both;
    const auto with_each_right = [&](const T& /*left*/) {
      for (size_t block = 0; block < right.size(); ++block) {
        forEachIn(right.block(block), both.second, task, [&](const U& /*right*/) { emit(std::as_const(both)); });
      }
    };
    task.read(0, task.partition() / right_partitions,
              [&](std::string_view block) { forEachIn(block, both.first, task, with_each_right); });
  }
};

template <typename T, typename U>
struct Zip {
  void operator()(Task& task, const auto& emit) const {
    constexpr std::string_view kUneven = "RDDs can be zipped only if their partitions have equally many elements.";
    KeptInput right(task, 1, task.partition());
    size_t next_block = 0;
    Reader rest({});
    const auto has_right = [&] {
      while (rest.empty() && next_block < right.size()) rest = Reader(right.block(next_block++));
      return !rest.empty();
    };
    std::pair<T, U> both;
    task.read(0, task.partition(), [&](std::string_view block) {
      forEachIn(block, both.first, task, [&](const T& /*left*/) {
        if (!has_right()) failArgument(kUneven);
        decode(rest, both.second);
        emit(std::as_const(both));
      });
    });
    if (!task.stopped() && has_right()) failArgument(kUneven);
  }
};

struct Take {
  void operator()(Task& task, const auto& emit, const auto& before, size_t left) const {
    before(task, [&](const auto& element) {
      if (left == 0) return;
      emit(element);
      if (--left == 0) task.stop();
    });
  }
};

struct Aggregate {
  void operator()(Task& task, const auto& emit, const auto& before, auto total, const auto& add) const {
    before(task, [&](const auto& element) { total = add(std::move(total), element); });
    emit(std::as_const(total));
  }
};

struct CountOne {
  int64_t operator()(int64_t count, const auto& /*element*/) const { return count + 1; }
};

struct ReduceInto {
  template <typename T>
  std::optional<T> operator()(std::optional<T> total, const T& element, const auto& function) const {
    return total.has_value() ? static_cast<T>(function(std::move(*total), element)) : element;
  }
};

/// A copy that outlives the call which `element` was passed to.
template <typename T>
Owned<T> own(const T& element) {
  if constexpr (Owning<T>) {
    return element;
  } else {
    return fromBytes<Owned<T>>(toBytes(element));
  }
}

/// Keeps the least elements in a heap.
template <typename T>
struct Least {
  void operator()(Task& task, const auto& emit, const auto& before, size_t count, const auto& less) const {
    if (count == 0) return;
    std::vector<Owned<T>> heap;
    const auto offer = [&](const Owned<T>& element) {
      if (heap.size() == count) {
        if (!less(element, heap.front())) return;
        std::pop_heap(heap.begin(), heap.end(), less);
        heap.pop_back();
      }
      heap.push_back(element);
      std::push_heap(heap.begin(), heap.end(), less);
    };
    before(task, [&](const T& element) {
      if constexpr (Owning<T>) {
        offer(element);
      } else {
        offer(own(element));
      }
    });
    for (const Owned<T>& element : heap) emit(element);
  }
};

// A program is called as program(task). It runs steps, and emits their elements as blocks.

/// `write(block, element)` appends one element.
struct WriteBlocks {
  void operator()(Task& task, const auto& steps, const auto& write) const {
    Writer block;
    steps(task, [&](const auto& element) {
      write(block, element);
      if (block.size() >= kBlockBytes) task.emit(block);
    });
    task.emit(block);
  }
};

struct AsElement {
  void operator()(Writer& out, const auto& element) const { encode(out, element); }
};

struct AsLine {
  template <typename T>
  void operator()(Writer& out, const T& element) const {
    if constexpr (Text<T>) {
      out.write(element.data(), element.size());
    } else if constexpr (std::same_as<T, char>) {
      encode(out, element);
    } else {
      static_assert(std::is_arithmetic_v<T>, "Only strings and numbers are saved as text. Use map() to make them.");
      char digits[32];
      out.write(digits, static_cast<size_t>(std::to_chars(digits, digits + sizeof(digits), element).ptr - digits));
    }
    encode(out, '\n');
  }
};

}  // namespace firesteel::detail
