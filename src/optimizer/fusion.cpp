#include "optimizer/fusion.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/python_calls.h"
#include "plan/column_ranges.h"
#include "plan/fingerprint.h"
#include "plan/table.h"

// The plans are walked in step. A projection, filter or window that only some of them have is a step for those alone.
namespace firesteel::core {
namespace {

using Plans = std::span<const PlanPtr>;
using Member = Fusion::Member;

bool Has(std::span<const ExprPtr> exprs, const ExprPtr& wanted) {
  return std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return *expr == *wanted; });
}

bool HasMask(const Member& member) { return !member.mask.empty(); }
bool HasMasks(const Fusion& fusion) { return std::ranges::any_of(fusion.members, HasMask); }

/// The payload of `node`, reading the fused columns.
template <typename T>
T Translated(const PlanPtr& node, const Member& member) {
  return *RewriteExprs(node, [&](const ExprPtr& expr) { return Substitute(expr, member.columns); })->template As<T>();
}

Payload Nameless(AggregateCall call) {
  call.column = {};
  return Payload::Of(Aggregate{.aggregates = {std::move(call)}});
}

Payload Nameless(WindowCall call) {
  call.column = {};
  return Payload::Of(Window{.calls = {std::move(call)}});
}

template <typename Call>
auto FindCall(const std::vector<Call>& calls, const Call& call) {
  return std::ranges::find_if(calls, [&](const Call& other) {
    // There may be thousands, and the first test is far quicker.
    return std::ranges::equal(call.arguments, other.arguments, ExprEqual()) && Nameless(call) == Nameless(other);
  });
}

/// The column of the call among `calls`, to which it is added if it is new.
template <typename Call>
ExprPtr AddCall(std::vector<Call>& calls, Call call) {
  if (const auto found = FindCall(calls, call); found != calls.end()) return MakeColumnRef(found->column);
  call.column = NewAttribute(call.column.name, call.column.type);
  return MakeColumnRef(calls.emplace_back(std::move(call)).column);
}

/// Steps over the top node of each plan that is a T.
template <typename T>
Inputs Below(Plans plans, size_t input = 0) {
  Inputs inputs;
  for (const PlanPtr& plan : plans) inputs.push_back(plan->Is<T>() ? plan->input(input) : plan);
  return inputs;
}

/// Whether a record of text counts as malformed, and is perhaps dropped, depends on which of its fields are read.
bool RowsMayDependOnColumns(const Table& table) {
  const auto* files = dynamic_cast<const HasColumnRanges*>(&table);
  return files != nullptr && !files->IsStoredByColumn();
}

size_t ScannedColumns(const Plan& node) {
  size_t columns = node.Is<Scan>() ? node.output().size() : 0;
  for (const PlanPtr& input : node.inputs()) columns += ScannedColumns(*input);
  return columns;
}

/// What keeps the rows of any of the masks. Tests of one column come first, since a scan can skip by those.
std::optional<std::vector<ExprPtr>> AnyOfMasks(const std::vector<std::vector<ExprPtr>>& masks) {
  if (std::ranges::any_of(masks, &std::vector<ExprPtr>::empty)) return std::vector<ExprPtr>();
  const ColumnSet read = ColumnsOf(*MakeAnd(masks.front()));
  std::vector<ExprPtr> alternatives;
  for (const std::vector<ExprPtr>& mask : masks) {
    const ExprPtr all = MakeAnd(mask);
    if (ColumnsOf(*all) != read) return std::nullopt;
    if (!Has(alternatives, all)) alternatives.push_back(all);
  }
  const ExprPtr any = MakeOr(alternatives);
  std::vector<ExprPtr> conjuncts;
  for (const ColumnId column : std::set(read.begin(), read.end())) {
    if (ExprPtr implied = ImpliedFor(any, {column})) conjuncts.push_back(std::move(implied));
  }
  conjuncts.push_back(any);
  return conjuncts;
}

class Fuser {
 public:
  explicit Fuser(const Settings& settings) : settings_(settings) {}

  std::optional<Fusion> FuseWhole(Plans plans) {
    std::optional<Fusion> fusion = Fuse(plans);
    if (!fusion.has_value() || !HasMasks(*fusion)) return fusion;
    const auto widest = std::ranges::find_if_not(fusion->members, HasMask);
    if (widest == fusion->members.end()) return HasStrayRows(*fusion) ? std::nullopt : fusion;
    // The columns of the others are now read for all of that member's rows.
    const size_t its_columns = ScannedColumns(*plans[widest - fusion->members.begin()]);
    return ScannedColumns(*fusion->plan) <= 2 * its_columns ? fusion : std::nullopt;
  }

