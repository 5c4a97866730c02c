#include "firesteel/data_frame.h"

#include <atomic>

#include "api/internals.h"
#include "firesteel/functions.h"
#include "plan/grouping_sets.h"
#include "plan/join_types.h"
#include "session/temporary_views.h"
#include "sql/parser.h"

namespace firesteel {
namespace {

using SetKind = core::UnresolvedSetOperation::Kind;

core::JoinType ParseJoinType(const std::string& how) {
  return Guarded([&] { return core::ParseJoinType(how); });
}

core::ExprPtr IntLiteral(int number) { return core::MakeLiteral(core::Value::Int(number)); }

void CreateView(const FrameState& frame, const std::string& name, bool replace) {
  Guarded([&] {
    const std::vector<std::string> parts = core::ParseQualifiedName(name);
    if (parts.size() != 1) core::Fail(kInvalidArgument, "The name of a temporary view has one part, unlike {}.", name);
    core::PutTemporaryView(*frame.session, {.name = parts.front(), .query = frame.leaf}, /*global=*/false, replace,
                           *frame.session->NewQuery());
  });
}

}  // namespace

DataFrame Internals::NewFrame(const std::shared_ptr<core::Session>& session, const core::PlanPtr& unresolved) {
  static std::atomic<int64_t> next_id = 0;
  const int64_t id = next_id++;
  return Guarded([&] {
    const core::AnalyzedPlan analyzed =
        session->Analyze(core::MakePlan(core::FrameTag{id}, {unresolved}), *session->NewQuery());
    return DataFrame(std::make_shared<FrameState>(session, id, analyzed.plan, core::AsLeaf(analyzed)));
  });
}

Column DataFrame::operator[](const std::string& name) const { return NamedColumn(name, state_->id); }

std::vector<StructField> DataFrame::schema() const {
  std::vector<StructField> fields;
  for (const core::Attribute& column : state_->analyzed->output()) {
    fields.emplace_back(column.name, column.type.ToString(), column.nullable);
  }
  return fields;
}

std::vector<std::string> DataFrame::columns() const {
  std::vector<std::string> names;
  for (const core::Attribute& column : state_->analyzed->output()) names.push_back(column.name);
  return names;
}

DataFrame DataFrame::select(const Columns& columns) const {
  return Derive(core::UnresolvedSelect{.items = Internals::Unwrap(columns)}, {*this});
}

DataFrame DataFrame::selectExpr(const Strings& expressions) const {
  const core::Settings settings = state_->session->settings();
  Columns columns;
  for (const std::string& sql : expressions.items) columns.items.emplace_back(ParseColumn(sql, settings));
  return select(columns);
}

DataFrame DataFrame::withColumn(const std::string& name, const Column& column) const {
  return Derive(core::UnresolvedWithColumns{{Internals::Unwrap(column.alias(name))}}, {*this});
}

DataFrame DataFrame::withColumnRenamed(const std::string& old_name, const std::string& new_name) const {
  return Derive(core::UnresolvedRename{{old_name}, {new_name}}, {*this});
}

DataFrame DataFrame::drop(const Strings& names) const {
  return Derive(core::UnresolvedDrop{.names = names.items}, {*this});
}

DataFrame DataFrame::drop(const Column& column) const {
  return Derive(core::UnresolvedDrop{.columns = {Internals::Unwrap(column)}}, {*this});
}

DataFrame DataFrame::toDF(const Strings& names) const {
  return Derive(core::UnresolvedAlias{.columns = names.items}, {*this});
}

DataFrame DataFrame::alias(const std::string& name) const {
  return Derive(core::UnresolvedAlias{.name = name}, {*this});
}

DataFrame DataFrame::hint(const std::string& name, const std::vector<ColumnOrValue>& parameters) const {
  return Derive(core::UnresolvedHint{name, Internals::Unwrap(parameters)}, {*this});
}

DataFrame DataFrame::filter(const Column& condition) const {
  return Derive(core::UnresolvedFilter{Internals::Unwrap(condition)}, {*this});
}

DataFrame DataFrame::filter(const std::string& sql) const {
  return filter(ParseColumn(sql, state_->session->settings()));
}

DataFrame DataFrame::join(const DataFrame& right, const Column& condition, const std::string& how) const {
  return Derive(core::UnresolvedJoin{.type = ParseJoinType(how), .condition = Internals::Unwrap(condition)},
                {*this, right});
}

DataFrame DataFrame::join(const DataFrame& right, const Strings& using_columns, const std::string& how) const {
  return Derive(core::UnresolvedJoin{.type = ParseJoinType(how), .using_columns = using_columns.items}, {*this, right});
}

DataFrame DataFrame::crossJoin(const DataFrame& right) const { return Derive(core::UnresolvedJoin{}, {*this, right}); }

GroupedData DataFrame::groupBy(const Columns& keys) const { return {*this, keys, std::nullopt}; }

GroupedData DataFrame::rollup(const Columns& keys) const { return {*this, keys, core::RollupSets(keys.items.size())}; }

GroupedData DataFrame::cube(const Columns& keys) const {
  return {*this, keys, Guarded([&] { return core::CubeSets(keys.items.size()); })};
}

DataFrame DataFrame::agg(const Columns& aggregates) const { return groupBy().agg(aggregates); }

DataFrame DataFrame::orderBy(const Columns& keys) const {
  if (keys.items.empty()) Raise(kInvalidArgument, "orderBy() needs at least one column.");
  return Derive(core::UnresolvedSort{.keys = Internals::SortKeys(keys)}, {*this});
}

DataFrame DataFrame::limit(int rows) const { return Derive(core::UnresolvedLimit{.count = IntLiteral(rows)}, {*this}); }
DataFrame DataFrame::offset(int rows) const {
  return Derive(core::UnresolvedLimit{.offset = IntLiteral(rows)}, {*this});
}

DataFrame DataFrame::dropDuplicates(const Strings& names) const {
  return Derive(core::UnresolvedDeduplicate{names.items}, {*this});
}

DataFrame DataFrame::unionAll(const DataFrame& other) const {
  return Derive(core::UnresolvedSetOperation{.all = true}, {*this, other});
}

DataFrame DataFrame::unionByName(const DataFrame& other, bool allow_missing_columns) const {
  return Derive(
      core::UnresolvedSetOperation{.all = true, .by_name = true, .allow_missing_columns = allow_missing_columns},
      {*this, other});
}

DataFrame DataFrame::intersect(const DataFrame& other) const {
  return Derive(core::UnresolvedSetOperation{.kind = SetKind::kIntersect}, {*this, other});
}

DataFrame DataFrame::intersectAll(const DataFrame& other) const {
  return Derive(core::UnresolvedSetOperation{.kind = SetKind::kIntersect, .all = true}, {*this, other});
}

DataFrame DataFrame::except(const DataFrame& other) const {
  return Derive(core::UnresolvedSetOperation{.kind = SetKind::kExcept}, {*this, other});
}

DataFrame DataFrame::exceptAll(const DataFrame& other) const {
  return Derive(core::UnresolvedSetOperation{.kind = SetKind::kExcept, .all = true}, {*this, other});
}

void DataFrame::createTempView(const std::string& name) const { CreateView(*state_, name, false); }
void DataFrame::createOrReplaceTempView(const std::string& name) const { CreateView(*state_, name, true); }

DataFrame GroupedData::agg(const Columns& aggregates) const {
  core::UnresolvedSelect select{.items = Internals::Unwrap(keys_)};
  select.group_by = core::GroupBy{.keys = select.items, .sets = sets_};
  for (const ColumnOrName& aggregate : aggregates.items) select.items.push_back(Internals::Unwrap(aggregate.column));
  return Derive(std::move(select), {input_});
}

DataFrame GroupedData::count() const { return agg(functions::count(functions::lit(1)).alias("count")); }

}  // namespace firesteel
