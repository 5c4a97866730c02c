// The relations and expressions of plan/unresolved_frames.h.
#include <spark/connect/relations.pb.h>

#include <algorithm>
#include <array>
#include <utility>

#include "catalog/column_names.h"
#include "connect/client_session.h"
#include "connect/translate/sized_strings.h"
#include "connect/translate/translation.h"
#include "formats/written_types.h"
#include "plan/join_types.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownDirection{"AS_OF_JOIN.UNSUPPORTED_DIRECTION", "42604", ErrorKind::kAnalysis};

/// `payload`, above the input of `message`.
template <typename Message, typename Payload>
PlanPtr Above(const Message& message, Translation& translation, Payload payload) {
  return MakePlan(std::move(payload), {translation.Translate(message.input())});
}

ExprPtr ColumnNamed(const std::string& name) { return MakeUnresolved(UnresolvedColumn{SplitColumnName(name)}); }

template <typename Strings>
std::vector<ExprPtr> ColumnsNamed(const Strings& names) {
  std::vector<ExprPtr> columns;
  for (const std::string& name : names)
    columns.push_back(name == "*" ? MakeUnresolved(UnresolvedStar()) : ColumnNamed(name));
  return columns;
}

template <typename Message>
std::optional<int64_t> SeedOf(const Message& message) {
  return message.has_seed() ? std::optional(message.seed()) : std::nullopt;
}

PlanPtr TranslateRepartition(const pb::Relation& relation, Translation& translation) {
  const pb::Repartition& message = relation.repartition();
  if (!message.shuffle()) return Above(message, translation, UnresolvedCoalesce{message.num_partitions()});
  return Above(message, translation, UnresolvedRepartition{.count = message.num_partitions()});
}

PlanPtr TranslateRepartitionByExpression(const pb::Relation& relation, Translation& translation) {
  using By = UnresolvedRepartition::By;
  const pb::RepartitionByExpression& message = relation.repartition_by_expression();
  UnresolvedRepartition repartition;
  if (message.has_num_partitions()) repartition.count = message.num_partitions();
  const auto& keys = message.partition_exprs();
  if (keys.size() == 1 && keys[0].has_direct_shuffle_partition_id()) {
    repartition.by = By::kId;
    repartition.keys.push_back({translation.Translate(keys[0].direct_shuffle_partition_id().child())});
  } else if (std::ranges::all_of(keys, &pb::Expression::has_sort_order)) {
    repartition.by = By::kRange;
    for (const pb::Expression& key : keys) repartition.keys.push_back(translation.Translate(key.sort_order()));
  } else {
    for (const pb::Expression& key : keys) repartition.keys.push_back({translation.Translate(key)});
  }
  return Above(message, translation, std::move(repartition));
}

PlanPtr TranslateLocalSort(const pb::Relation& relation, Translation& translation) {
  const pb::Sort& sort = relation.sort();
  if (sort.is_global()) return nullptr;
  return Above(sort, translation, UnresolvedSortPartitions{{.keys = translation.TranslateEach(sort.order())}});
}

PlanPtr TranslateSample(const pb::Relation& relation, Translation& translation) {
  const pb::Sample& sample = relation.sample();
  return Above(sample, translation,
               UnresolvedSample{.lower = sample.lower_bound(),
                                .upper = sample.upper_bound(),
                                .with_replacement = sample.with_replacement(),
                                .seed = SeedOf(sample),
                                .sorts_first = sample.deterministic_order()});
}

PlanPtr TranslateSampleBy(const pb::Relation& relation, Translation& translation) {
  const pb::StatSampleBy& message = relation.sample_by();
  UnresolvedSampleBy sample{.column = translation.Translate(message.col()), .seed = SeedOf(message)};
  for (const auto& part : message.fractions())
    sample.strata.push_back({ValueFromProto(part.stratum()), part.fraction()});
  return Above(message, translation, std::move(sample));
}

PlanPtr TranslateTail(const pb::Relation& relation, Translation& translation) {
  return Above(relation.tail(), translation, UnresolvedTail{relation.tail().limit()});
}

PlanPtr TranslatePivot(const pb::Relation& relation, Translation& translation) {
  const pb::Aggregate& message = relation.aggregate();
  if (message.group_type() != pb::Aggregate::GROUP_TYPE_PIVOT) return nullptr;
  UnresolvedPivot pivot{.keys = translation.TranslateEach(message.grouping_expressions()),
                        .column = translation.Translate(message.pivot().col()),
                        .aggregates = translation.TranslateEach(message.aggregate_expressions())};
  for (const auto& value : message.pivot().values()) pivot.values.push_back(MakeLiteral(ValueFromProto(value)));
  return Above(message, translation, std::move(pivot));
}

PlanPtr TranslateUnpivot(const pb::Relation& relation, Translation& translation) {
  const pb::Unpivot& message = relation.unpivot();
  UnresolvedUnpivot unpivot{.ids = translation.TranslateEach(message.ids()),
                            .label_name = message.variable_column_name(),
                            .value_names = {message.value_column_name()}};
  if (message.has_values()) {
    std::vector<UnpivotGroup>& groups = unpivot.groups.emplace();
    for (const ExprPtr& value : translation.TranslateEach(message.values().values())) groups.push_back({{value}});
  }
  return Above(message, translation, std::move(unpivot));
}

