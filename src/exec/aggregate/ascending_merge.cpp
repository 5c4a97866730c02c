#include "exec/aggregate/ascending_merge.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace firesteel::core {
namespace {

/// Moving groups one by one pays only if this many stay for each.
constexpr size_t kGroupsPerSharedGroup = 256;

struct GroupPlace {
  size_t table = 0;
  uint32_t group = 0;

  auto operator<=>(const GroupPlace&) const = default;
};

/// For a group that an earlier table has too, its place in the first such table.
using Moves = std::map<GroupPlace, GroupPlace>;

/// Calls `visit(left_row, right_row)` for equal keys. Gives up, with false, after `most_steps` jumps and matches.
template <typename T, typename Visit>
bool Intersect(std::span<const T> left, std::span<const T> right, size_t most_steps, Visit visit) {
  auto one = left.begin();
  auto other = right.begin();
  for (size_t steps = 0; one != left.end() && other != right.end(); ++steps) {
    if (steps == most_steps) return false;
    if (*one < *other) {
      one = std::lower_bound(one, left.end(), *other);
    } else if (*other < *one) {
      other = std::lower_bound(other, right.end(), *one);
    } else {
      visit(static_cast<uint32_t>(one++ - left.begin()), static_cast<uint32_t>(other++ - right.begin()));
    }
  }
  return true;
}

bool FindMoves(std::span<const Vector> keys, size_t earlier, size_t later, Moves& moves) {
  return VisitIntegerType(keys[earlier].type().physical(), [&]<typename T> {
    const std::span<const T> left(keys[earlier].values<T>(), keys[earlier].size());
    const std::span<const T> right(keys[later].values<T>(), keys[later].size());
    return Intersect(
        left, right, (left.size() + right.size()) / kGroupsPerSharedGroup,
        [&](uint32_t to, uint32_t from) { moves.emplace(GroupPlace{later, from}, GroupPlace{earlier, to}); });
  });
}

}  // namespace

bool MergeAscendingTables(std::span<const std::unique_ptr<GroupTable>> tables) {
  std::vector<Vector> keys;
  for (const std::unique_ptr<GroupTable>& table : tables) keys.push_back(table->AscendingKeys());
  if (!std::ranges::all_of(keys, &Vector::exists)) return false;

  Moves moves;
  for (size_t earlier = 0; earlier < tables.size(); ++earlier) {
    for (size_t later = earlier + 1; later < tables.size(); ++later) {
      if (!FindMoves(keys, earlier, later, moves)) return false;
    }
  }
  for (const auto& [from, to] : moves) tables[from.table]->MoveGroup(from.group, *tables[to.table], to.group);
  return true;
}

}  // namespace firesteel::core
