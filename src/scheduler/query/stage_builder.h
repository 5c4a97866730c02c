#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "scheduler/cluster/cluster.h"
#include "scheduler/query/divided_rows.h"

namespace firesteel::core {

/// What a stage has left on the executors.
struct StageOutput {
  uint32_t stage = 0;
  std::vector<Attribute> columns;
  StageSizes sizes;  ///< Without Exchange::filter_keys.

  uint32_t tasks() const { return static_cast<uint32_t>(sizes.task_bytes.size()); }
};

enum class Purpose : uint8_t {
  kRun,
  kRunAndExplain,
  kExplain,  ///< Nothing runs, and estimates stand for sizes.
};

/// Makes and runs the stages of one query.
class StageBuilder {
 public:
  StageBuilder(Cluster& cluster, QueryContext& context, Purpose purpose);

  Cluster& cluster() const { return cluster_; }
  QueryContext& context() const { return context_; }
  bool runs() const { return purpose_ != Purpose::kExplain; }

  uint32_t NewHole() { return next_hole_++; }
  uint32_t AddFragment(PlanPtr plan);

  /// One from outside the query, whose tasks run only when they are read. It is null if nothing runs.
  uint32_t AddStage(StagePtr stage);

  /// What EXPLAIN shows in place of a hole.
  void Show(uint32_t hole, const std::function<PlanPtr()>& make);
  PlanPtr Shown(const PlanPtr& fragment) const;

  /// Nothing runs yet.
  StagePtr Declare(const DividedRows& rows, const Exchange& exchange, StorageLevel level = {});

  StageOutput Store(const DividedRows& rows, const Exchange& exchange);

  /// For an Exchange to the driver or to files. A task's number is that of its piece.
  void Collect(const DividedRows& rows, const Exchange& exchange, const Cluster::ResultCallback& emit);

  /// The stages so far, each with its fragment.
  const std::string& text() const { return text_; }

 private:
  struct Needs {
    std::set<uint32_t> fragments;
    std::set<uint32_t> stages;
  };

  void AddNeeds(const FragmentRun& run, Needs& needs, std::vector<TaskOfInput>& reads) const;
  void Record(const DividedRows& rows, const Exchange& exchange, const std::string& measures);

  Cluster& cluster_;
  QueryContext& context_;
  Purpose purpose_;
  Settings task_settings_;
  uint32_t next_hole_ = 0;
  std::vector<PlanPtr> fragments_;
  std::vector<StageInput> stages_;
  std::map<uint32_t, PlanPtr> shown_;
  std::string text_;
};

/// Shows that `columns` come from `place`.
PlanPtr ShowSource(std::vector<Attribute> columns, std::string place);

}  // namespace firesteel::core
