#pragma once

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "firesteel/rdd/steps.h"

// The programs that write records for a shuffle, and the steps that read them. See steps.h.
namespace firesteel::detail {

template <typename T>
struct PairParts {
  using Key = std::nullptr_t;
  using Value = std::nullptr_t;
};
template <typename K, typename V>
struct PairParts<std::pair<K, V>> {
  using Key = K;
  using Value = V;
};
template <typename T>
using KeyOf = typename PairParts<T>::Key;
template <typename T>
using ValueOf = typename PairParts<T>::Value;
template <typename T>
concept Pair = std::same_as<T, std::pair<KeyOf<T>, ValueOf<T>>>;

struct Nothing {};

struct Itself {
  template <typename T>
  const T& operator()(const T& element) const {
    return element;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used before the element ends.
  }
};
struct First {
  const auto& operator()(const auto& pair) const { return pair.first; }
};
struct Second {
  const auto& operator()(const auto& pair) const { return pair.second; }
};

/// The bytes last until `scratch` changes.
std::string_view valueBytes(const auto& value, Writer& scratch) {
  scratch.clear();
  encode(scratch, value);
  return scratch.view();
}

struct WritePairs {
  void operator()(Task& task, const auto& steps, const Partitioner& partitioner) const {
    RecordOutput out(task, partitioner);
    Writer key;
    Writer value;
    steps(task, [&](const auto& pair) { out.add(keyBytes(pair.first, key), valueBytes(pair.second, value)); });
    out.finish();
  }
};

struct WriteForSorting {
  void operator()(Task& task, const auto& steps, const auto& key_of, bool with_values,
                  const Partitioner& ranges) const {
    RecordOutput out(task, ranges);
    Writer key;
    Writer value;
    steps(task, [&](const auto& element) {
      out.add(sortKeyBytes(key_of(element), key), with_values ? valueBytes(element, value) : std::string_view());
    });
    out.finish();
  }
};

struct WriteInTurn {
  void operator()(Task& task, const auto& steps, int partitions) const {
    RecordOutput out(task, partitions);
    Writer value;
    auto next = static_cast<size_t>(task.partition());
    steps(task, [&](const auto& element) { out.addTo(next++ % partitions, valueBytes(element, value)); });
    out.finish();
  }
};

/// Totals of type C for as many keys as fit in memory. Values of type V wait, encoded, until there is a batch of them.
template <typename V, typename C>
class Combiner {
 public:
  explicit Combiner(const Task& task) : keys_(task, 2 * sizeof(C)) {}

  /// Says whether it is time to call combine().
  bool push(std::string_view key, const V& value) {
    keys_.push(key);
    encode(waiting_, value);
    return ++values_ % kBatchValues == 0 || waiting_.size() > kBlockBytes;
  }

  void combine(const auto& create, const auto& add) {
    Reader in(waiting_.view());
    for (const uint32_t number : keys_.numberPushed()) {
      decode(in, value_);
      if (number == totals_.size()) {
        totals_.push_back({create(std::as_const(value_))});
      } else {
        totals_[number].total = add(std::move(totals_[number].total), std::as_const(value_));
      }
    }
    waiting_.clear();
  }

  bool full() const { return keys_.full() || (!std::is_trivially_destructible_v<C> && values_ >= kMostUnseenValues); }

  void moveTo(RecordOutput& out) {
    Writer scratch;
    for (size_t i = 0; i < totals_.size(); ++i) out.add(keys_[i], valueBytes(totals_[i].total, scratch));
    keys_.clear();
    totals_.clear();
    values_ = 0;
  }

 private:
  static constexpr size_t kBatchValues = 128;

  /// What a total allocates cannot be seen, so it is written out after this many values.
  static constexpr size_t kMostUnseenValues = size_t{1} << 20U;

  /// Unlike a vector of C, one of these has references to bools too.
  struct Slot {
    C total;
  };

