#include "plan/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>
#include <mutex>
#include <string>
#include <type_traits>

#include "plan/expr_nodes.h"
#include "plan/plan_nodes.h"
#include "plan/table.h"

// A column is known by how it is computed, never by its id or name. A projection changes no rows, so the rows of a plan
// are fingerprinted without it, and its columns by their expressions.
namespace firesteel::core {
namespace {

class Hasher {
 public:
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  Hasher& Add(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));
    return *this;
  }

  void AddText(std::string_view text) { Add(text.size()).bytes_.append(text); }

  void AddType(const DataType& type) {
    Add(type.id()).Add(type.precision()).Add(type.scale()).Add(type.fields().size());
    for (const Field& field : type.fields()) {
      AddText(field.name);
      Add(field.nullable).AddType(field.type);
    }
  }

  void AddValue(const Value& value) {
    Add(value.is_null());
    if (value.is_null()) return;
    if (value.type().IsNested()) {
      Add(value.children().size());
      for (const Value& child : value.children()) AddValue(child);
    } else if (value.type().physical() == PhysicalType::kString) {
      AddText(value.AsString());
    } else if (value.type().IsFloating()) {
      Add(value.AsDouble());
    } else {
      Add(value.AsInt128());
    }
  }

  Fingerprint Finish() const {
    const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
    return {.low = hash.low64, .high = hash.high64};
  }

 private:
  std::string bytes_;
};

template <typename... Parts>
Fingerprint Combine(const Parts&... parts) {
  Hasher hasher;
  (hasher.Add(parts), ...);
  return hasher.Finish();
}

/// The columns that one node can read. A subquery has ids of its own, and reaches these only through its arguments.
using VisibleColumns = std::unordered_map<ColumnId, Fingerprint>;

struct Summary {
  Fingerprint rows;
  PlanFingerprint plan;
  size_t draws = 0;  ///< The nondeterministic columns of the projections on top, so that no two count as one.
};

Summary Summarize(const Plan& node, PlanFingerprints* all);

Fingerprint FingerprintOfTable(const TablePtr& table);

/// Adds the members of a payload to a hash.
class MemberHasher final : public MemberWalker {
 public:
  MemberHasher(VisibleColumns& columns, PlanFingerprints* all) : columns_(columns), all_(all) {}

  Hasher& hasher() { return hasher_; }

  void AddPayload(const Payload& payload) {
    hasher_.AddText(payload.kind().name);
    payload.Inspect(*this);
  }

  void AddExpr(const Expr& expr) {
    if (const auto* column = expr.As<ColumnRef>()) {
      hasher_.AddText(ColumnRef::kName);
      AddColumn(column->id);
      return;
    }
    AddPayload(expr.payload());
    hasher_.Add(expr.children().size()).AddType(expr.type());
    for (const ExprPtr& child : expr.children()) AddExpr(*child);
  }

  void Visit(int64_t& number) override { hasher_.Add(number); }
  void Visit(double& number) override { hasher_.Add(number); }
  void Visit(std::string& text) override { hasher_.AddText(text); }
  void Visit(DataType& type) override { hasher_.AddType(type); }
  void Visit(ColumnId& id) override { AddColumn(id); }

  void Visit(Value& value) override {
    hasher_.AddType(value.type());
    hasher_.AddValue(value);
  }

  void Visit(ExprPtr& expr) override {
    hasher_.Add(expr != nullptr);
    if (expr != nullptr) AddExpr(*expr);
  }

  void Visit(PlanPtr& plan) override {
    hasher_.Add(plan != nullptr);
    if (plan != nullptr) hasher_.Add(Summarize(*plan, all_).plan.whole);
  }

  void Visit(TablePtr& table) override {
    hasher_.Add(table != nullptr);
    if (table != nullptr) hasher_.Add(FingerprintOfTable(table));
  }

