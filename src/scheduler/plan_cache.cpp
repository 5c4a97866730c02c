#include "scheduler/plan_cache.h"

#include <algorithm>
#include <utility>

#include "formats/time_zone.h"
#include "plan/expr_nodes.h"
#include "plan/plan_nodes.h"
#include "scheduler/cached_table.h"

namespace firesteel::core {
namespace {

struct Hit {
  TablePtr table;
  std::vector<size_t> ordinals;
};
using Hits = std::unordered_map<const Plan*, Hit>;

/// A plan that gives the columns of `node`, under their own ids, from the cache.
PlanPtr ScanInPlaceOf(const Plan& node, const Hit& hit) {
  const PlanPtr scan = MakeScan(hit.table);
  Project defined;
  Project ordered;
  ColumnSet seen;
  for (size_t i = 0; i < node.output().size(); ++i) {
    const Attribute& column = node.output()[i];
    if (seen.insert(column.id).second)
      defined.columns.push_back({column, MakeColumnRef(scan->output()[hit.ordinals[i]])});
    ordered.columns.push_back(PassThrough(column));
  }
  return MakePlan(std::move(ordered), {MakePlan(std::move(defined), {scan})}, node.origin());
}

/// Reaches subqueries too.
class HitReplacer final : public MemberWalker {
 public:
  explicit HitReplacer(const Hits& hits) : hits_(hits) {}

  void Visit(PlanPtr& plan) override {
    if (plan == nullptr) return;
    if (const auto found = hits_.find(plan.get()); found != hits_.end()) {
      plan = ScanInPlaceOf(*plan, found->second);
      ++replacements_;
      return;
    }
    const size_t before = replacements_;
    std::vector<PlanPtr> inputs = plan->inputs();
    for (PlanPtr& input : inputs) Visit(input);
    Payload payload = plan->payload().Rewrite(*this);
    if (replacements_ > before) plan = std::make_shared<Plan>(std::move(payload), std::move(inputs), plan->origin());
  }

  void Visit(ExprPtr& expr) override {
    if (expr == nullptr || expr->Is<ColumnRef>() || expr->Is<Literal>()) return;
    const size_t before = replacements_;
    std::vector<ExprPtr> children = expr->children();
    for (ExprPtr& child : children) Visit(child);
    Payload payload = expr->payload().Rewrite(*this);
    if (replacements_ == before) return;
    expr =
        std::make_shared<Expr>(std::move(payload), std::move(children), expr->type(), expr->nullable(), expr->origin());
  }

 private:
  const Hits& hits_;
  size_t replacements_ = 0;
};

}  // namespace

PlanCache& PlanCache::Get() {
  static auto* cache = new PlanCache;  // Never destroyed: exiting need not free it, and its files have no names.
  return *cache;
}

void PlanCache::Add(const PlanPtr& plan, StorageLevel level, Holder holder, const Settings& settings,
                    std::string name) {
  if (!level.stores()) return;
  Entry entry{.level = level, .name = std::move(name), .zone = settings.Get(kSessionTimeZone)};
  const PlanFingerprints fingerprints = FingerprintAll(*plan);
  for (const auto& [node, fingerprint] : fingerprints) {
    entry.parts.insert(fingerprint.whole);
    if (const auto* scan = node->As<Scan>()) entry.sources.push_back(scan->table);
  }

  const auto& [key, columns] = fingerprints.at(plan.get());
  Project distinct;
  std::map<Fingerprint, size_t> ordinals;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto [place, is_new] = ordinals.emplace(columns[i], ordinals.size());
    if (is_new) distinct.columns.push_back(PassThrough(plan->output()[i]));
    entry.ordinals.push_back(place->second);
  }
  entry.stored = MakePlan(std::move(distinct), {plan});

  const std::scoped_lock lock(mutex_);
  entry.sequence = next_sequence_++;
  entry.table = std::make_shared<CachedTable>(entry.stored, level, entry.sequence);
  entries_.try_emplace(key, std::move(entry)).first->second.holders.insert(holder);
}