  KeyTable keys_;
  std::vector<Slot> totals_;
  Writer waiting_;
  V value_{};
  size_t values_ = 0;
};

template <typename V, typename C>
struct WriteCombined {
  void operator()(Task& task, const auto& steps, const auto& create, const auto& add,
                  const Partitioner& partitioner) const {
    RecordOutput out(task, partitioner);
    Combiner<V, C> combiner(task);
    Writer key;
    steps(task, [&](const auto& pair) {
      if (!combiner.push(keyBytes(pair.first, key), pair.second)) return;
      combiner.combine(create, add);
      if (combiner.full()) combiner.moveTo(out);
    });
    combiner.combine(create, add);
    combiner.moveTo(out);
    out.finish();
  }
};

/// `take(key, value)` gets each record of the only input, in order.
void forEachRecord(Task& task, const auto& take) {
  task.read(0, task.partition(), [&](std::string_view block) {
    for (Reader in(block); !in.empty() && !task.stopped();) {
      const std::string_view key = in.read(in.readSize());
      take(key, Reader(in.read(in.readSize())));
    }
  });
}

template <typename K, typename V>
struct RecordPairs {
  void operator()(Task& task, const auto& emit) const {
    std::pair<K, V> pair;
    forEachRecord(task, [&](std::string_view key, Reader value) {
      readKey(key, pair.first);
      decode(value, pair.second);
      emit(std::as_const(pair));
    });
  }
};

template <typename T>
struct RecordValues {
  void operator()(Task& task, const auto& emit) const {
    T element{};
    forEachRecord(task, [&](std::string_view /*key*/, Reader value) {
      decode(value, element);
      emit(std::as_const(element));
    });
  }
};

template <typename T>
struct Sorted {
  void operator()(Task& task, const auto& emit, bool ascending) const {
    T element{};
    task.sortRecords(ascending, [&](std::string_view value) { forEachIn(value, element, task, emit); });
  }
};

template <typename K, typename C>
struct Combined {
  void operator()(Task& task, const auto& emit, const auto& merge) const {
    std::pair<K, C> pair;
    C more{};
    task.groupRecords(1, [&](std::string_view key, const Values* values) {
      readKey(key, pair.first);
      Reader in(values->bytes);
      for (decode(in, pair.second); !in.empty();) {
        decode(in, more);
        pair.second = merge(std::move(pair.second), std::as_const(more));
      }
      emit(std::as_const(pair));
    });
  }
};

template <typename V>
void decodeAll(const Values& values, std::vector<V>& items) {
  Reader in(values.bytes);
  Codec<std::vector<V>>::read(in, values.count, items);
}

template <typename K, typename V>
struct Grouped {
  void operator()(Task& task, const auto& emit) const {
    std::pair<K, std::vector<V>> group;
    task.groupRecords(1, [&](std::string_view key, const Values* values) {
      readKey(key, group.first);
      decodeAll(*values, group.second);
      emit(std::as_const(group));
    });
  }
};

template <typename K, typename V, typename W>
struct Cogrouped {
  using Element = std::pair<K, std::pair<std::vector<V>, std::vector<W>>>;

  void operator()(Task& task, const auto& emit) const {
    Element group;
    task.groupRecords(2, [&](std::string_view key, const Values* sides) {
      readKey(key, group.first);
      decodeAll(sides[0], group.second.first);
      decodeAll(sides[1], group.second.second);
      emit(std::as_const(group));
    });
  }
};

/// A side that may be missing is optional.
template <typename K, typename V, typename W, bool kLeftMayMiss, bool kRightMayMiss>
struct Joined {
  using Element = std::pair<K, std::pair<std::conditional_t<kLeftMayMiss, std::optional<V>, V>,
                                         std::conditional_t<kRightMayMiss, std::optional<W>, W>>>;

  void operator()(Task& task, const auto& emit) const {
    Element row;
    task.groupRecords(2, [&](std::string_view key, const Values* sides) {
      readKey(key, row.first);
      forEachValue<kLeftMayMiss>(sides[0], row.second.first, task, [&] {
        if (sides[1].bytes.size() > kBlockBytes) task.throwIfCancelled();
        forEachValue<kRightMayMiss>(sides[1], row.second.second, task, [&] { emit(std::as_const(row)); });
      });
    });
  }

  template <bool kMayMiss>
  static void forEachValue(const Values& values, auto& slot, const Task& task, const auto& visit) {
    Reader in(values.bytes);
    for (size_t left = kMayMiss && in.empty() ? 1 : values.count; left > 0 && !task.stopped(); --left) {
      if constexpr (!kMayMiss) {
        decode(in, slot);
      } else if (in.empty()) {
        slot.reset();
      } else {
        decode(in, slot.has_value() ? *slot : slot.emplace());
      }
      visit();
    }
  }
};

/// The pairs of the left input whose key the right input has, or else lacks.
template <typename K, typename V>
struct Matched {
  void operator()(Task& task, const auto& emit, bool is_in_right) const {
    std::pair<K, V> pair;
    task.groupRecords(2, [&](std::string_view key, const Values* sides) {
      if ((sides[1].count > 0) != is_in_right) return;
      readKey(key, pair.first);
      forEachIn(sides[0].bytes, pair.second, task, [&](const V& /*value*/) { emit(std::as_const(pair)); });
    });
  }
};

}  // namespace firesteel::detail
