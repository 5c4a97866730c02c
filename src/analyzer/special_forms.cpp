#include "analyzer/special_forms.h"

#include <algorithm>
#include <array>

#include "analyzer/calls.h"
#include "analyzer/grouping.h"
#include "eval/binding.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kConditionNotBoolean{"DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kOperandsDiffer{"DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kOperandsNotBoolean{"DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNotComparable{"DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "42K09", ErrorKind::kAnalysis};

void CastToCommonType(const PlanBinder& query, std::string_view name, std::vector<ExprPtr>& operands) {
  const std::vector<Argument> arguments = DescribeArguments(operands, query.settings);
  const DataType type =
      ExpectCommonType({.name = name, .arguments = arguments, .mode = query.mode, .settings = query.settings});
  for (ExprPtr& operand : operands) operand = MakeCast(operand, type, query.mode);
}

ExprPtr AsCondition(const PlanBinder& query, const Term& term) {
  const DataType& type = term.expr->type();
  if (!type.Is(TypeId::kBoolean) && !type.Is(TypeId::kNull)) {
    FailAt(term.expr->origin(), kConditionNotBoolean, "The condition \"{}\" is {}, but must be BOOLEAN.", term.text,
           type.ToSql());
  }
  return MakeCast(term.expr, TypeId::kBoolean, query.mode);
}

bool IsTrueLiteral(const Expr& expr) { return expr.Is<Literal>() && expr.As<Literal>()->value == Value::Boolean(true); }

/// Both IF and CASE: conditions and values in turn, and perhaps a last value for ELSE.
ExprPtr BuildCase(ExprBinder& binder, const CallSite& site, const Origin& origin) {
  const std::vector<Term>& arguments = site.arguments;
  const size_t branches = arguments.size() / 2;
  std::vector<ExprPtr> conditions;
  std::vector<ExprPtr> values;
  for (size_t i = 0; i < branches; ++i) {
    conditions.push_back(AsCondition(binder.query, arguments[2 * i]));
    values.push_back(arguments[(2 * i) + 1].expr);
  }
  if (arguments.size() % 2 == 1) values.push_back(arguments.back().expr);
  CastToCommonType(binder.query, site.name, values);
  const DataType type = values.front()->type();
  if (values.size() == branches) values.push_back(MakeLiteral(Value::Null(type)));

  // For CASE, but not for IF, Spark sees that nothing after WHEN TRUE is reached.
  bool reachable = true;
  bool nullable = false;
  std::vector<ExprPtr> children;
  for (size_t i = 0; i < branches; ++i) {
    nullable = nullable || (reachable && values[i]->nullable());
    reachable = reachable && (site.name == "if" || !IsTrueLiteral(*conditions[i]));
    children.push_back(conditions[i]);
    children.push_back(values[i]);
  }
  nullable = nullable || (reachable && values.back()->nullable());
  children.push_back(values.back());
  return MakeExpr(CaseWhen{}, std::move(children), type, nullable, origin);
}

std::vector<ExprPtr> BooleanOperands(const PlanBinder& query, std::string_view word, std::span<const Term> operands) {
  std::vector<ExprPtr> exprs;
  for (const Term& operand : operands) {
    const DataType& type = operand.expr->type();
    const bool converts = type.Is(TypeId::kNull) || (type.Is(TypeId::kString) && query.ansi());
    if (!type.Is(TypeId::kBoolean) && !converts) {
      const bool all_alike =
          std::ranges::all_of(operands, [&](const Term& other) { return other.expr->type() == type; });
      FailAt(operand.expr->origin(), all_alike ? kOperandsNotBoolean : kOperandsDiffer,
             "{} takes BOOLEAN operands, but \"{}\" is {}.", word, operand.text, type.ToSql());
    }
    exprs.push_back(MakeCast(operand.expr, TypeId::kBoolean, query.mode));
  }
  return exprs;
}

ExprPtr BuildAnd(ExprBinder& binder, const CallSite& site, const Origin& /*origin*/) {
  return MakeAnd(BooleanOperands(binder.query, "AND", site.arguments));
}

ExprPtr BuildOr(ExprBinder& binder, const CallSite& site, const Origin& /*origin*/) {
  return MakeOr(BooleanOperands(binder.query, "OR", site.arguments));
}

/// `type` with the field names of `model`, as far as their shapes agree.
DataType WithFieldNamesOf(const DataType& model, const DataType& type) {
  if (!type.Is(TypeId::kStruct) || !model.Is(TypeId::kStruct) || type.fields().size() != model.fields().size()) {
    return type;
  }
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].name = model.fields()[i].name;
    fields[i].type = WithFieldNamesOf(model.fields()[i].type, fields[i].type);
  }
  return DataType::Struct(std::move(fields));
}

