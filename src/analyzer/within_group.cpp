#include "analyzer/within_group.h"

#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kWrongKeyCount{"INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "42K0K",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kKeyIsNotTheValue{"INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT", "42K0K",
                                       ErrorKind::kAnalysis};

std::string CheckListOrder(const UnresolvedCall& call, const CallSite& site, std::span<const Term> keys,
                           std::span<const SortDirection> directions) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (call.distinct && *keys[i].expr != *site.arguments.front().expr) {
      Fail(kKeyIsNotTheValue, "With DISTINCT, {} can be ordered only by its own values.", QuoteName(site.name));
    }
    texts.push_back(SortKeyText(keys[i], directions[i]));
  }
  return JoinText(texts, ", ");
}

/// For the functions whose one key is also their value.
std::string CheckValueOrder(const UnresolvedCall& call, const CallSite& site, std::span<const Term> keys,
                            SortDirection direction) {
  const bool is_mode = site.name == "mode";
  if (call.distinct) Fail(kDistinctUnsupported, "{} does not take DISTINCT.", QuoteName(site.name));
  const size_t wanted = is_mode && !site.arguments.empty() ? 0 : 1;
  if (keys.size() != wanted) {
    Fail(kWrongKeyCount, "This call of {} takes {} keys WITHIN GROUP, not {}.", QuoteName(site.name), wanted,
         keys.size());
  }
  // Spark names the order of mode() the other way round.
  return keys.front().text + (direction.ascending == is_mode ? " DESC" : "");
}

}  // namespace

const Expr* FindWithinGroup(const Expr& call) {
  const bool has_clause = !call.children().empty() && call.children().back()->Is<UnresolvedWithinGroup>();
  return has_clause ? call.children().back().get() : nullptr;
}

void AddWithinGroup(ExprBinder& binder, const UnresolvedCall& call, const Expr& clause, CallSite& site) {
  const bool is_list = site.function.names.front() == "listagg";
  if (!is_list && site.name != "mode" && site.name != "percentile_cont" && site.name != "percentile_disc") {
    Fail(kUnsupportedModifier, "The function {} does not take WITHIN GROUP.", QuoteName(site.name));
  }
  const std::vector<SortDirection>& directions = clause.As<UnresolvedWithinGroup>()->directions;
  std::vector<Term> keys;
  for (const ExprPtr& key : clause.children()) CheckSortable(keys.emplace_back(binder.Bind(key)), key->origin());
  const std::string order =
      is_list ? CheckListOrder(call, site, keys, directions) : CheckValueOrder(call, site, keys, directions.front());
  if (is_list) site.text.replace(0, site.name.size(), "listagg");
  site.text += Format(" WITHIN GROUP (ORDER BY {})", order);
  for (size_t i = 0; i < keys.size(); ++i) {
    site.arguments.push_back(keys[i]);
    site.arguments.push_back({.expr = MakeLiteral(Value::Boolean(directions[i].ascending))});
    site.arguments.push_back({.expr = MakeLiteral(Value::Boolean(directions[i].nulls_first))});
  }
}

}  // namespace firesteel::core
