#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "exec/sort_input.h"
#include "exec/spill/shuffle.h"

// Divides rows into ranges of their keys, which are found from a sample.
namespace firesteel::core {

/// At most `count` ranges for `rows`, chosen as Spark chooses them. Equal keys stay together.
Placer PlaceByRange(const HeldRows& rows, const SortColumns& keys, uint32_t count, const QueryContext& context);

/// The same in two steps, so that many processes can place rows alike. A bound is the encoded last key of a range.
std::vector<std::string> ChooseBounds(const HeldRows& rows, const SortColumns& keys, uint32_t count,
                                      const QueryContext& context);
Placer PlaceByBounds(std::span<const std::string> bounds, const SortColumns& keys);

/// What becomes of rows whose keys are equal.
enum class Ties : uint8_t {
  kTogether,  ///< A key with very many rows has a range to itself.
  kInOrder,   ///< They may fill several ranges.
};

struct KeyRange {
  HeldRows rows;
  bool has_one_key = false;  ///< Only with Ties::kTogether, and it may be so without this being known.
};

/// Pieces of `rows`, one after another in the order of the keys. Each fits in memory, unless it has one key.
std::vector<KeyRange> CutIntoKeyRanges(HeldRows rows, const SortColumns& keys, Ties ties, const QueryContext& context);

}  // namespace firesteel::core
