#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "functions/aggregate_function.h"
#include "functions/aggregates/arguments.h"
#include "functions/aggregates/numbers.h"

// Makes an aggregate from a state of fixed size and the logic of one row:
//
//   struct State {                    // Trivially copyable, and empty when default-constructed.
//     void Add(Number auto value);    // Or Add() to ignore the values, or Add(double, double) for two arguments.
//     void Merge(const State& later);
//   };
//
// Rows in which an argument is NULL are skipped. Add() gets slots, so it must be a template that is constrained to the
// slot types it takes; a narrow decimal comes as int64_t. A state may have a nested type OfBatch, with the same Add()
// and ToState(rows), that is quicker for the rows of one batch.
namespace firesteel::core {

template <typename T>
concept WholeNumber = std::integral<T> || std::same_as<T, Int128>;

template <typename T>
concept Number = WholeNumber<T> || std::floating_point<T>;

/// Whether rows come in runs of one group that are long enough to pay for keeping the state in registers.
bool HasLongRuns(std::span<const uint32_t> groups);

/// The first row after `row` that belongs to another group.
size_t EndOfRun(std::span<const uint32_t> groups, size_t row);

/// A BINARY vector with a copy of each of `count` states of `width` bytes.
Vector StatesAsBinary(const void* states, size_t width, size_t count);

/// Everything but the results, so that aggregates with one state share these loops.
template <typename State>
class SimpleStates : public Accumulator {
 public:
  void Grow(size_t count) final {
    if (count > states_.size()) states_.resize(count);
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) final {
    const NonNullRows rows(groups, arguments);
    WithRowAdder(rows.arguments(), [&](auto add) {
      if (HasLongRuns(rows.groups())) {
        AddRuns(rows.groups(), add);
      } else {
        AddScattered(rows.groups(), add);
      }
    });
  }

  void UpdateOnlyGroup(std::span<const uint32_t> zeros, std::span<const Vector> arguments) final {
    const NonNullRows rows(zeros, arguments);
    WithRowAdder(rows.arguments(), [&](auto add) { AddRun(states_[0], 0, rows.size(), add); });
  }

  Vector UpdateRunning(std::span<const uint32_t> groups, std::span<const Vector> arguments,
                       std::span<const uint32_t> stops) final {
    const Selection rows = RowsWithoutNulls(arguments);
    BudgetVector<State> snapshots(stops.size());
    WithRowAdder(arguments, [&](auto add) {
      const uint32_t* row = rows.begin();
      for (size_t stop = 0; stop < stops.size(); ++stop) {
        for (; row != rows.end() && *row <= stops[stop]; ++row) add(states_[groups[*row]], *row);
        snapshots[stop] = states_[groups[stops[stop]]];
      }
    });
    return ResultsOf(snapshots);
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) final {
    const VectorReader<StringRef> reader(states);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (reader.IsNull(row)) continue;
      State later;
      std::memcpy(&later, reader[row].view().data(), sizeof(State));
      states_[groups[row]].Merge(later);
    }
  }

  Vector States(size_t first, size_t count) const final {
    return StatesAsBinary(states_.data() + first, sizeof(State), count);
  }

  Vector Results(size_t first, size_t count) const final { return ResultsOf({states_.data() + first, count}); }

 private:
  static_assert(std::is_trivially_copyable_v<State>);

  virtual Vector ResultsOf(std::span<const State> states) const = 0;

  /// Calls `loop` with a function that adds a row of `arguments` to a state.
  template <typename Loop>
  static void WithRowAdder(std::span<const Vector> arguments, const Loop& loop) {
    if constexpr (requires(State state) { state.Add(); }) {
      loop([](State& state, size_t /*row*/) { state.Add(); });
    } else if constexpr (requires(State state) { state.Add(0.0, 0.0); }) {
      const Vector first = arguments[0].Flatten();
      const Vector second = arguments[1].Flatten();
      loop([xs = first.values<double>(), ys = second.values<double>()](State& state, size_t row) {
        state.Add(xs[row], ys[row]);
      });
    } else {
      WithSlotAdder(arguments[0], loop);
    }
  }

  template <typename Loop>
  static void WithSlotAdder(const Vector& argument, const Loop& loop) {
    const Vector input = argument.is_constant() ? argument.Flatten() : argument;
    const Vector& flat = input.is_flat() ? input : input.base();
    VisitScalarType(flat.type().physical(), [&]<typename T> {
      if constexpr (requires(State state, T slot) { state.Add(slot); }) {
        const T* slots = flat.values<T>();
        if (input.is_dictionary()) {
          const uint32_t* indices = input.indices().data();
          loop([slots, indices](auto& state, size_t row) { state.Add(slots[indices[row]]); });
        } else {
          loop([slots](auto& state, size_t row) { state.Add(slots[row]); });
        }
      } else {
        FailInternally("an aggregate gets the type that it was bound to");
      }
    });
  }

  template <typename Adder>
  void AddScattered(std::span<const uint32_t> groups, Adder add) {
    State* states = states_.data();
    for (size_t row = 0; row < groups.size(); ++row) add(states[groups[row]], row);
  }

  template <typename Adder>
  static void AddRun(State& total, size_t begin, size_t end, Adder add) {
    if constexpr (requires { typename State::OfBatch; }) {
      typename State::OfBatch batch;
      for (size_t row = begin; row < end; ++row) add(batch, row);
      total.Merge(batch.ToState(end - begin));
    } else {
      State state = total;
      for (size_t row = begin; row < end; ++row) add(state, row);
      total = state;
    }
  }

  template <typename Adder>
  void AddRuns(std::span<const uint32_t> groups, Adder add) {
    for (size_t row = 0; row < groups.size();) {
      const size_t end = EndOfRun(groups, row);
      AddRun(states_[groups[row]], row, end, add);
      row = end;
    }
  }

  BudgetVector<State> states_;
};

template <typename State, typename Finish>
class SimpleAccumulator final : public SimpleStates<State> {
 public:
  SimpleAccumulator(DataType result_type, Finish finish)
      : result_type_(std::move(result_type)), finish_(std::move(finish)) {}

 private:
  Vector ResultsOf(std::span<const State> states) const override {
    using Result = std::invoke_result_t<Finish, const State&>::value_type;
    BudgetVector<Result> values(states.size());
    Buffer nulls;
    for (size_t row = 0; row < states.size(); ++row) {
      const std::optional<Result> result = std::invoke(finish_, states[row]);
      values[row] = result.value_or(0);
      if (result) continue;
      if (!nulls.exists()) nulls = Buffer::Zeroed(states.size());
      nulls.mutable_data<uint8_t>()[row] = 1;
    }
    return NumbersAs(result_type_, values, std::move(nulls));
  }

  DataType result_type_;
  Finish finish_;
};

/// `finish` takes a state and gives std::optional<Int128> or std::optional<double>, whatever the result's width.
template <typename State, typename Finish>
AggregateBinding BindSimpleAggregate(const Signature& signature, const Finish& finish) {
  return {.signature = signature,
          .state_type = TypeId::kBinary,
          .new_accumulator = [type = signature.result_type, finish]() -> std::unique_ptr<Accumulator> {
            return std::make_unique<SimpleAccumulator<State, Finish>>(type, finish);
          }};
}

}  // namespace firesteel::core
