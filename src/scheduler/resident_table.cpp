#include "scheduler/resident_table.h"

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "plan/node_definition.h"

namespace firesteel::core {
namespace {

struct ResidentReference {
  static constexpr std::string_view kName = "ResidentReference";
  uint64_t serial = 0;
};

std::atomic<uint64_t> next_serial = 0;

struct SavedTables {
  std::mutex mutex;
  std::unordered_map<uint64_t, std::weak_ptr<const Table>> by_serial;
};

/// Never destroyed, since tables may outlive any other static.
SavedTables& Saved() {
  static auto* saved = new SavedTables;
  return *saved;
}

const TableLoader kLoader(KindOf<ResidentReference>(), [](const Payload& payload) {
  const std::scoped_lock lock(Saved().mutex);
  const auto found = Saved().by_serial.find(payload.As<ResidentReference>()->serial);
  TablePtr table = found != Saved().by_serial.end() ? found->second.lock() : nullptr;
  Check(table != nullptr, "a resident table is loaded only in its process and its lifetime");
  return table;
});

}  // namespace

ResidentTable::ResidentTable(Schema schema) : schema_(std::move(schema)), serial_(next_serial++) {}

ResidentTable::~ResidentTable() {
  const std::scoped_lock lock(Saved().mutex);
  Saved().by_serial.erase(serial_);
}

Payload ResidentTable::Save() const {
  const std::scoped_lock lock(Saved().mutex);
  Saved().by_serial.emplace(serial_, weak_from_this());
  return Payload::Of(ResidentReference{serial_});
}

}  // namespace firesteel::core
