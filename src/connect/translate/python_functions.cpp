// Python functions: their calls, the relations that they make, and their registration.
#include <spark/connect/commands.pb.h>
#include <spark/connect/relations.pb.h>

#include <algorithm>
#include <array>
#include <utility>

#include "catalog/python_sources.h"
#include "connect/python_state.h"
#include "connect/translate/translation.h"
#include "plan/python_nodes.h"

namespace firesteel::core {
namespace {

using enum PythonKind;
using Kinds = std::span<const PythonKind>;

constexpr std::array kValueKinds{kPlain, kPlainOverArrow, kPandas,          kPandasIterator,
                                 kArrow, kArrowIterator,  kPandasAggregate, kArrowAggregate};
constexpr std::array kMapKinds{kPandasMap, kArrowMap};
constexpr std::array kGroupKinds{kPandasGroups, kPandasGroupIterator, kArrowGroups, kArrowGroupIterator};
constexpr std::array kCogroupKinds{kPandasCogroups, kArrowCogroups};
constexpr std::array kTableKinds{kTable, kTableOverArrow, kArrowTable};

/// `code` is the PythonUDF or the PythonUDTF of `message`.
template <typename Message, typename Code>
PythonFunction ReadFunction(const Message& message, const Code& code, Kinds allowed, Translation& translation) {
  const auto kind =
      std::ranges::find(allowed, code.eval_type(), [](PythonKind known) { return static_cast<int>(known); });
  if (kind == allowed.end()) {
    Fail(kUnsupportedFeature, "The Python function {} is of a kind ({}) that cannot be used here.",
         QuoteName(message.function_name()), code.eval_type());
  }
  return {.name = std::string(message.function_name()),
          .kind = *kind,
          .pickle = std::string(code.command()),
          .python_version = std::string(code.python_ver()),
          .deterministic = message.deterministic(),
          .session = PythonSessionOf(translation.client()).id()};
}

/// Without its arguments.
ExprPtr ReadCall(const pb::CommonInlineUserDefinedFunction& message, Kinds allowed, Translation& translation) {
  if (message.has_java_udf()) FailJvmCode("A Java UDF");
  if (message.has_scalar_scala_udf()) FailJvmCode("A Scala function");
  if (!message.has_python_udf()) Fail(kInvalidPlanInput, "The function {} has no code.", message.function_name());
  const pb::PythonUDF& code = message.python_udf();
  return MakeUnresolved(UnresolvedPythonCall{.function = ReadFunction(message, code, allowed, translation),
                                             .result_type = TypeFromProto(code.output_type()),
                                             .result_metadata = MetadataFromProto("", code.output_type())});
}

ExprPtr ReadTableCall(const pb::CommonInlineUserDefinedTableFunction& message, Translation& translation) {
  const pb::PythonUDTF& code = message.python_udtf();
  UnresolvedPythonCall call{.function = ReadFunction(message, code, kTableKinds, translation)};
  if (code.has_return_type()) call.result_type = TypeFromProto(code.return_type());
  return MakeUnresolved(std::move(call));
}

ExprPtr TranslateCall(const pb::Expression& expression, Translation& translation) {
  const auto& message = expression.common_inline_user_defined_function();
  std::vector<ExprPtr> arguments;
  for (const pb::Expression& argument : message.arguments()) {
    // The client sends f("*") as the name of a column.
    const bool is_star = argument.unresolved_attribute().unparsed_identifier() == "*";
    arguments.push_back(is_star ? MakeUnresolved(UnresolvedStar{}) : translation.Translate(argument));
  }
  return ReadCall(message, kValueKinds, translation)->WithChildren(std::move(arguments));
}

ExprPtr TranslateNamedArgument(const pb::Expression& expression, Translation& translation) {
  const pb::NamedArgumentExpression& message = expression.named_argument_expression();
  const ExprPtr name = MakeLiteral(Value::String(std::string(message.key())));
  return MakeUnresolvedCall("named_argument", {name, translation.Translate(message.value())});
}

ExprPtr TranslateTableArgument(const pb::Expression& expression, Translation& translation) {
  const pb::SubqueryExpression& message = expression.subquery_expression();
  if (message.subquery_type() != pb::SubqueryExpression::SUBQUERY_TYPE_TABLE_ARG) return nullptr;
  const auto& options = message.table_arg_options();
  return MakeUnresolved(TableArgument{.query = translation.Translate(translation.Reference(message.plan_id())),
                                      .single_partition = options.with_single_partition(),
                                      .partition_by = translation.TranslateEach(options.partition_spec()),
                                      .order_by = translation.TranslateEach(options.order_spec())});
}

PlanPtr TranslateTableCall(const pb::Relation& relation, Translation& translation) {
  const auto& message = relation.common_inline_user_defined_table_function();
  return MakePlan(UnresolvedPythonTable{
      ReadTableCall(message, translation)->WithChildren(translation.TranslateEach(message.arguments()))});
}

PlanPtr TranslateMap(const pb::Relation& relation, Translation& translation) {
  const pb::MapPartitions& message = relation.map_partitions();
  const ExprPtr call = ReadCall(message.func(), kMapKinds, translation);
  // In one process the tasks of a barrier stage start and fail together anyway. The worker refuses BarrierTaskContext.
  return MakePlan(UnresolvedPythonMap{.call = call}, {translation.Translate(message.input())});
}

PlanPtr TranslateGroupMap(const pb::Relation& relation, Translation& translation) {
  const pb::GroupMap& message = relation.group_map();
  if (message.has_transform_with_state_info()) return nullptr;
  UnresolvedPythonMap map{.call = ReadCall(message.func(), kGroupKinds, translation)};
  map.keys.push_back(translation.TranslateEach(message.grouping_expressions()));
  return MakePlan(std::move(map), {translation.Translate(message.input())});
}

PlanPtr TranslateCogroupMap(const pb::Relation& relation, Translation& translation) {
  const pb::CoGroupMap& message = relation.co_group_map();
  UnresolvedPythonMap map{.call = ReadCall(message.func(), kCogroupKinds, translation)};
  map.keys.push_back(translation.TranslateEach(message.input_grouping_expressions()));
  map.keys.push_back(translation.TranslateEach(message.other_grouping_expressions()));
  return MakePlan(std::move(map), {translation.Translate(message.input()), translation.Translate(message.other())});
}

bool RegisterFunction(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const auto& message = command.register_function();
  translation.session().catalog().functions().Register(message.function_name(),
                                                       ReadCall(message, kValueKinds, translation));
  return true;
}

bool RegisterTableFunction(const pb::Command& command, Translation& translation,
                           pb::ExecutePlanResponse& /*response*/) {
  const auto& message = command.register_table_function();
  translation.session().catalog().table_functions().Register(message.function_name(),
                                                             ReadTableCall(message, translation));
  return true;
}

bool RegisterDataSource(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const auto& message = command.register_data_source();
  RegisterPythonSource(translation.session().catalog(),
                       {.name = std::string(message.name()),
                        .kind = kTableOverArrow,  // Its rows are converted as those of such a function are.
                        .pickle = std::string(message.python_data_source().command()),
                        .python_version = std::string(message.python_data_source().python_ver()),
                        .deterministic = false,
                        .session = PythonSessionOf(translation.client()).id()});
  return true;
}

const ExpressionTranslator kCall(pb::Expression::kCommonInlineUserDefinedFunction, TranslateCall);
const ExpressionTranslator kNamedArgument(pb::Expression::kNamedArgumentExpression, TranslateNamedArgument);
const ExpressionTranslator kTableArgument(pb::Expression::kSubqueryExpression, TranslateTableArgument);
const RelationTranslator kTableCall(pb::Relation::kCommonInlineUserDefinedTableFunction, TranslateTableCall);
const RelationTranslator kMap(pb::Relation::kMapPartitions, TranslateMap);
const RelationTranslator kGroupMap(pb::Relation::kGroupMap, TranslateGroupMap);
const RelationTranslator kCogroupMap(pb::Relation::kCoGroupMap, TranslateCogroupMap);
const CommandTranslator kRegisterFunction(pb::Command::kRegisterFunction, RegisterFunction);
const CommandTranslator kRegisterTableFunction(pb::Command::kRegisterTableFunction, RegisterTableFunction);
const CommandTranslator kRegisterDataSource(pb::Command::kRegisterDataSource, RegisterDataSource);

}  // namespace
}  // namespace firesteel::core