bool PlanCache::IsEmpty() const {
  const std::scoped_lock lock(mutex_);
  return entries_.empty();
}

StorageLevel PlanCache::LevelOf(const Plan& plan) const {
  if (IsEmpty()) return kNotStored;
  const Fingerprint key = FingerprintOf(plan);
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? kNotStored : found->second.level;
}

void PlanCache::RemoveIf(const std::function<bool(const Fingerprint& key, Entry& entry)>& test) {
  std::vector<Entry> removed;  // Freed after the lock.
  const std::scoped_lock lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (test(entry->first, entry->second)) removed.push_back(std::move(entries_.extract(entry).mapped()));
  }
}

void PlanCache::Remove(const Plan& plan) {
  if (IsEmpty()) return;
  RemoveIf([wanted = FingerprintOf(plan)](const Fingerprint& key, const Entry& /*entry*/) { return key == wanted; });
}

void PlanCache::RemoveNamed(const Plan& plan, const std::string& name) {
  if (IsEmpty()) return;
  RemoveIf([&name, wanted = FingerprintOf(plan)](const Fingerprint& key, const Entry& entry) {
    return key == wanted && (entry.name.empty() || entry.name == name);
  });
}

void PlanCache::RemoveDependants(const Plan& plan) {
  if (IsEmpty()) return;
  RemoveIf([part = FingerprintOf(plan)](const Fingerprint& /*key*/, const Entry& entry) {
    return entry.parts.contains(part);
  });
}

void PlanCache::Release(Holder holder) {
  RemoveIf([&](const Fingerprint& /*key*/, Entry& entry) {
    return entry.holders.erase(holder) > 0 && entry.holders.empty();
  });
}

void PlanCache::Clear() {
  RemoveIf([](const Fingerprint& /*key*/, const Entry& /*entry*/) { return true; });
}

void PlanCache::RefreshIf(const std::function<bool(const Entry& entry)>& test) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : entries_) {
    if (test(entry)) entry.table = std::make_shared<CachedTable>(entry.stored, entry.level, entry.sequence);
  }
}

void PlanCache::RefreshDependants(const Plan& plan) {
  if (IsEmpty()) return;
  RefreshIf([part = FingerprintOf(plan)](const Entry& entry) { return entry.parts.contains(part); });
}

bool PlanCache::Entry::Reads(const TableTest& test) const {
  return std::ranges::any_of(sources, [&](const TablePtr& source) { return test(*source); });
}

void PlanCache::RemoveReadersOf(const TableTest& test) {
  RemoveIf([&](const Fingerprint& /*key*/, const Entry& entry) { return entry.Reads(test); });
}

void PlanCache::RefreshReadersOf(const TableTest& test) {
  RefreshIf([&](const Entry& entry) { return entry.Reads(test); });
}

std::set<TablePtr> PlanCache::Sources() const {
  std::set<TablePtr> sources;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, entry] : entries_) sources.insert(entry.sources.begin(), entry.sources.end());
  return sources;
}

PlanPtr PlanCache::Apply(const PlanPtr& plan, const Settings& settings, uint64_t cached_before) const {
  if (IsEmpty()) return plan;
  const PlanFingerprints fingerprints = FingerprintAll(*plan);
  const std::string zone = settings.Get(kSessionTimeZone);
  Hits hits;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [node, fingerprint] : fingerprints) {
      const auto found = entries_.find(fingerprint.whole);
      if (found == entries_.end() || found->second.sequence >= cached_before || found->second.zone != zone) continue;
      hits.emplace(node, Hit{.table = found->second.table, .ordinals = found->second.ordinals});
    }
  }
  PlanPtr result = plan;
  if (!hits.empty()) HitReplacer(hits).Visit(result);
  return result;
}

}  // namespace firesteel::core