ExprPtr BuildIn(ExprBinder& binder, const CallSite& site, const Origin& origin) {
  std::vector<ExprPtr> operands = ExprsOf(site.arguments);
  const DataType value_type = operands.front()->type();
  // (a, b) IN ((1, 2)) compares by position.
  for (ExprPtr& item : operands) item = MakeCast(item, WithFieldNamesOf(value_type, item->type()), binder.query.mode);
  CastToCommonType(binder.query, site.name, operands);
  const DataType& type = operands.front()->type();
  if (!type.IsOrderable()) Fail(kNotComparable, "IN cannot compare values of type {}.", type.ToSql());
  if (operands.size() == 1) return MakeLiteral(Value::Boolean(false), origin);
  const bool nullable = std::ranges::any_of(operands, &Expr::nullable);
  return MakeExpr(InList{}, std::move(operands), TypeId::kBoolean, nullable, origin);
}

ExprPtr BuildCoalesce(ExprBinder& binder, const CallSite& site, const Origin& origin) {
  return MakeCoalesce(binder.query, ExprsOf(site.arguments), origin);
}

ExprPtr BuildStruct(ExprBinder& binder, const CallSite& site, const Origin& origin) {
  return MakeStruct(binder.query, site.arguments, origin);
}

ExprPtr BuildGrouping(ExprBinder& binder, const CallSite& site, const Origin& /*origin*/) {
  return BindGrouping(binder, site.arguments.front());
}

ExprPtr BuildGroupingId(ExprBinder& binder, const CallSite& site, const Origin& /*origin*/) {
  return BindGroupingId(binder, site.arguments);
}

struct Form {
  std::string_view name;
  ExprPtr (*build)(ExprBinder& binder, const CallSite& site, const Origin& origin);
  bool aggregates = false;
};

constexpr auto kForms = std::to_array<Form>({
    {"if", BuildCase},
    {"when", BuildCase},
    {"and", BuildAnd},
    {"or", BuildOr},
    {"in", BuildIn},
    {"coalesce", BuildCoalesce},
    {"struct", BuildStruct},
    {"grouping", BuildGrouping, true},
    {"grouping_id", BuildGroupingId, true},
});

std::string FieldName(const Term& field, size_t index) { return field.field_name.value_or(Format("col{}", index + 1)); }

/// Spark names the row (a, b) after what it lowers to, but struct(a, b) as it is written.
bool IsRowSyntax(const CallSite& site, const Origin& origin) {
  return site.name == "struct" && origin.known() && (*origin.sql)[origin.begin] == '(';
}

std::string PrintRow(std::span<const Term> fields) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < fields.size(); ++i) texts.push_back(Format("{}, {}", FieldName(fields[i], i), fields[i].text));
  return Format("named_struct({})", JoinText(texts, ", "));
}

Term BindAnd(ExprBinder& binder, const And& /*operator*/, const Expr& node) {
  return binder.Bind(MakeUnresolvedCall("and", node.children(), node.origin()));
}

Term BindOr(ExprBinder& binder, const Or& /*operator*/, const Expr& node) {
  return binder.Bind(MakeUnresolvedCall("or", node.children(), node.origin()));
}

const std::array kRules{ExprRule(BindAnd), ExprRule(BindOr)};

}  // namespace

Term BindSpecialForm(ExprBinder& binder, const Function& function, const Expr& node) {
  const auto form = std::ranges::find(kForms, function.names.front(), &Form::name);
  Check(form != kForms.end(), "the analyzer knows every special form");
  CallSite site = BindCallSite(binder, node);
  ExprPtr expr = form->build(binder, site, node.origin());
  return {.expr = std::move(expr),
          .text = IsRowSyntax(site, node.origin()) ? PrintRow(site.arguments) : std::move(site.text),
          .contents = {.aggregate = form->aggregates}};
}

ExprPtr MakeCoalesce(const PlanBinder& query, std::vector<ExprPtr> operands, const Origin& origin) {
  CastToCommonType(query, "coalesce", operands);
  if (operands.size() == 1) return operands.front();
  DataType type = operands.front()->type();
  const bool nullable = std::ranges::all_of(operands, &Expr::nullable);
  return MakeExpr(Coalesce{}, std::move(operands), std::move(type), nullable, origin);
}

ExprPtr MakeStruct(const PlanBinder& query, std::span<const Term> fields, const Origin& origin) {
  std::vector<ExprPtr> arguments;
  for (size_t i = 0; i < fields.size(); ++i) {
    arguments.push_back(MakeLiteral(Value::String(FieldName(fields[i], i))));
    arguments.push_back(fields[i].expr);
  }
  return MakeCall("named_struct", std::move(arguments), query.settings, origin);
}

}  // namespace firesteel::core
