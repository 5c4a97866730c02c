#include "plan/table.h"

#include <unordered_map>

namespace firesteel::core {
namespace {

std::unordered_map<const NodeKind*, TableLoader::Load>& Loaders() {
  static std::unordered_map<const NodeKind*, TableLoader::Load> loaders;
  return loaders;
}

}  // namespace

TableLoader::TableLoader(const NodeKind& kind, Load load) { Loaders().emplace(&kind, load); }

TablePtr LoadTable(const Payload& saved) {
  const auto found = Loaders().find(&saved.kind());
  Check(found != Loaders().end(), "each saved table has a loader");
  return found->second(saved);
}

}  // namespace firesteel::core
