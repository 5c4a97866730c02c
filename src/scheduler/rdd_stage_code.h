#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace firesteel::core {

/// The code of a stage of an RDD. The argument of each task is the number of its partition.
struct RddStageCode {
  static constexpr std::string_view kName = "RddStageCode";

  struct Node {
    uint32_t partitions = 0;
    std::string kind;
    std::string bytes;
    std::vector<uint32_t> inputs;  ///< Earlier nodes.

    /// If it is set, the node only reads this input of the stage.
    std::optional<uint32_t> stage_input;
    bool is_shuffle = false;
  };

  struct Broadcast {
    int64_t id = 0;
    int64_t blob = 0;
  };

  std::vector<Node> nodes;  ///< The tasks compute the last.
  std::vector<Broadcast> broadcasts;
};

}  // namespace firesteel::core
