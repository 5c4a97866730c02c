#include "analyzer/unreadable_definitions.h"

#include "analyzer/plan_binder.h"
#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnreadableDefinition>();

namespace {

constexpr ErrorClass kUnreadable{"INVALID_VIEW_TEXT", "XX000", ErrorKind::kAnalysis};

Relation Refuse(const PlanBinder& /*query*/, const UnreadableDefinition& definition, const Plan& /*node*/) {
  definition.FailToUse();
}

const PlanRule kRule(Refuse);

}  // namespace

void UnreadableDefinition::FailToUse() const {
  Fail(kUnreadable, "The stored text of {} cannot be read. Replace or drop it. {}", QuoteName(name), cause);
}

}  // namespace firesteel::core
