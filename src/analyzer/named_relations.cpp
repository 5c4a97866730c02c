// Relations that are found by name, and the nodes that give names: aliases, WITH, hints and DataFrame tags.
#include <algorithm>
#include <array>

#include "analyzer/partitions.h"
#include "analyzer/views.h"
#include "catalog/names.h"
#include "plan/subqueries.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicateCommonTable{"DUPLICATED_CTE_NAMES", "42602", ErrorKind::kParse};
constexpr ErrorClass kInvalidRecursion{"INVALID_RECURSIVE_CTE", "42836", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongAliasCount{"ASSIGNMENT_ARITY_MISMATCH", "42802", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongValuesAliasCount{"INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "42000", ErrorKind::kParse};
constexpr ErrorClass kWrongFunctionAliasCount{"NUM_TABLE_VALUE_ALIASES_MISMATCH", "42826", ErrorKind::kAnalysis};

constexpr auto kBroadcastHints = std::to_array<std::string_view>({"broadcast", "broadcastjoin", "mapjoin"});

/// Gives `relation` a name, by which a hint above may ask to broadcast it.
Relation Name(const PlanBinder& query, Relation relation, const std::vector<std::string>& name,
              std::span<const std::string> columns = {}) {
  const auto is_this = [&](const std::string& hinted) { return SameName(hinted, name.back(), query.case_sensitive); };
  if (!name.empty() && std::ranges::any_of(query.broadcast_names, is_this)) relation.broadcast = true;
  return Qualify(std::move(relation), name, columns);
}

const Relation* FindCommonTable(const PlanBinder& query, std::span<const std::string> name) {
  if (name.size() != 1) return nullptr;
  const std::string key = NameKey(name.front(), query.case_sensitive);
  for (const CommonTables* tables = query.common_tables; tables != nullptr; tables = tables->outer) {
    const auto found = tables->by_name.find(key);
    if (found == tables->by_name.end()) continue;
    if (found->second.plan == nullptr) {
      Fail(kInvalidRecursion, "{} can read itself only in the last query of a UNION ALL.", QuoteName(name.front()));
    }
    if (tables->outer_scope != nullptr && tables->outer_scope != query.outer_scope &&
        HasOuterRefs(*found->second.plan)) {
      Fail(kUnsupportedFeature, "{} reads columns of an outer query, so a further subquery cannot use it.",
           QuoteName(name.front()));
    }
    return &found->second;
  }
  return nullptr;
}

/// The files of csv.`path`, or nullptr if there is no such format: then the name is more likely a mistyped table's.
TablePtr OpenIfFormat(const std::string& format, const std::string& path, QueryContext& context) {
  try {
    return OpenDataSource({.format = format, .paths = {path}}, context);
  } catch (const QueryError& error) {
    if (error.error_class().name == "DATA_SOURCE_NOT_FOUND") return nullptr;
    throw;
  }
}

Relation BindCatalogTable(const PlanBinder& query, const CatalogTable& table) {
  if (table.kind == TableKind::kView) return BindView(query, *table.view, table.FullName());
  Scan scan = *MakeScan(table.Open(query.analysis.context))->As<Scan>();
  Check(scan.columns.size() == table.schema.size(), "a table's files are read with its schema");
  for (size_t i = 0; i < scan.columns.size(); ++i) scan.columns[i].metadata = table.schema[i].metadata;
  return MakeRelation(MakePlan(std::move(scan)));
}

Relation BindRelation(const PlanBinder& query, const UnresolvedRelation& relation, const Plan& /*node*/) {
  const std::vector<std::string>& name = relation.parts;
  if (const Relation* table = FindCommonTable(query, name)) return Name(query, *table, name);
  const Catalog& catalog = query.analysis.catalog;
  if (const ViewPtr view = catalog.Find(name, query.settings)) return Name(query, BindView(query, *view, name), name);
  if (const CatalogTablePtr table = catalog.FindTable(name, query.settings)) {
    return Name(query, BindCatalogTable(query, *table), table->FullName());
  }
  if (name.size() == 2) {
    const TablePtr files = OpenIfFormat(name[0], name[1], query.analysis.context);
    if (files != nullptr) return MakeRelation(MakeScan(files));
  }
  catalog.FailNotFound(name, query.settings);
}

const ErrorClass& AliasCountError(const Plan& input) {
  if (input.Is<UnresolvedValues>()) return kWrongValuesAliasCount;
  return input.Is<UnresolvedTableFunction>() ? kWrongFunctionAliasCount : kWrongAliasCount;
}

Relation BindAlias(const PlanBinder& query, const UnresolvedAlias& alias, const Plan& node) {
  // An alias hides the names beneath it from hints too.
  PlanBinder inner = query;
  inner.broadcast_names.clear();
  Relation input = inner.Bind(node.input());
  const size_t width = input.scope->columns().size();
  if (!alias.columns.empty() && alias.columns.size() != width) {
    Fail(AliasCountError(*node.input()), "{} column names are given for {} columns.", alias.columns.size(), width);
  }
  return Name(query, std::move(input), alias.name.empty() ? std::vector<std::string>() : std::vector{alias.name},
              alias.columns);
}

Relation BindWith(const PlanBinder& query, const UnresolvedWith& with, const Plan& node) {
  CommonTables tables{.outer = query.common_tables, .outer_scope = query.outer_scope};
  PlanBinder inner = query;
  inner.common_tables = &tables;
  for (const CommonTable& table : with.tables) {
    Relation relation = inner.Bind(table.query);
    relation.reused = true;
    if (!tables.by_name.emplace(NameKey(table.name, query.case_sensitive), std::move(relation)).second) {
      Fail(kDuplicateCommonTable, "WITH defines {} twice.", QuoteName(table.name));
    }
  }
  return inner.Bind(node.input());
}

Relation BindHint(const PlanBinder& query, const UnresolvedHint& hint, const Plan& node) {
  if (const PlanPtr partitioned = LowerPartitioningHint(hint, node.input())) return query.Bind(partitioned);
  if (!std::ranges::contains(kBroadcastHints, AsciiLower(hint.name))) return query.Bind(node.input());
  PlanBinder inner = query;
  for (const ExprPtr& parameter : hint.parameters) {
    if (const auto* name = parameter->As<UnresolvedColumn>()) inner.broadcast_names.push_back(name->parts.back());
    const auto* literal = parameter->As<Literal>();
    if (literal != nullptr && literal->value.type().Is(TypeId::kString) && !literal->value.is_null()) {
      inner.broadcast_names.push_back(literal->value.AsString());
    }
  }
  Relation relation = inner.Bind(node.input());
  if (hint.parameters.empty()) relation.broadcast = true;
  return relation;
}

Relation BindFrameTag(const PlanBinder& query, const FrameTag& tag, const Plan& node) {
  Relation relation = query.Bind(node.input());
  relation.frames = AddFrame(relation.frames, tag.frame_id, relation.scope);
  return relation;
}

const std::array kRules{PlanRule(BindRelation), PlanRule(BindAlias), PlanRule(BindWith), PlanRule(BindHint),
                        PlanRule(BindFrameTag)};

}  // namespace
}  // namespace firesteel::core
