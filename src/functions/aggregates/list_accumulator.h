#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "column/vector_builder.h"
#include "functions/aggregate_function.h"

namespace firesteel::core {

/// Keeps every value of the first argument that is not NULL. A group's state and its result are the list of its
/// values, in the order of their arrival.
class ListAccumulator : public Accumulator {
 public:
  explicit ListAccumulator(const DataType& list_type) : list_type_(list_type), elements_(list_type.element()) {}

  void Grow(size_t count) override;
  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override;
  void Merge(std::span<const uint32_t> groups, const Vector& states) final;
  Vector States(size_t first, size_t count) const final;
  Vector Results(size_t first, size_t count) const override { return States(first, count); }

 protected:
  /// Every element, of an update or of a merged state, comes through here. None is NULL.
  virtual void Append(std::span<const uint32_t> groups, const Vector& elements);

 private:
  /// A group's elements are chained from its last one backwards.
  struct Chain {
    uint32_t last = 0;
    uint32_t size = 0;
  };

  DataType list_type_;
  VectorBuilder elements_;
  BudgetVector<uint32_t> previous_;  ///< For each element, the one before it in its group.
  BudgetVector<Chain> chains_;
};

}  // namespace firesteel::core