PlanPtr TranslateTranspose(const pb::Relation& relation, Translation& translation) {
  const pb::Transpose& message = relation.transpose();
  const std::vector<ExprPtr> indices = translation.TranslateEach(message.index_columns());
  if (indices.size() > 1) Fail(kInvalidPlanInput, "transpose() takes one index column.");
  return Above(message, translation, UnresolvedTranspose{indices.empty() ? nullptr : indices.front()});
}

PlanPtr TranslateToSchema(const pb::Relation& relation, Translation& translation) {
  RefuseLengths(SizedTypeSql(relation.to_schema().schema()), translation.settings());
  return Above(relation.to_schema(), translation, UnresolvedToSchema{SchemaFromProto(relation.to_schema().schema())});
}

PlanPtr TranslateFill(const pb::Relation& relation, Translation& translation) {
  const pb::NAFill& message = relation.fill_na();
  UnresolvedFillNulls fill{.columns = ColumnsNamed(message.cols())};
  for (const auto& value : message.values()) fill.values.push_back(ValueFromProto(value));
  // Classic PySpark sends a lone whole number as a DOUBLE, which leaves a column of whole numbers nullable.
  if (fill.values.size() == 1 && fill.values[0].type().IsIntegral() && translation.settings().Get(kClassicBinding)) {
    const int64_t number = fill.values[0].AsInt64();
    if (std::in_range<int32_t>(number)) fill.values[0] = Value::Double(static_cast<double>(number));
  }
  return Above(message, translation, std::move(fill));
}

PlanPtr TranslateDropNulls(const pb::Relation& relation, Translation& translation) {
  const pb::NADrop& message = relation.drop_na();
  UnresolvedDropNulls drop{.columns = ColumnsNamed(message.cols())};
  if (message.has_min_non_nulls()) drop.min_present = message.min_non_nulls();
  return Above(message, translation, std::move(drop));
}

PlanPtr TranslateReplace(const pb::Relation& relation, Translation& translation) {
  const pb::NAReplace& message = relation.replace();
  UnresolvedReplace replace{.columns = ColumnsNamed(message.cols())};
  for (const auto& pair : message.replacements()) {
    replace.replacements.push_back({ValueFromProto(pair.old_value()), ValueFromProto(pair.new_value())});
  }
  return Above(message, translation, std::move(replace));
}

PlanPtr TranslateSummary(const pb::Relation& relation, Translation& translation) {
  const auto& statistics = relation.summary().statistics();
  return Above(relation.summary(), translation, UnresolvedSummary{{statistics.begin(), statistics.end()}});
}

PlanPtr TranslateDescribe(const pb::Relation& relation, Translation& translation) {
  return MakeDescribe(translation.Translate(relation.describe().input()), ColumnsNamed(relation.describe().cols()));
}

PlanPtr TranslateCrosstab(const pb::Relation& relation, Translation& translation) {
  const pb::StatCrosstab& message = relation.crosstab();
  return Above(message, translation, UnresolvedCrosstab{ColumnNamed(message.col1()), ColumnNamed(message.col2())});
}

PlanPtr TranslateCovariance(const pb::Relation& relation, Translation& translation) {
  const pb::StatCov& message = relation.cov();
  return Above(message, translation,
               UnresolvedPairStatistic{UnresolvedPairStatistic::Kind::kCovariance,
                                       {ColumnNamed(message.col1()), ColumnNamed(message.col2())}});
}

PlanPtr TranslateCorrelation(const pb::Relation& relation, Translation& translation) {
  const pb::StatCorr& message = relation.corr();
  if (message.has_method() && message.method() != "pearson") {
    Fail(kInvalidPlanInput, "The only method of correlation is pearson, not {}.", message.method());
  }
  return Above(message, translation,
               UnresolvedPairStatistic{UnresolvedPairStatistic::Kind::kCorrelation,
                                       {ColumnNamed(message.col1()), ColumnNamed(message.col2())}});
}

PlanPtr TranslateQuantiles(const pb::Relation& relation, Translation& translation) {
  const pb::StatApproxQuantile& message = relation.approx_quantile();
  return Above(message, translation,
               UnresolvedQuantiles{.columns = ColumnsNamed(message.cols()),
                                   .probabilities = {message.probabilities().begin(), message.probabilities().end()},
                                   .relative_error = message.relative_error()});
}

PlanPtr TranslateFrequentItems(const pb::Relation& relation, Translation& translation) {
  const pb::StatFreqItems& message = relation.freq_items();
  UnresolvedFrequentItems items{.columns = ColumnsNamed(message.cols())};
  if (message.has_support()) items.support = message.support();
  return Above(message, translation, std::move(items));
}

PlanPtr TranslateObserve(const pb::Relation& relation, Translation& translation) {
  const pb::CollectMetrics& message = relation.collect_metrics();
  return Above(
      message, translation,
      UnresolvedObserve{message.name(), translation.TranslateEach(message.metrics()), relation.common().plan_id()});
}

