#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/query_context.h"
#include "column/batch.h"
#include "plan/node.h"

// How data enters a plan.
namespace firesteel::core {

/// kEnough asks whoever is pushing to stop, as when a LIMIT is reached.
enum class Flow : uint8_t { kMore, kEnough };

using BatchCallback = std::function<Flow(Batch batch)>;

/// Belongs to one thread.
class MorselReader {
 public:
  virtual ~MorselReader() = default;

  /// Gives the rows of one morsel to `emit`, in order, until it has had enough.
  virtual void Read(size_t morsel, const BatchCallback& emit) = 0;
};

/// Rows cut into morsels, the pieces that threads run. Each morsel is read at most once. They are usually started in
/// order, but a thread may also take a long run of them, so a reader must never wait for one that has not started.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t MorselCount() const = 0;
  virtual std::unique_ptr<MorselReader> NewReader() = 0;

  /// Partitions are what users see. Each is a run of morsels, perhaps an empty one.
  virtual uint32_t PartitionCount() const { return 1; }
  virtual uint32_t PartitionOf(size_t /*morsel*/) const { return 0; }
};

struct TableSize {
  double rows = 0;  ///< An estimate.
  uint64_t bytes = 0;
};

/// Something with a schema that can be scanned. Immutable and thread-safe.
class Table {
 public:
  virtual ~Table() = default;

  virtual const Schema& schema() const = 0;

  /// One line for EXPLAIN.
  virtual std::string Describe() const = 0;
  virtual TableSize Size() const = 0;

  /// Batches have the columns at `ordinals`, which ascend and may be none. `context` outlives the source.
  virtual std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const = 0;

  /// A node payload from which the TableLoader of its kind makes an equal table, perhaps in another process.
  virtual Payload Save() const = 0;
};

/// A constant of this type tells at start-up how to load the tables that save themselves as this kind of payload.
class TableLoader {
 public:
  using Load = TablePtr (*)(const Payload& saved);
  TableLoader(const NodeKind& kind, Load load);
};

TablePtr LoadTable(const Payload& saved);

}  // namespace firesteel::core
