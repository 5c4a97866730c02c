#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "functions/function.h"

namespace firesteel::core {

/// The states of one aggregate for groups numbered from zero. Belongs to one thread at a time, though States() and
/// Results() may be called by several once updates have ended.
///
/// States travel as an ordinary column. That serves the merge of threads, aggregation below joins and sliding windows.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Adds empty groups until there are `count`.
  virtual void Grow(size_t count) = 0;

  /// Row i of `arguments`, in any encoding, belongs to groups[i].
  virtual void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) = 0;

  /// Every row belongs to group 0, as when there is no GROUP BY. `zeros` has a 0 for each row.
  virtual void UpdateOnlyGroup(std::span<const uint32_t> zeros, std::span<const Vector> arguments) {
    Update(zeros, arguments);
  }

  /// An Update() that also gives, for each of the ascending rows `stops`, its group's result just after that row.
  /// The last row is a stop.
  virtual Vector UpdateRunning(std::span<const uint32_t> groups, std::span<const Vector> arguments,
                               std::span<const uint32_t> stops);

  /// Adds row i of `states`, in any encoding, to groups[i], after what is there. A state may be merged many times.
  virtual void Merge(std::span<const uint32_t> groups, const Vector& states) = 0;

  /// For the groups [first, first + count). Neither changes the states.
  virtual Vector States(size_t first, size_t count) const = 0;
  virtual Vector Results(size_t first, size_t count) const = 0;
};

struct AggregateBinding {
  Signature signature;
  DataType state_type;
  std::function<std::unique_ptr<Accumulator>()> new_accumulator;
  /// Whether the result depends on the order of the rows, as with first() and collect_list().
  bool order_sensitive = false;
};

struct AggregateFunction {
  std::function<AggregateBinding(const BindRequest&)> bind;
};

}  // namespace firesteel::core
