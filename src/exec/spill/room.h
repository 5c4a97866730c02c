#pragma once

#include <cstddef>
#include <cstdint>

#include "base/query_context.h"

// When an operator spills, and into how many pieces.
namespace firesteel::core {

/// The size of some rows in memory.
struct Footprint {
  size_t rows = 0;
  size_t bytes = 0;

  Footprint& operator+=(const Footprint& more) {
    rows += more.rows;
    bytes += more.bytes;
    return *this;
  }

  /// What it takes to sort, index or group the rows: they, a copy, and a table entry for each.
  size_t WorkingBytes() const;
};

/// How many threads a pipeline may use: all of the query's, unless the budget is too small for their buffers.
size_t StreamingThreads(const QueryContext& context);

/// The part of the memory budget that one operator may count on. Make it when the operator is about to use it, since
/// it depends on what others hold. Thread-safe.
class Room {
 public:
  explicit Room(const QueryContext& context);

  /// Whether an operator that holds this much may go on in memory. The cache gives way first.
  bool Allows(const Footprint& held) const;

  /// Whether tests have asked that even a few rows take every path that many would.
  bool always_spills() const { return always_spills_; }

  /// The WorkingBytes() that each thread may use for a piece of what was spilled.
  size_t piece_bytes() const { return piece_bytes_; }

  /// Into how many such pieces `all` should be divided. At least one.
  uint32_t PieceCount(const Footprint& all) const;

 private:
  bool always_spills_;
  size_t piece_bytes_;
  size_t streaming_bytes_;
};

}  // namespace firesteel::core
