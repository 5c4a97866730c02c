#include "analyzer/grouping.h"

#include "eval/binding.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoGroupingSets{"UNSUPPORTED_GROUPING_EXPRESSION", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAKey{"GROUPING_COLUMN_MISMATCH", "42803", ErrorKind::kAnalysis};
constexpr ErrorClass kNotTheKeys{"GROUPING_ID_COLUMN_MISMATCH", "42803", ErrorKind::kAnalysis};

const Aggregation& ExpectGroupingSets(const ExprBinder& binder) {
  if (binder.aggregation == nullptr || !binder.aggregation->grouping_id().has_value() || binder.in_aggregate) {
    Fail(kNoGroupingSets, "grouping() and grouping_id() describe the result of ROLLUP, CUBE or GROUPING SETS only.");
  }
  return *binder.aggregation;
}

}  // namespace

ExprPtr BindGrouping(const ExprBinder& binder, const Term& key) {
  const Aggregation& aggregation = ExpectGroupingSets(binder);
  const std::optional<size_t> index = aggregation.FindKey(key.expr);
  if (!index.has_value()) Fail(kNotAKey, "grouping() takes a key of GROUP BY, which \"{}\" is not.", key.text);
  const ExprPtr bit = MakeLiteral(Value::Long(static_cast<int64_t>(BitOfKey(*index, aggregation.keys().size()))));
  const ExprPtr masked = MakeCall("&", {MakeColumnRef(*aggregation.grouping_id()), bit}, binder.settings());
  return MakeCast(MakeCall("=", {masked, bit}, binder.settings()), TypeId::kByte, binder.query.mode);
}

ExprPtr BindGroupingId(const ExprBinder& binder, std::span<const Term> keys) {
  const Aggregation& aggregation = ExpectGroupingSets(binder);
  bool matches = keys.empty() || keys.size() == aggregation.keys().size();
  for (size_t i = 0; matches && i < keys.size(); ++i) matches = aggregation.FindKey(keys[i].expr) == i;
  if (!matches) Fail(kNotTheKeys, "grouping_id() takes no arguments, or all the keys of GROUP BY in their order.");
  return MakeColumnRef(*aggregation.grouping_id());
}

}  // namespace firesteel::core
