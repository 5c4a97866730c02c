#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "firesteel/rdd/function.h"
#include "firesteel/rdd/keys.h"

namespace firesteel {

/// Says which partition each key goes to. RDDs with equal partitioners are joined without a shuffle.
class Partitioner {
 public:
  /// Leaves the choice to the operation: a partitioner of its inputs, or else a hash.
  Partitioner() = default;

  /// By a hash of the key.
  explicit(false) Partitioner(int partitions);

  /// By `function(key, arguments...)`, modulo `partitions`. K is the type of the keys.
  template <typename K, typename F, typename... Args>
  static Partitioner of(int partitions, F function, Args... arguments) {
    Partitioner custom(partitions);
    custom.function_ = detail::closureOf<Signature>(detail::bound(OfBytes<K>(), detail::bound(function, arguments...)));
    return custom;
  }

  int numPartitions() const { return partitions_; }
  bool operator==(const Partitioner&) const = default;
  auto fields() { return std::tie(partitions_, function_); }

  /// Takes the bytes of a key. It is empty for a hash.
  using Signature = int64_t(std::string_view);
  std::function<Signature> function() const {
    return function_.name.empty() ? nullptr : detail::load<Signature>(function_);
  }

 private:
  template <typename K>
  struct OfBytes {
    int64_t operator()(std::string_view bytes, const auto& function) const {
      K key{};
      detail::readKey(bytes, key);
      return static_cast<int64_t>(function(std::as_const(key)));
    }
  };

  int partitions_ = 0;
  detail::Closure function_;
};

}  // namespace firesteel