 private:
  /// Filters in two places let through rows that pass one member's first and another's second.
  bool HasStrayRows(const Fusion& fusion) const {
    return differing_filters_ > 1 && std::ranges::all_of(fusion.members, HasMask);
  }

  std::optional<Fusion> Fuse(Plans plans) {
    if (std::ranges::any_of(plans, &Plan::Is<Project>)) return FuseProjects(plans);
    if (std::ranges::any_of(plans, &Plan::Is<Filter>)) return FuseFilters(plans);
    if (std::ranges::any_of(plans, &Plan::Is<Window>)) return FuseWindows(plans);
    is_under_window_ = false;
    if (std::ranges::all_of(plans, &Plan::Is<Scan>)) return FuseScans(plans);
    if (std::ranges::all_of(plans, &Plan::Is<Join>)) return FuseJoins(plans);
    if (std::ranges::all_of(plans, &Plan::Is<Aggregate>)) return FuseAggregates(plans);
    return FuseEqualPlans(plans);
  }

  static std::optional<Fusion> FuseEqualPlans(Plans plans) {
    const Fingerprint first = FingerprintOf(*plans.front());
    const auto is_equal = [&](const PlanPtr& plan) { return FingerprintOf(*plan) == first; };
    if (!std::ranges::all_of(plans.subspan(1), is_equal)) return std::nullopt;
    std::unordered_map<ColumnId, ColumnId> renamed;
    Fusion fusion{.plan = WithNewColumnIds(plans.front(), renamed)};
    for (const PlanPtr& plan : plans) {
      Member& member = fusion.members.emplace_back();
      for (size_t index = 0; index < plan->output().size(); ++index) {
        member.columns.emplace(plan->output()[index].id, MakeColumnRef(fusion.plan->output()[index]));
      }
    }
    return fusion;
  }

  static std::optional<Fusion> FuseScans(Plans plans) {
    Scan fused{.table = plans.front()->As<Scan>()->table};
    std::map<size_t, Attribute> columns;
    Fusion fusion;
    for (const PlanPtr& plan : plans) {
      const Scan& scan = *plan->As<Scan>();
      if (scan.table != fused.table && FingerprintOf(*MakeScan(scan.table)) != FingerprintOf(*MakeScan(fused.table))) {
        return std::nullopt;
      }
      if (scan.ordinals != plans.front()->As<Scan>()->ordinals && RowsMayDependOnColumns(*scan.table))
        return std::nullopt;
      Member& member = fusion.members.emplace_back();
      for (size_t place = 0; place < scan.columns.size(); ++place) {
        const Attribute& own = scan.columns[place];
        const Attribute& column =
            columns.try_emplace(scan.ordinals[place], NewAttribute(own.name, own.type, own.nullable)).first->second;
        if (column.type != own.type) return std::nullopt;
        member.columns.emplace(own.id, MakeColumnRef(column));
      }
    }
    for (const auto& [ordinal, column] : columns) {
      fused.ordinals.push_back(ordinal);
      fused.columns.push_back(column);
    }
    fusion.plan = MakePlan(std::move(fused));
    return fusion;
  }

  std::optional<Fusion> FuseProjects(Plans plans) {
    std::optional<Fusion> fusion = Fuse(Below<Project>(plans));
    if (!fusion.has_value()) return std::nullopt;
    struct Computed {
      ExprPtr column;
      std::set<size_t> members;
    };
    ExprMap<Computed> computed;
    Project project;
    for (const Attribute& column : fusion->plan->output()) project.columns.push_back(PassThrough(column));
    for (size_t index = 0; index < plans.size(); ++index) {
      if (!plans[index]->Is<Project>()) continue;
      Definitions columns;
      for (const NamedExpr& named : Translated<Project>(plans[index], fusion->members[index]).columns) {
        if (named.expr->Is<ColumnRef>()) {
          columns.emplace(named.column.id, named.expr);
          continue;
        }
        Computed& known = computed[named.expr];
        if (known.column == nullptr) {
          known.column = MakeColumnRef(project.columns.emplace_back(NameExpr(named.column.name, named.expr)).column);
        }
        known.members.insert(index);
        columns.emplace(named.column.id, known.column);
      }
      fusion->members[index].columns = std::move(columns);
    }
    const auto may_fail_anew = [&](const auto& entry) {
      return entry.second.members.size() < plans.size() && MayFail(*entry.first);
    };
    if (HasMasks(*fusion) && std::ranges::any_of(computed, may_fail_anew)) return std::nullopt;
    if (!computed.empty()) fusion->plan = MakePlan(std::move(project), {fusion->plan});
    return fusion;
  }

