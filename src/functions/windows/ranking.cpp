#include <string>
#include <type_traits>
#include <vector>

#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/windows/window_kernel.h"

// Window functions of a row's place in its partition.
namespace firesteel::core {
namespace {

/// Rows are counted from zero, from the start of the partition.
struct Place {
  uint32_t row;
  uint32_t first_peer;
  uint32_t peers_end;
  uint32_t peer_groups;  ///< Up to and including its own.
  uint32_t partition_size;
};

enum class Peers : uint8_t { kIgnored, kRead };

/// `rank` gives an int32_t or a double for a place.
template <typename Rank>
WindowBinding BindRanking(Peers peers, const Rank& rank) {
  using Result = std::invoke_result_t<Rank, Place>;
  constexpr TypeId kType = std::is_same_v<Result, double> ? TypeId::kDouble : TypeId::kInt;
  const auto compute = [rank](const WindowInput& input, const Surroundings& around) {
    BudgetVector<Result> results(input.rows);
    uint32_t peer_groups = around.earlier_peer_groups;
    for (uint32_t index = 0; index < input.rows; ++index) {
      const uint32_t row = around.first_row + index;
      const uint32_t start = input.partitions.begin[index];
      peer_groups = row == start ? 1 : peer_groups + static_cast<uint32_t>(row == input.peers.begin[index]);
      results[index] = rank({.row = row - start,
                             .first_peer = input.peers.begin[index] - start,
                             .peers_end = input.peers.end[index] - start,
                             .peer_groups = peer_groups,
                             .partition_size = input.partitions.end[index] - start});
    }
    return Vector::Flat(kType, input.rows, Buffer::Adopt(std::move(results)));
  };
  return {.signature = {.result_type = kType, .nullable = false},
          .kernel = WindowKernel{.compute = compute, .reads_peers = peers == Peers::kRead}};
}

WindowBinding BindRowNumber(const BindRequest& /*request*/) {
  return BindRanking(Peers::kIgnored, [](Place place) { return static_cast<int32_t>(place.row + 1); });
}

WindowBinding BindRank(const BindRequest& /*request*/) {
  return BindRanking(Peers::kRead, [](Place place) { return static_cast<int32_t>(place.first_peer + 1); });
}

WindowBinding BindDenseRank(const BindRequest& /*request*/) {
  return BindRanking(Peers::kRead, [](Place place) { return static_cast<int32_t>(place.peer_groups); });
}

WindowBinding BindPercentRank(const BindRequest& /*request*/) {
  return BindRanking(Peers::kRead, [](Place place) {
    return place.partition_size == 1 ? 0.0 : static_cast<double>(place.first_peer) / (place.partition_size - 1);
  });
}

WindowBinding BindCumulativeDistribution(const BindRequest& /*request*/) {
  return BindRanking(Peers::kRead,
                     [](Place place) { return static_cast<double>(place.peers_end) / place.partition_size; });
}

WindowBinding BindTile(const BindRequest& request) {
  if (!request.arguments[0].type.Is(TypeId::kInt)) FailArgumentType(request, 0, "INT");
  return BindRanking(Peers::kIgnored, [tiles = static_cast<uint32_t>(ExpectPositiveConstant(request, 0))](Place place) {
    // The first tiles take one more row each.
    const uint32_t small_size = place.partition_size / tiles;
    const uint32_t large_tiles = place.partition_size % tiles;
    const bool in_large_tile = place.row < large_tiles * (small_size + 1);
    return static_cast<int32_t>(in_large_tile ? place.row / (small_size + 1) : (place.row - large_tiles) / small_size) +
           1;
  });
}

std::string RowsSoFar(std::span<const std::string> /*arguments*/) {
  return "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW";
}

std::string RangeSoFar(std::span<const std::string> /*arguments*/) {
  return "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW";
}

/// Spark accepts any arguments for these functions, and ignores them.
std::string PrintInCapitals(std::string_view name, std::span<const std::string> /*arguments*/) {
  return AsciiUpper(name) + "()";
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"row_number"},
       .summary = "The number of the row in its partition, from 1.",
       .example = "SELECT row_number() OVER (ORDER BY x) FROM VALUES (5), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "2",
       .body = WindowFunction{.bind = BindRowNumber, .fixed_frame = RowsSoFar}});
  functions.push_back(
      {.names = {"rank"},
       .summary = "One more than the number of rows that sort before this one, so ties leave gaps.",
       .example = "SELECT rank() OVER (ORDER BY x) FROM VALUES (5), (5), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "3",
       .max_arguments = kAnyNumber,
       .print = PrintInCapitals,
       .body = WindowFunction{.bind = BindRank, .fixed_frame = RowsSoFar}});
  functions.push_back(
      {.names = {"dense_rank"},
       .summary = "The rank without gaps after ties.",
       .example = "SELECT dense_rank() OVER (ORDER BY x) FROM VALUES (5), (5), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "2",
       .max_arguments = kAnyNumber,
       .print = PrintInCapitals,
       .body = WindowFunction{.bind = BindDenseRank, .fixed_frame = RowsSoFar}});
  functions.push_back(
      {.names = {"percent_rank"},
       .summary = "The share of the partition's other rows that sort before this one.",
       .example = "SELECT percent_rank() OVER (ORDER BY x) FROM VALUES (5), (7), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "0.5",
       .max_arguments = kAnyNumber,
       .print = PrintInCapitals,
       .body = WindowFunction{.bind = BindPercentRank, .fixed_frame = RowsSoFar}});
  functions.push_back(
      {.names = {"cume_dist"},
       .summary = "The share of the partition's rows that do not sort after this one.",
       .example = "SELECT cume_dist() OVER (ORDER BY x) FROM VALUES (5), (7) AS t(x) ORDER BY x LIMIT 1",
       .result = "0.5",
       .body = WindowFunction{.bind = BindCumulativeDistribution, .fixed_frame = RangeSoFar}});
  functions.push_back(
      {.names = {"ntile"},
       .summary = "Which of n nearly equal parts of the partition the row is in, from 1.",
       .example = "SELECT ntile(2) OVER (ORDER BY x) FROM VALUES (5), (6), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "2",
       .max_arguments = 1,
       .defaults = {"1"},
       .body = WindowFunction{.bind = BindTile, .fixed_frame = RowsSoFar}});
}

const FunctionFamily kRanking{"Window", Declare};

}  // namespace
}  // namespace firesteel::core
