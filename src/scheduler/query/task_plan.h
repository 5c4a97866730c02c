#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/fragment_nodes.h"
#include "scheduler/cluster/stage_task.h"
#include "sources/file_write.h"

// What the driver tells the tasks of a query. Stages, fragments and holes are numbered within the query.
namespace firesteel::core {

inline constexpr std::string_view kFragmentProgram = "fragment";

struct StageRange {
  uint32_t stage = 0;
  IndexRange tasks;
  IndexRange partitions;
};

struct FragmentRun;

/// What one task puts in one hole.
struct Filling {
  uint32_t hole = 0;
  TablePtr table;                  ///< For a ReadTable.
  std::vector<StageRange> ranges;  ///< For a ReadStage.
  uint64_t least_rows = 0;         ///< Likewise: the driver ran no more tasks, since it had seen so many.
  std::vector<FragmentRun> runs;   ///< For a ReadFragments.
  uint32_t partition = 0;          ///< Likewise.
};

struct FragmentRun {
  uint32_t fragment = 0;
  std::vector<Filling> fillings;
};

/// Travels with each task.
struct TaskPlan {
  static constexpr std::string_view kName = "TaskPlan";
  uint32_t partition = 0;  ///< That users see.
  FragmentRun run;
};

/// What becomes of the rows that the tasks of a stage compute.
struct Exchange {
  enum class Kind : uint8_t {
    kToDriver,
    kToFiles,
    kTogether,  ///< One partition.
    kByColumn,  ///< See column_layout.h.
    kByHash,
    kByRange,
    kByNumber,
    kInTurn,
  };

  /// Of the stage's output.
  uint32_t PartitionCount() const;

  Kind kind = Kind::kTogether;
  uint32_t count = 1;       ///< Of the partitions that rows are divided among.
  size_t column_count = 0;  ///< Those that are kept. Any others are keys.
  std::vector<size_t> keys;
  std::vector<SortDirection> directions;  ///< For kByRange.
  std::vector<std::string> bounds;        ///< Likewise.
  /// Each of these columns is also written to a partition of its own, after the others, for a KeysOfStage.
  std::vector<size_t> filter_keys;
  std::optional<FileWrite> write;
};

struct Fragment {
  uint32_t number = 0;
  PlanPtr plan;
};

/// Is sent to each executor once.
struct StagePlan {
  static constexpr std::string_view kName = "StagePlan";
  std::vector<Fragment> fragments;
  std::vector<uint32_t> inputs;  ///< The number of each StageInput; ascending.
  Exchange exchange;
};

}  // namespace firesteel::core