 private:
  /// An id that nothing gives is defined here, and is known by its place among those.
  void AddColumn(ColumnId id) {
    const auto [known, is_new] = columns_.try_emplace(id);
    if (is_new) known->second = Combine(definitions_++);
    hasher_.Add(known->second);
  }

  VisibleColumns& columns_;
  PlanFingerprints* all_;
  Hasher hasher_;
  size_t definitions_ = 0;
};

/// Saving a table of local rows reads them all, so it is done once for each table. A table of files thereby keeps its
/// fingerprint, and its place in the cache, when it lists them again.
Fingerprint FingerprintOfTable(const TablePtr& table) {
  static std::mutex mutex;
  static std::map<std::weak_ptr<const Table>, Fingerprint, std::owner_less<>> known;
  static size_t size_after_sweep = 0;
  std::unique_lock lock(mutex);
  if (const auto found = known.find(table); found != known.end()) return found->second;
  lock.unlock();

  VisibleColumns no_columns;
  MemberHasher members(no_columns, nullptr);
  members.AddPayload(table->Save());
  const Fingerprint fingerprint = members.hasher().Finish();

  lock.lock();
  if (known.size() > 2 * size_after_sweep) {
    std::erase_if(known, [](const auto& entry) { return entry.first.expired(); });
    size_after_sweep = known.size();
  }
  known.emplace(table, fingerprint);
  return fingerprint;
}

Summary SummarizeProject(const Plan& node, PlanFingerprints* all) {
  const Summary input = Summarize(*node.input(), all);
  VisibleColumns visible;
  for (size_t i = 0; i < input.plan.columns.size(); ++i) {
    visible.emplace(node.input()->output()[i].id, input.plan.columns[i]);
  }
  Summary summary{.rows = input.rows, .draws = input.draws};
  for (const NamedExpr& column : node.As<Project>()->columns) {
    const auto* reference = column.expr->As<ColumnRef>();
    if (reference != nullptr && visible.contains(reference->id)) {
      summary.plan.columns.push_back(visible.at(reference->id));
      continue;
    }
    MemberHasher members(visible, all);
    members.AddExpr(*column.expr);
    if (!column.expr->deterministic()) members.hasher().Add(summary.draws++);
    summary.plan.columns.push_back(members.hasher().Finish());
  }
  return summary;
}

Summary SummarizeOther(const Plan& node, PlanFingerprints* all) {
  VisibleColumns visible;
  MemberHasher members(visible, all);
  for (size_t side = 0; side < node.inputs().size(); ++side) {
    const PlanFingerprint input = Summarize(*node.input(side), all).plan;
    members.hasher().Add(input.whole);
    for (size_t i = 0; i < input.columns.size(); ++i) {
      visible.emplace(node.input(side)->output()[i].id, Combine(side, input.columns[i]));
    }
  }
  members.AddPayload(node.payload());

  Summary summary{.rows = members.hasher().Finish()};
  for (const Attribute& column : node.output()) {
    const auto [known, is_new] = visible.try_emplace(column.id);
    if (is_new) known->second = Combine(summary.rows, summary.plan.columns.size());
    summary.plan.columns.push_back(Combine(summary.rows, known->second));
  }
  return summary;
}

Summary Summarize(const Plan& node, PlanFingerprints* all) {
  Summary summary = node.Is<Project>() ? SummarizeProject(node, all) : SummarizeOther(node, all);
  Hasher whole;
  whole.Add(summary.rows);
  for (const Fingerprint& column : summary.plan.columns) whole.Add(column);
  summary.plan.whole = whole.Finish();
  if (all != nullptr) all->emplace(&node, summary.plan);
  return summary;
}

}  // namespace

Fingerprint FingerprintOf(const Plan& plan) { return Summarize(plan, nullptr).plan.whole; }

PlanFingerprints FingerprintAll(const Plan& plan) {
  PlanFingerprints all;
  Summarize(plan, &all);
  return all;
}

}  // namespace firesteel::core