UnresolvedAsOfJoin::Direction ParseDirection(const std::string& direction) {
  if (EqualsIgnoreCase(direction, "backward")) return UnresolvedAsOfJoin::Direction::kBackward;
  if (EqualsIgnoreCase(direction, "forward")) return UnresolvedAsOfJoin::Direction::kForward;
  if (EqualsIgnoreCase(direction, "nearest")) return UnresolvedAsOfJoin::Direction::kNearest;
  Fail(kUnknownDirection, "'{}' is no direction of an as-of join. Use backward, forward or nearest.", direction);
}

PlanPtr TranslateAsOfJoin(const pb::Relation& relation, Translation& translation) {
  const pb::AsOfJoin& message = relation.as_of_join();
  UnresolvedAsOfJoin as_of{.left_time = translation.Translate(message.left_as_of()),
                           .right_time = translation.Translate(message.right_as_of()),
                           .allows_equal_times = message.allow_exact_matches(),
                           .direction = ParseDirection(message.direction())};
  as_of.join.type = ParseJoinType(message.join_type());
  as_of.join.using_columns = {message.using_columns().begin(), message.using_columns().end()};
  if (message.has_join_expr()) as_of.join.condition = translation.Translate(message.join_expr());
  if (message.has_tolerance()) as_of.tolerance = translation.Translate(message.tolerance());
  return MakePlan(std::move(as_of), {translation.Translate(message.left()), translation.Translate(message.right())});
}

/// `pattern` or qualifier.`pattern`, between backticks. Anything else is a plain name.
ExprPtr TranslateRegex(const pb::Expression& expression, Translation& /*translation*/) {
  const auto& message = expression.unresolved_regex();
  const std::string& text = message.col_name();
  const std::optional<int64_t> frame_id = message.has_plan_id() ? std::optional(message.plan_id()) : std::nullopt;
  const size_t dot = text.starts_with('`') ? std::string::npos : text.rfind(".`");
  const size_t start = dot == std::string::npos ? 0 : dot + 1;
  if (text.size() < start + 3 || text[start] != '`' || !text.ends_with('`')) {
    return MakeUnresolved(UnresolvedColumn{SplitColumnName(text), frame_id});
  }
  UnresolvedRegex regex{.pattern = text.substr(start + 1, text.size() - start - 2)};
  if (start > 0) regex.among.qualifier = {text.substr(0, dot)};
  return MakeUnresolved(std::move(regex));
}

ExprPtr TranslateFieldEdit(const pb::Expression& expression, Translation& translation) {
  const auto& edit = expression.update_fields();
  std::vector operands{translation.Translate(edit.struct_expression())};
  if (edit.has_value_expression()) operands.push_back(translation.Translate(edit.value_expression()));
  const std::string& name = edit.field_name();
  return MakeUnresolved(UnresolvedFieldEdit{name.empty() ? std::vector{name} : SplitColumnName(name)},
                        std::move(operands));
}

const std::array kRelations{
    RelationTranslator(pb::Relation::kRepartition, TranslateRepartition),
    RelationTranslator(pb::Relation::kRepartitionByExpression, TranslateRepartitionByExpression),
    RelationTranslator(pb::Relation::kSort, TranslateLocalSort),
    RelationTranslator(pb::Relation::kSample, TranslateSample),
    RelationTranslator(pb::Relation::kSampleBy, TranslateSampleBy),
    RelationTranslator(pb::Relation::kTail, TranslateTail),
    RelationTranslator(pb::Relation::kAggregate, TranslatePivot),
    RelationTranslator(pb::Relation::kUnpivot, TranslateUnpivot),
    RelationTranslator(pb::Relation::kTranspose, TranslateTranspose),
    RelationTranslator(pb::Relation::kToSchema, TranslateToSchema),
    RelationTranslator(pb::Relation::kFillNa, TranslateFill),
    RelationTranslator(pb::Relation::kDropNa, TranslateDropNulls),
    RelationTranslator(pb::Relation::kReplace, TranslateReplace),
    RelationTranslator(pb::Relation::kSummary, TranslateSummary),
    RelationTranslator(pb::Relation::kDescribe, TranslateDescribe),
    RelationTranslator(pb::Relation::kCrosstab, TranslateCrosstab),
    RelationTranslator(pb::Relation::kCov, TranslateCovariance),
    RelationTranslator(pb::Relation::kCorr, TranslateCorrelation),
    RelationTranslator(pb::Relation::kApproxQuantile, TranslateQuantiles),
    RelationTranslator(pb::Relation::kFreqItems, TranslateFrequentItems),
    RelationTranslator(pb::Relation::kCollectMetrics, TranslateObserve),
    RelationTranslator(pb::Relation::kAsOfJoin, TranslateAsOfJoin),
};

const std::array kExpressions{ExpressionTranslator(pb::Expression::kUnresolvedRegex, TranslateRegex),
                              ExpressionTranslator(pb::Expression::kUpdateFields, TranslateFieldEdit)};

}  // namespace
}  // namespace firesteel::core
