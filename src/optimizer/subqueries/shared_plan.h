#pragma once

#include <cstdint>
#include <span>

#include "optimizer/plan_helpers.h"
#include "optimizer/size_estimates.h"

namespace firesteel::core {

/// A plan that is run once, however many places read its rows.
class SharedPlan {
 public:
  explicit SharedPlan(const PlanPtr& plan);

  /// `sizes` will know what the leaves give.
  SharedPlan(const PlanPtr& plan, SizeEstimator& sizes);

  /// A leaf with all of the plan's columns, under new ids. `copies` receives a reference to each, by its old id.
  PlanPtr Read(Definitions& copies);

  const PlanPtr& plan() const { return plan_; }
  bool is_read() const { return is_read_; }

  /// `body`, which holds the leaves, under the node that runs the plan.
  PlanPtr Provide(const PlanPtr& body) const;

  /// The same, where `rewritten` runs in place of the plan, and gives its columns.
  PlanPtr Provide(const PlanPtr& body, const PlanPtr& rewritten) const;

  /// The same for a body that also starts from the plan itself, through first inputs.
  PlanPtr ProvideInPlace(const PlanPtr& body) const;

 private:
  PlanPtr Leaf(std::vector<Attribute> columns) const;

  PlanPtr plan_;
  std::vector<Attribute> columns_;  ///< Each id once.
  int64_t id_;
  bool is_read_ = false;
};

}  // namespace firesteel::core
