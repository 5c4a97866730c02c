// Relations that are found by name, and the nodes that give names: aliases, hints and DataFrame tags.
#include <algorithm>
#include <array>

#include "analyzer/char_padding.h"
#include "analyzer/common_tables.h"
#include "analyzer/partitions.h"
#include "analyzer/views.h"
#include "catalog/formats.h"
#include "catalog/names.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kBadJoinHint{"_LEGACY_ERROR_TEMP_1046", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kEmptyLocation{"INVALID_EMPTY_LOCATION", "42K05", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongAliasCount{"ASSIGNMENT_ARITY_MISMATCH", "42802", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongValuesAliasCount{"INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "42000", ErrorKind::kParse};
constexpr ErrorClass kWrongFunctionAliasCount{"NUM_TABLE_VALUE_ALIASES_MISMATCH", "42826", ErrorKind::kAnalysis};

constexpr auto kBroadcastHints = std::to_array<std::string_view>({"broadcast", "broadcastjoin", "mapjoin"});
constexpr auto kOtherJoinHints =
    std::to_array<std::string_view>({"merge", "shuffle_merge", "mergejoin", "shuffle_hash", "shuffle_replicate_nl"});

/// Gives `relation` a name, by which a hint above may ask to broadcast it.
Relation Name(const PlanBinder& query, Relation relation, const std::vector<std::string>& name,
              std::span<const std::string> columns = {}) {
  const auto is_this = [&](const std::string& hinted) { return SameName(hinted, name.back(), query.case_sensitive); };
  if (!name.empty() && std::ranges::any_of(query.broadcast_names, is_this)) relation.broadcast = true;
  return Qualify(std::move(relation), name, columns);
}

/// The files of csv.`path`, or nullptr if there is no such format: then the name is more likely a mistyped table's.
TablePtr OpenIfFormat(const std::string& format, const std::string& path, QueryContext& context) {
  if (path.empty() && IsSparkFormat(format)) Fail(kEmptyLocation, "The path between the backticks is empty.");
  try {
    return OpenDataSource({.format = format, .paths = {path}}, context);
  } catch (const QueryError& error) {
    if (error.error_class().name == "DATA_SOURCE_NOT_FOUND" && !IsSparkFormat(format)) return nullptr;
    throw;
  }
}

Relation BindCatalogTable(const PlanBinder& query, const CatalogTable& table) {
  if (table.kind == TableKind::kView) return BindView(query, *table.view, table.FullName());
  Scan scan = *MakeScan(table.Open(query.analysis.context))->As<Scan>();
  Check(scan.columns.size() == table.schema.size(), "a table's files are read with its schema");
  for (size_t i = 0; i < scan.columns.size(); ++i) scan.columns[i].metadata = table.schema[i].metadata;
  const PlanPtr rows = MakePlan(std::move(scan));
  return MakeRelation(table.kind == TableKind::kExternal ? PadScannedChars(rows, query.settings) : rows);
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

std::string HintedRelation(const UnresolvedHint& hint, const Expr& parameter) {
  if (const auto* name = parameter.As<UnresolvedColumn>()) return name->parts.back();
  const auto* literal = parameter.As<Literal>();
  if (literal == nullptr || !literal->value.type().Is(TypeId::kString) || literal->value.is_null()) {
    FailAt(parameter.origin(), kBadJoinHint, "The hint {} takes the names of tables.", AsciiUpper(hint.name));
  }
  return literal->value.AsString();
}

Relation BindHint(const PlanBinder& query, const UnresolvedHint& hint, const Plan& node) {
  if (const PlanPtr partitioned = LowerPartitioningHint(hint, node.input())) return query.Bind(partitioned);
  const bool broadcasts = std::ranges::contains(kBroadcastHints, AsciiLower(hint.name));
  if (!broadcasts && !std::ranges::contains(kOtherJoinHints, AsciiLower(hint.name))) return query.Bind(node.input());
  PlanBinder inner = query;
  for (const ExprPtr& parameter : hint.parameters) {
    std::string name = HintedRelation(hint, *parameter);
    if (broadcasts) inner.broadcast_names.push_back(std::move(name));
  }
  Relation relation = inner.Bind(node.input());
  if (broadcasts && hint.parameters.empty()) relation.broadcast = true;
  return relation;
}

Relation BindFrameTag(const PlanBinder& query, const FrameTag& tag, const Plan& node) {
  Relation relation = query.Bind(node.input());
  relation.frames = AddFrame(relation.frames, tag.frame_id, relation.scope);
  return relation;
}

const std::array kRules{PlanRule(BindRelation), PlanRule(BindAlias), PlanRule(BindHint), PlanRule(BindFrameTag)};

}  // namespace
}  // namespace firesteel::core
