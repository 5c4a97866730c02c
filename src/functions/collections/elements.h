#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "functions/nested_rows.h"

// What functions of arrays and maps do with the elements of many rows at once.
namespace firesteel::core {

/// Picks every element of `list`, and returns where they are in `picked`.
std::span<uint32_t> PickAll(ListEntry list, PickedElements& picked);

/// For each row, the elements of each of `lists` in turn, which have one type. NULL where any of them is. Compact.
Vector ConcatenateLists(std::span<const Vector> lists);

/// The same rows as the flat `lists`, of another type and with other elements.
Vector WithElements(const Vector& lists, const DataType& type, Vector elements);

/// Compact lists with only these of their elements, which ascend.
Vector KeepElements(const Vector& compact_lists, const Selection& kept);

/// For each element of compact lists, the first element of its list that has an equal key. NULL equals NULL.
BudgetVector<uint32_t> FirstWithSameKey(const Vector& compact_lists, const Vector& keys);

/// Lines up two or more lists by position. A list that is too short gives NULLs.
struct ZippedLists {
  explicit ZippedLists(std::span<const Vector> arguments);

  Vector lists;                  ///< Compact, and NULL where any argument is. Their elements mean nothing.
  std::vector<Vector> elements;  ///< For each argument, a value for each element of `lists`.
};

/// Makes valid maps of lists of entries, as spark.sql.mapKeyDedupPolicy says.
class MapChecker {
 public:
  explicit MapChecker(const Settings& settings);

  /// `maps` may have NULL or repeated keys. A repeated key keeps its first place and takes its last value, or fails.
  Vector operator()(const Vector& maps) const;

 private:
  bool last_wins_;
};

/// The entries of a map of this type.
Vector MakeEntries(const DataType& map, const Vector& keys, const Vector& values);

}  // namespace firesteel::core
