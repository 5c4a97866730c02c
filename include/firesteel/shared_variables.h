#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <type_traits>
#include <utility>

#include "firesteel/rdd/task.h"

// Pass these after a function, or keep them among a functor's fields().
namespace firesteel {

class SparkContext;

namespace detail {

struct ContextState;

struct BroadcastId {
  int64_t in_process = 0;
  int64_t in_context = 0;

  auto fields() { return std::tie(in_process, in_context); }
};

using Decoder = std::shared_ptr<const void> (*)(std::string_view bytes);

/// Each process fetches and decodes a value once.
std::shared_ptr<const void> findBroadcast(const BroadcastId& id, Decoder decoder);
void destroyBroadcast(const std::weak_ptr<ContextState>& context, const BroadcastId& id);

}  // namespace detail

/// A value that tasks read, sent once to each process.
template <typename T>
class Broadcast {
 public:
  const T& value() const { return *value_; }

  /// Frees it once the last copy of this object is gone. Tasks that need it later fail.
  void destroy() const { detail::destroyBroadcast(context_, id_); }

 private:
  friend class SparkContext;
  friend struct Codec<Broadcast>;

  std::weak_ptr<detail::ContextState> context_;
  detail::BroadcastId id_;
  std::shared_ptr<const T> value_;
};

template <typename T>
struct Codec<Broadcast<T>> {
  static void write(Writer& out, const Broadcast<T>& broadcast) { encode(out, broadcast.id_); }
  static void read(Reader& in, Broadcast<T>& broadcast) {
    decode(in, broadcast.id_);
    const detail::Decoder decoder = [](std::string_view bytes) -> std::shared_ptr<const void> {
      return std::make_shared<T>(detail::fromBytes<T>(bytes));
    };
    broadcast.value_ = std::static_pointer_cast<const T>(detail::findBroadcast(broadcast.id_, decoder));
  }
};

/// How an accumulator adds by default. One of your own has the same two members; addInPlace() must take another total,
/// and may be overloaded for other terms.
template <typename T>
struct SumParam {
  static T zero() { return T(); }
  static void addInPlace(T& total, const T& term) { total += term; }
};

/// A total that tasks add to and the driver reads. What a task added counts once, and only if it succeeds.
template <typename T, typename Param = SumParam<T>>
class Accumulator {
 public:
  template <typename Term>
  void add(const Term& term) const {
    if (part_ != nullptr) return Param::addInPlace(*part_, term);
    const std::scoped_lock lock(total().mutex);
    Param::addInPlace(total_->value, term);
  }

  /// Throws inside a task.
  T value() const {
    const std::scoped_lock lock(total().mutex);
    return total_->value;
  }

 private:
  friend class SparkContext;
  friend struct Codec<Accumulator>;

  struct Total {
    T value{};
    std::mutex mutex;
  };

  Total& total() const {
    if (total_ == nullptr || detail::Task::current() != nullptr) {
      detail::failArgument("A task cannot read an accumulator. It can add to one that was passed to its function.");
    }
    return *total_;
  }

  int64_t id_ = 0;
  std::shared_ptr<Total> total_;  ///< On the driver.
  std::shared_ptr<T> part_;       ///< In a task.
};

template <typename T, typename Param>
struct Codec<Accumulator<T, Param>> {
  static void write(Writer& out, const Accumulator<T, Param>& accumulator) { encode(out, accumulator.id_); }
  static void read(Reader& in, Accumulator<T, Param>& accumulator) {
    detail::Task* task = detail::Task::current();
    if (task == nullptr) detail::failArgument("An accumulator cannot be an element of an RDD.");
    decode(in, accumulator.id_);
    accumulator.part_ = std::make_shared<T>(Param::zero());
    task->updateAtEnd(accumulator.id_, [part = accumulator.part_](Writer& out) { encode(out, *part); });
  }
};

}  // namespace firesteel
