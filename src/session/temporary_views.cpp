#include "session/temporary_views.h"

#include <utility>

#include "base/threads.h"
#include "plan/fingerprint.h"
#include "session/named_caching.h"

namespace firesteel::core {
namespace {

ViewStore& StoreOf(Session& session, bool global) {
  return global ? *session.catalog().global_views() : session.catalog().temporary_views();
}

NameParts NameOf(const std::string& name, bool global) {
  return global ? NameParts{std::string(kGlobalViewDatabase), name} : NameParts{name};
}

}  // namespace

void PutTemporaryView(Session& session, View view, bool global, bool replace, QueryContext& context) {
  RunOnDeepStack([&] {
    const NameParts name = NameOf(view.name, global);
    const std::optional<NamedPlan> old = replace ? FindPlanToUncache(session, name, context) : std::nullopt;
    StoreOf(session, global).Create(std::move(view), replace, context.settings());
    if (!old.has_value() || !old->is_temporary) return;
    const std::optional<NamedPlan> current = FindPlanToUncache(session, name, context);
    if (!current.has_value() || FingerprintOf(*current->plan) != FingerprintOf(*old->plan)) Uncache(*old);
  });
}

bool DropTemporaryView(Session& session, const std::string& name, bool global, QueryContext& context) {
  bool existed = false;
  RunOnDeepStack([&] {
    const std::optional<NamedPlan> old = FindPlanToUncache(session, NameOf(name, global), context);
    existed = StoreOf(session, global).Drop(name, context.settings());
    if (existed && old.has_value()) Uncache(*old);
  });
  return existed;
}

}  // namespace firesteel::core
