// Subqueries, lateral joins and lambdas.
#include "plan/subqueries.h"

#include <spark/connect/relations.pb.h>

#include "connect/translate/translation.h"
#include "plan/lambdas.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidLateralJoin{"INVALID_LATERAL_JOIN_TYPE", "42613", ErrorKind::kAnalysis};

ExprPtr TranslateSubquery(const pb::Expression& expression, Translation& translation) {
  const pb::SubqueryExpression& message = expression.subquery_expression();
  UnresolvedSubquery subquery;
  switch (message.subquery_type()) {
    case pb::SubqueryExpression::SUBQUERY_TYPE_SCALAR:
      subquery.kind = SubqueryKind::kScalar;
      break;
    case pb::SubqueryExpression::SUBQUERY_TYPE_EXISTS:
      subquery.kind = SubqueryKind::kExists;
      break;
    case pb::SubqueryExpression::SUBQUERY_TYPE_IN:
      subquery.kind = SubqueryKind::kIn;
      break;
    default:
      return nullptr;
  }
  subquery.query = translation.Translate(translation.Reference(message.plan_id()));
  std::vector<ExprPtr> values;
  if (subquery.kind == SubqueryKind::kIn) values = translation.TranslateEach(message.in_subquery_values());
  return MakeUnresolved(std::move(subquery), std::move(values));
}

PlanPtr TranslateLateralJoin(const pb::Relation& relation, Translation& translation) {
  const pb::LateralJoin& message = relation.lateral_join();
  UnresolvedLateralJoin join;
  if (message.join_type() == pb::Join::JOIN_TYPE_LEFT_OUTER) {
    join.type = JoinType::kLeft;
  } else if (message.join_type() != pb::Join::JOIN_TYPE_INNER && message.join_type() != pb::Join::JOIN_TYPE_CROSS) {
    Fail(kInvalidLateralJoin, "A lateral join must be an inner, cross or left outer join.");
  }
  if (message.has_join_condition()) join.condition = translation.Translate(message.join_condition());
  return MakePlan(std::move(join), {translation.Translate(message.left()), translation.Translate(message.right())});
}

std::vector<std::string> NameOf(const pb::Expression::UnresolvedNamedLambdaVariable& variable) {
  if (variable.name_parts().empty()) Fail(kInvalidPlanInput, "A lambda's variable has no name.");
  return {variable.name_parts().begin(), variable.name_parts().end()};
}

ExprPtr TranslateLambda(const pb::Expression& expression, Translation& translation) {
  const pb::Expression::LambdaFunction& message = expression.lambda_function();
  UnresolvedLambda lambda;
  for (const auto& parameter : message.arguments()) lambda.parameters.push_back(NameOf(parameter).front());
  return MakeUnresolved(std::move(lambda), {translation.Translate(message.function())});
}

ExprPtr TranslateLambdaVariable(const pb::Expression& expression, Translation& /*translation*/) {
  return MakeUnresolved(UnresolvedColumn{.parts = NameOf(expression.unresolved_named_lambda_variable())});
}

const ExpressionTranslator kSubquery(pb::Expression::kSubqueryExpression, TranslateSubquery);
const RelationTranslator kLateralJoin(pb::Relation::kLateralJoin, TranslateLateralJoin);
const ExpressionTranslator kLambda(pb::Expression::kLambdaFunction, TranslateLambda);
const ExpressionTranslator kLambdaVariable(pb::Expression::kUnresolvedNamedLambdaVariable, TranslateLambdaVariable);

}  // namespace
}  // namespace firesteel::core