  std::optional<Fusion> FuseFilters(Plans plans) {
    std::optional<Fusion> fusion = Fuse(Below<Filter>(plans));
    if (!fusion.has_value()) return std::nullopt;
    std::vector<std::vector<ExprPtr>> tests(plans.size());
    for (size_t index = 0; index < plans.size(); ++index) {
      if (!plans[index]->Is<Filter>()) continue;
      tests[index] = Conjuncts(Translated<Filter>(plans[index], fusion->members[index]).predicate);
    }
    std::vector<ExprPtr> common = tests.front();
    for (const std::vector<ExprPtr>& own : tests)
      std::erase_if(common, [&](const ExprPtr& test) { return !Has(own, test); });
    const bool may_fail = std::ranges::any_of(tests, [](const auto& own) { return MayFail(*MakeAnd(own)); });
    for (std::vector<ExprPtr>& own : tests) std::erase_if(own, [&](const ExprPtr& test) { return Has(common, test); });

    if (!std::ranges::all_of(tests, &std::vector<ExprPtr>::empty)) {
      const std::optional<std::vector<ExprPtr>> any = may_fail ? std::nullopt : AnyOfMasks(tests);
      if (!any.has_value()) return std::nullopt;
      ++differing_filters_;
      common.insert(common.end(), any->begin(), any->end());
      for (size_t index = 0; index < plans.size(); ++index) {
        std::ranges::move(tests[index], std::back_inserter(fusion->members[index].mask));
      }
    }
    fusion->plan = FilterBy(common, fusion->plan);
    return fusion;
  }

  /// A window sorts its rows, so only a plan that sorts them again may get one that it did not have.
  std::optional<Fusion> FuseWindows(Plans plans) {
    if (!std::exchange(is_under_window_, true) && !std::ranges::all_of(plans, &Plan::Is<Window>)) return std::nullopt;
    std::optional<Fusion> fusion = Fuse(Below<Window>(plans));
    if (!fusion.has_value() || HasMasks(*fusion)) return std::nullopt;
    const auto layout_of = [](const Window& window) {
      return Payload::Of(Window{window.partition_by, window.order_by});
    };
    std::optional<Window> fused;
    for (size_t index = 0; index < plans.size(); ++index) {
      if (!plans[index]->Is<Window>()) continue;
      Member& member = fusion->members[index];
      const auto own = Translated<Window>(plans[index], member);
      if (!fused.has_value()) fused = Window{own.partition_by, own.order_by};
      if (layout_of(own) != layout_of(*fused)) return std::nullopt;
      for (const WindowCall& call : own.calls) member.columns.emplace(call.column.id, AddCall(fused->calls, call));
    }
    fusion->plan = MakePlan(*std::move(fused), {fusion->plan});
    return fusion;
  }

  std::optional<Fusion> FuseJoins(Plans plans) {
    std::optional<Fusion> fusion = Fuse(Below<Join>(plans, 0));
    std::optional<Fusion> right = fusion.has_value() ? Fuse(Below<Join>(plans, 1)) : std::nullopt;
    if (!right.has_value()) return std::nullopt;
    // A mask may wait until after the join only if the rows that it drops decide nothing about the other side's.
    const JoinType type = plans.front()->As<Join>()->type;
    if (HasMasks(*fusion) && Pads(type, 0)) return std::nullopt;
    if (HasMasks(*right) && type != JoinType::kInner && type != JoinType::kRight) return std::nullopt;

    std::optional<Payload> join;
    for (size_t index = 0; index < plans.size(); ++index) {
      Member& member = fusion->members[index];
      member.columns.merge(right->members[index].columns);
      std::ranges::move(right->members[index].mask, std::back_inserter(member.mask));
      const Payload own = Payload::Of(Translated<Join>(plans[index], member));
      if (own != join.value_or(own)) return std::nullopt;
      join = own;
    }
    fusion->plan = MakePlan(*join->As<Join>(), {fusion->plan, right->plan}, plans.front()->origin());
    if (Pads(type, 0) || Pads(type, 1)) UpdateNullability(*fusion);
    return fusion;
  }

  static void UpdateNullability(Fusion& fusion) {
    Definitions given;
    for (const Attribute& column : fusion.plan->output()) given.emplace(column.id, MakeColumnRef(column));
    for (Member& member : fusion.members) {
      for (auto& [id, column] : member.columns) column = Substitute(column, given);
    }
  }

