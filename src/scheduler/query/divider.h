#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "exec/key_filters.h"
#include "optimizer/size_estimates.h"
#include "scheduler/query/sizing.h"
#include "scheduler/query/stage_builder.h"

namespace firesteel::core {

/// Cuts one plan into stages. Like the Executor it works from the root down, and an operator that needs all of an input
/// runs that input's stage before it returns. So each choice is made with the real sizes of what came before.
class Divider {
 public:
  Divider(const PlanPtr& plan, Cluster& cluster, QueryContext& context, Purpose purpose = Purpose::kRun)
      : stages_(cluster, context, purpose), sizing_(plan, context) {}

  /// Rows that fail `filters`, which are KeysOfStage, may be missing.
  DividedRows Divide(const PlanPtr& node, const ColumnFilters& filters = {});

  // For the rules:

  StageBuilder& stages() { return stages_; }
  const Sizing& sizing() const { return sizing_; }
  QueryContext& context() const { return stages_.context(); }
  const Settings& settings() const { return context().settings(); }

  /// With what `filters` of `node` mean for that input.
  DividedRows DivideInput(const Plan& node, const ColumnFilters& filters, size_t index = 0);

  /// Whether one task has all the rows, so that no shuffle is needed.
  bool IsOnePiece(const DividedRows& rows) const { return rows.pieces.size() == 1 && !sizing_.always_shuffles(); }

  /// What ReadShared nodes with this id read.
  struct Shared {
    StageOutput rows;
    std::vector<size_t> ordinals;
  };
  Shared& shared_rows(int64_t id) { return shared_rows_[id]; }

 private:
  StageBuilder stages_;
  Sizing sizing_;
  SizeEstimator estimates_;
  std::map<int64_t, Shared> shared_rows_;
};

/// A constant of this type tells at start-up how one kind of plan node runs on a cluster.
class DivisionRule {
 public:
  using Divide = DividedRows (*)(const Plan& node, const ColumnFilters& filters, Divider& divider);
  DivisionRule(const NodeKind& kind, Divide divide);
};

}  // namespace firesteel::core
