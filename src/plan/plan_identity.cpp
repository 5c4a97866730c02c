#include "plan/plan_identity.h"

#include <unordered_set>
#include <utility>

#include "plan/fingerprint.h"
#include "plan/memory_table.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {

bool SameSemantics(const Plan& left, const Plan& right) { return FingerprintOf(left) == FingerprintOf(right); }

int32_t SemanticHash(const Plan& plan) { return static_cast<int32_t>(FingerprintOf(plan).low); }

std::vector<std::string> InputFiles(const PlanPtr& plan) {
  std::vector<std::string> files;
  std::unordered_set<std::string> seen;
  RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* scan = node->As<Scan>();
    const auto* table = scan == nullptr ? nullptr : dynamic_cast<const ReadsFiles*>(scan->table.get());
    if (table == nullptr) return nullptr;
    for (std::string& file : table->FileUris()) {
      if (seen.insert(file).second) files.push_back(std::move(file));
    }
    return nullptr;
  });
  return files;
}

bool IsLocal(const Plan& plan) { return plan.Is<Scan>() && IsMemoryTable(*plan.As<Scan>()->table); }

}  // namespace firesteel::core