  std::optional<Fusion> FuseAggregates(Plans plans) {
    const std::optional<Fusion> input = Fuse(Below<Aggregate>(plans));
    if (!input.has_value() || HasStrayRows(*input)) return std::nullopt;
    std::vector<Aggregate> own;
    for (size_t index = 0; index < plans.size(); ++index) {
      own.push_back(Translated<Aggregate>(plans[index], input->members[index]));
      const auto same_key = [](const NamedExpr& one, const NamedExpr& other) { return *one.expr == *other.expr; };
      if (!std::ranges::equal(own.back().keys, own.front().keys, same_key)) return std::nullopt;
    }
    Aggregate fused;
    for (const NamedExpr& key : own.front().keys) {
      // A group would show one member the key as another's rows spell it.
      if (HasMasks(*input) && GroupsUnlikeValues(key.column.type)) return std::nullopt;
      fused.keys.emplace_back(NewAttribute(key.column.name, key.column.type, key.expr->nullable()), key.expr);
    }
    Fusion fusion;
    for (size_t index = 0; index < plans.size(); ++index) {
      fusion.members.push_back(AddAggregate(own[index], input->members[index].mask, own, fused));
    }
    fusion.plan = MakePlan(std::move(fused), {input->plan}, plans.front()->origin());
    return fusion;
  }

  /// A mask that reads only keys picks whole groups. Any other becomes a filter of the member's calls.
  Member AddAggregate(const Aggregate& own, const std::vector<ExprPtr>& mask, std::span<const Aggregate> all,
                      Aggregate& fused) const {
    Member member;
    for (size_t key = 0; key < own.keys.size(); ++key) {
      member.columns.emplace(own.keys[key].column.id, MakeColumnRef(fused.keys[key].column));
    }
    const ExprPtr over_keys = mask.empty() ? nullptr : OverKeys(MakeAnd(mask), fused);
    for (AggregateCall call : own.aggregates) {
      const auto has_call = [&](const Aggregate& other) {
        return FindCall(other.aggregates, call) != other.aggregates.end();
      };
      // A call that another member lacks might fail for that one's groups.
      if (!mask.empty() && (over_keys == nullptr || !std::ranges::all_of(all, has_call))) {
        std::vector<ExprPtr> conjuncts = mask;
        if (call.filter != nullptr) conjuncts.push_back(call.filter);
        call.filter = MakeAnd(conjuncts);
      }
      member.columns.emplace(call.column.id, AddCall(fused.aggregates, call));
    }
    if (over_keys != nullptr) {
      member.mask = Conjuncts(over_keys);
    } else if (!mask.empty() && !fused.keys.empty()) {
      const AggregateCall count{.column = NewAttribute("rows", TypeId::kLong),
                                .function = "count",
                                .arguments = {MakeLiteral(Value::Int(1))},
                                .filter = MakeAnd(mask)};
      member.mask = {MakeCall(">", {AddCall(fused.aggregates, count), MakeLiteral(Value::Long(0))}, settings_)};
    }
    return member;
  }

  /// `test` over the keys that `aggregate` gives, or nullptr if it reads anything else.
  static ExprPtr OverKeys(const ExprPtr& test, const Aggregate& aggregate) {
    Definitions keys;
    ColumnSet grouped;
    for (const NamedExpr& key : aggregate.keys) {
      const auto* column = key.expr->As<ColumnRef>();
      if (column == nullptr) continue;
      keys.emplace(column->id, MakeColumnRef(key.column));
      grouped.insert(column->id);
    }
    return !grouped.empty() && ReadsOnly(*test, grouped) ? Substitute(test, keys) : nullptr;
  }

  const Settings& settings_;
  size_t differing_filters_ = 0;
  bool is_under_window_ = false;  ///< With only projections and filters in between.
};

}  // namespace

bool IsRepeatable(const Plan& node) {
  bool repeats = node.Is<Scan>() || node.Is<Project>() || node.Is<Filter>() || node.Is<Join>() ||
                 node.Is<Aggregate>() || node.Is<Union>() || node.Is<Expand>() || node.Is<Window>();
  ForEachExpr(node, [&](const ExprPtr& expr) { repeats = repeats && expr->deterministic() && !CallsPython(*expr); });
  return repeats;
}

std::optional<Fusion> Fuse(std::span<const PlanPtr> plans, const Settings& settings) {
  return Fuser(settings).FuseWhole(plans);
}

}  // namespace firesteel::core
