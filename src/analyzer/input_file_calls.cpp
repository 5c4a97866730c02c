// input_file_name() has no answer for a row that is joined from two files.
#include <algorithm>
#include <array>
#include <unordered_set>

#include "analyzer/call_rewrites.h"
#include "plan/plan_identity.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSeveralSources{"MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION", "42K0E", ErrorKind::kAnalysis};

std::optional<Term> CheckOneSource(ExprBinder& binder, CallSite& site, const Origin& /*origin*/) {
  std::unordered_set<const Plan*> reading_files;
  RewriteUp(binder.input.plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* scan = node->As<Scan>();
    const auto sources = std::ranges::count_if(
        node->inputs(), [&](const PlanPtr& input) { return reading_files.contains(input.get()); });
    if (sources > 1 && !node->Is<Union>()) {
      Fail(kSeveralSources, "These rows come from two sources of files. Select {} before joining them.", site.text);
    }
    if (sources > 0 || (scan != nullptr && dynamic_cast<const ReadsFiles*>(scan->table.get()) != nullptr)) {
      reading_files.insert(node.get());
    }
    return nullptr;
  });
  return std::nullopt;
}

const std::array kRewrites{CallRewrite("input_file_name", CheckOneSource),
                           CallRewrite("input_file_block_start", CheckOneSource),
                           CallRewrite("input_file_block_length", CheckOneSource)};

}  // namespace
}  // namespace firesteel::core
