// The expressions of everyday Column calls.
#include <spark/connect/expressions.pb.h>

#include <array>

#include "catalog/column_names.h"
#include "connect/client_session.h"
#include "connect/translate/translation.h"
#include "formats/type_strings.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

using BoundKind = UnresolvedFrameBound::Kind;
using Frame = pb::Expression_Window_WindowFrame;

constexpr ErrorClass kMisplacedSortOrder{"UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAWindowFunction{"UNSUPPORTED_EXPR_FOR_WINDOW", "42P20", ErrorKind::kAnalysis};

template <typename Message>
std::optional<int64_t> FrameId(const Message& message) {
  return message.has_plan_id() ? std::optional(message.plan_id()) : std::nullopt;
}

ExprPtr TranslateLiteral(const pb::Expression& expression, Translation& translation) {
  const pb::Expression_Literal& literal = expression.literal();
  if (!literal.has_decimal() || !translation.settings().Get(kClassicBinding)) {
    return MakeLiteral(ValueFromProto(literal));
  }
  // The Connect client asks for ten digits at least; classic PySpark gives a decimal only those that it has.
  pb::Expression_Literal bare;
  bare.mutable_decimal()->set_value(literal.decimal().value());
  return MakeLiteral(ValueFromProto(bare));
}

ExprPtr TranslateAttribute(const pb::Expression& expression, Translation& /*translation*/) {
  const auto& attribute = expression.unresolved_attribute();
  return MakeUnresolved(UnresolvedColumn{SplitColumnName(attribute.unparsed_identifier()), FrameId(attribute)});
}

ExprPtr TranslateStar(const pb::Expression& expression, Translation& /*translation*/) {
  const auto& star = expression.unresolved_star();
  UnresolvedStar result{.frame_id = FrameId(star)};
  if (star.has_unparsed_target()) {
    const std::string& target = star.unparsed_target();
    if (!target.ends_with(".*")) Fail(kInvalidPlanInput, "The target of a star ends with .*, unlike {}.", target);
    result.qualifier = SplitColumnName(std::string_view(target).substr(0, target.size() - 2));
  }
  return MakeUnresolved(std::move(result));
}

/// Clients write IGNORE NULLS as one more argument to these window functions.
void TakeIgnoreNulls(UnresolvedCall& call, std::vector<ExprPtr>& arguments) {
  const bool has_flag = (call.name == "nth_value" && arguments.size() == 3) ||
                        ((call.name == "lag" || call.name == "lead") && arguments.size() == 4);
  const auto* flag = has_flag ? arguments.back()->As<Literal>() : nullptr;
  if (flag == nullptr || !flag->value.type().Is(TypeId::kBoolean)) return;
  if (flag->value == Value::Boolean(true)) call.ignore_nulls = true;
  arguments.pop_back();
}

std::string ParseFunctionName(const std::string& name) { return JoinText(ParseQualifiedName(name), "."); }

ExprPtr TranslateFunction(const pb::Expression& expression, Translation& translation) {
  const auto& function = expression.unresolved_function();
  const std::string& name = function.function_name();
  UnresolvedCall call{.name = function.is_user_defined_function() ? ParseFunctionName(name) : name,
                      .distinct = function.is_distinct()};
  std::vector<ExprPtr> arguments = translation.TranslateEach(function.arguments());
  TakeIgnoreNulls(call, arguments);
  return MakeUnresolved(std::move(call), std::move(arguments));
}

ExprPtr TranslateCallFunction(const pb::Expression& expression, Translation& translation) {
  const pb::CallFunction& call = expression.call_function();
  return MakeUnresolvedCall(ParseFunctionName(call.function_name()), translation.TranslateEach(call.arguments()));
}

ExprPtr TranslateText(const pb::Expression& expression, Translation& translation) {
  return ParseExpression(expression.expression_string().expression(), translation.settings());
}

ExprPtr TranslateAlias(const pb::Expression& expression, Translation& translation) {
  return translation.Translate(expression.alias());
}

ExprPtr TranslateCast(const pb::Expression& expression, Translation& translation) {
  using Message = pb::Expression_Cast;
  const Message& cast = expression.cast();
  const bool is_ansi = translation.settings().Get(kAnsiEnabled);
  if (cast.eval_mode() == (is_ansi ? Message::EVAL_MODE_LEGACY : Message::EVAL_MODE_ANSI)) {
    Fail(kUnsupportedFeature, "A cast cannot ask for another ANSI mode than the session's. Set {}, or use try_cast.",
         kAnsiEnabled.key());
  }
  DataType type = cast.has_type_str() ? ParseType(cast.type_str(), translation.settings()) : TypeFromProto(cast.type());
  return MakeUnresolved(UnresolvedCast{std::move(type), cast.eval_mode() == Message::EVAL_MODE_TRY},
                        {translation.Translate(cast.expr())});
}

ExprPtr TranslateExtract(const pb::Expression& expression, Translation& translation) {
  const auto& extract = expression.unresolved_extract_value();
  return MakeUnresolved(UnresolvedExtract{},
                        {translation.Translate(extract.child()), translation.Translate(extract.extraction())});
}

/// As in Spark, a negative offset stays "-1 FOLLOWING", which shows in the column's name.
UnresolvedFrameBound TranslateBound(const Frame::FrameBoundary& bound, BoundKind unbounded, Translation& translation) {
  if (bound.has_current_row()) return {BoundKind::kCurrentRow};
  if (bound.has_unbounded()) return {unbounded};
  return {BoundKind::kFollowing, translation.Translate(bound.value())};
}

ExprPtr TranslateWindow(const pb::Expression& expression, Translation& translation) {
  const pb::Expression_Window& window = expression.window();
  WindowSpec spec{.partition_by = translation.TranslateEach(window.partition_spec()),
                  .order_by = translation.TranslateEach(window.order_spec())};
  if (window.has_frame_spec()) {
    const Frame& frame = window.frame_spec();
    spec.frame = {.is_range = frame.frame_type() == Frame::FRAME_TYPE_RANGE,
                  .lower = TranslateBound(frame.lower(), BoundKind::kUnboundedPreceding, translation),
                  .upper = TranslateBound(frame.upper(), BoundKind::kUnboundedFollowing, translation)};
  }
  ExprPtr function = translation.Translate(window.window_function());
  if (!function->Is<UnresolvedCall>() && !window.window_function().has_common_inline_user_defined_function()) {
    Fail(kNotAWindowFunction, "over() must come right after an aggregate or a window function.");
  }
  return MakeUnresolved(UnresolvedWindow{std::move(spec)}, {std::move(function)});
}

ExprPtr RejectSortOrder(const pb::Expression& /*expression*/, Translation& /*translation*/) {
  Fail(kMisplacedSortOrder, "A column with asc() or desc() can stand only where rows are ordered, as in orderBy().");
}

ExprPtr RejectAggregator(const pb::Expression& /*expression*/, Translation& /*translation*/) {
  FailJvmCode("A typed Aggregator");
}

const std::array kTranslators{
    ExpressionTranslator(pb::Expression::kLiteral, TranslateLiteral),
    ExpressionTranslator(pb::Expression::kUnresolvedAttribute, TranslateAttribute),
    ExpressionTranslator(pb::Expression::kUnresolvedStar, TranslateStar),
    ExpressionTranslator(pb::Expression::kUnresolvedFunction, TranslateFunction),
    ExpressionTranslator(pb::Expression::kCallFunction, TranslateCallFunction),
    ExpressionTranslator(pb::Expression::kExpressionString, TranslateText),
    ExpressionTranslator(pb::Expression::kAlias, TranslateAlias),
    ExpressionTranslator(pb::Expression::kCast, TranslateCast),
    ExpressionTranslator(pb::Expression::kUnresolvedExtractValue, TranslateExtract),
    ExpressionTranslator(pb::Expression::kWindow, TranslateWindow),
    ExpressionTranslator(pb::Expression::kSortOrder, RejectSortOrder),
    ExpressionTranslator(pb::Expression::kTypedAggregateExpression, RejectAggregator),
};

}  // namespace

ExprPtr Translation::Translate(const pb::Expression_Alias& alias) {
  if (alias.name().empty()) Fail(kInvalidPlanInput, "An alias needs at least one name.");
  Alias result{.names = {alias.name().begin(), alias.name().end()}};
  if (!alias.metadata().empty()) result.metadata = MetadataFromProto(alias.metadata(), pb::DataType());
  const ExprPtr value = Translate(alias.expr());
  const auto* earlier = value->As<Alias>();
  if (earlier == nullptr) return MakeUnresolved(std::move(result), {value});
  // The later name takes the place of the earlier, so that a generator is still a whole item.
  if (!result.metadata.has_value()) result.metadata = earlier->metadata;
  return MakeUnresolved(std::move(result), value->children());
}

}  // namespace firesteel::core
