// WITH, and which table a name means when nested clauses define it.
#include "analyzer/common_tables.h"

#include <algorithm>
#include <utility>

#include "catalog/names.h"
#include "plan/recursion.h"
#include "plan/subqueries.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicateCommonTable{"DUPLICATED_CTE_NAMES", "42602", ErrorKind::kParse};
constexpr ErrorClass kInvalidRecursion{"INVALID_RECURSIVE_CTE", "42836", ErrorKind::kAnalysis};
constexpr ErrorClass kDefinedAgain{"AMBIGUOUS_ALIAS_IN_NESTED_CTE", "42KD0", ErrorKind::kAnalysis};
constexpr ErrorClass kLegacyRecursion{"RECURSIVE_CTE_IN_LEGACY_MODE", "42836", ErrorKind::kAnalysis};

void CheckPolicy(std::string_view key, std::string_view text) {
  const std::string policy = AsciiUpper(text);
  if (policy != "CORRECTED" && policy != "EXCEPTION" && policy != "LEGACY") {
    FailInvalidSetting(key, text, "CORRECTED, EXCEPTION or LEGACY");
  }
}

const Setting<std::string> kPrecedence{"spark.sql.legacy.ctePrecedencePolicy", "CORRECTED", CheckPolicy};

bool HasPolicy(const PlanBinder& query, std::string_view policy) {
  return EqualsIgnoreCase(query.settings.Get(kPrecedence), policy);
}

const CommonTables* FindInnermost(const CommonTables* tables, const std::string& key) {
  while (tables != nullptr && !tables->by_name.contains(key)) tables = tables->outer;
  return tables;
}

/// Spark 2's rule. A clause wins over those inside its own tables and inside subquery expressions, but the tables that
/// those define cannot see it.
const CommonTables* FindAsInSpark2(const CommonTables* innermost, const std::string& key) {
  const CommonTables* found = nullptr;
  bool is_outranked = true;
  bool in_definition = false;
  for (const CommonTables *tables = innermost, *inner = nullptr; tables != nullptr;
       inner = std::exchange(tables, tables->outer)) {
    if (inner != nullptr && (tables->defining || tables->outer_scope != inner->outer_scope)) {
      if (in_definition) break;
      is_outranked = true;
    }
    in_definition = in_definition || tables->defining;
    if (is_outranked && tables->by_name.contains(key)) {
      found = tables;
      is_outranked = false;
    }
  }
  return found;
}

/// Throws if a WITH at the start of a table's query or of a subquery expression defines one of `outer` again. That is
/// where the two rules differ.
void CheckNotDefinedAgain(const PlanBinder& query, std::span<const CommonTable> outer, const Plan& plan, bool starts) {
  query.analysis.CountNode();
  if (const auto* with = plan.As<UnresolvedWith>()) {
    for (const CommonTable& table : with->tables) {
      const auto is_same = [&](const CommonTable& other) {
        return SameName(other.name, table.name, query.case_sensitive);
      };
      if (starts && std::ranges::any_of(outer, is_same)) {
        FailAt(plan.origin(), kDefinedAgain, "An outer WITH defines {} too. Rename one, or set {} to CORRECTED.",
               QuoteName(table.name), kPrecedence.key());
      }
      CheckNotDefinedAgain(query, outer, *table.query, /*starts=*/true);
    }
  }
  ForEachExpr(plan, [&](const ExprPtr& expr) {
    AnyExpr(*expr, [&](const Expr& part) {
      const auto* subquery = part.As<UnresolvedSubquery>();
      if (subquery != nullptr) CheckNotDefinedAgain(query, outer, *subquery->query, /*starts=*/true);
      return false;
    });
  });
  for (const PlanPtr& input : plan.inputs()) CheckNotDefinedAgain(query, outer, *input, /*starts=*/false);
}

void CheckAgainstPolicy(const PlanBinder& query, std::span<const CommonTable> tables, const Plan& body) {
  if (HasPolicy(query, "LEGACY") && !tables.empty() && tables.front().query->Is<UnresolvedRecursion>()) {
    Fail(kLegacyRecursion, "WITH RECURSIVE cannot be used while {} is LEGACY.", kPrecedence.key());
  }
  if (!HasPolicy(query, "EXCEPTION")) return;
  for (size_t i = 0; i < tables.size(); ++i)
    CheckNotDefinedAgain(query, tables.first(i), *tables[i].query, /*starts=*/true);
  CheckNotDefinedAgain(query, tables, body, /*starts=*/false);
}

Relation BindWith(const PlanBinder& query, const UnresolvedWith& with, const Plan& node) {
  CheckAgainstPolicy(query, with.tables, *node.input());
  CommonTables tables{.outer = query.common_tables, .outer_scope = query.outer_scope, .defining = true};
  PlanBinder inner = query;
  inner.common_tables = &tables;
  for (const CommonTable& table : with.tables) {
    Relation relation = inner.Bind(table.query);
    relation.reused = true;
    if (!tables.by_name.emplace(NameKey(table.name, query.case_sensitive), std::move(relation)).second) {
      Fail(kDuplicateCommonTable, "WITH defines {} twice.", QuoteName(table.name));
    }
  }
  tables.defining = false;
  return inner.Bind(node.input());
}

const PlanRule kWithRule(BindWith);

}  // namespace

const Relation* FindCommonTable(const PlanBinder& query, std::span<const std::string> name) {
  if (name.size() != 1 || query.common_tables == nullptr) return nullptr;
  const std::string key = NameKey(name.front(), query.case_sensitive);
  const CommonTables* tables = (HasPolicy(query, "LEGACY") ? FindAsInSpark2 : FindInnermost)(query.common_tables, key);
  if (tables == nullptr) return nullptr;
  const Relation& table = tables->by_name.at(key);
  if (table.plan == nullptr) {
    Fail(kInvalidRecursion, "{} can read itself only in the last query of a UNION ALL.", QuoteName(name.front()));
  }
  if (tables->outer_scope != nullptr && tables->outer_scope != query.outer_scope && HasOuterRefs(*table.plan)) {
    Fail(kUnsupportedFeature, "{} reads columns of an outer query, so a further subquery cannot use it.",
         QuoteName(name.front()));
  }
  return &table;
}

}  // namespace firesteel::core
