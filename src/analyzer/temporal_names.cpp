// The names that Spark gives to arithmetic on dates, times and intervals.
#include <array>

#include "analyzer/call_rewrites.h"
#include "functions/datetime/temporal_operations.h"

namespace firesteel::core {
namespace {

std::string OperationText(TemporalOperation operation, std::string_view symbol, const Term& first, const Term& second) {
  switch (operation) {
    case TemporalOperation::kShift:
    case TemporalOperation::kShiftTime:
    case TemporalOperation::kTimeDifference:
      return Format("{} {} {}", first.text, symbol, second.text);
    case TemporalOperation::kShiftByWholeDays: {
      const std::string days = Format("extractansiintervaldays({})", second.text);
      return Format("date_add({}, {})", first.text, symbol == "+" ? days : Format("(- {})", days));
    }
    case TemporalOperation::kAddDays:
      return Format("{}({}, {})", symbol == "+" ? "date_add" : "date_sub", first.text, second.text);
    default:
      break;
  }
  if (operation == TemporalOperation::kScale && first.expr->type().Is(TypeId::kCalendarInterval)) {
    return Format("{}_interval({}, {})", symbol == "*" ? "multiply" : "divide", first.text, second.text);
  }
  return Format("({} {} {})", first.text, symbol, second.text);
}

std::optional<Term> NameOperation(ExprBinder& binder, CallSite& site, const Origin& /*origin*/) {
  if (site.name.starts_with("try_")) return std::nullopt;
  const Term& left = site.arguments[0];
  const Term& right = site.arguments[1];
  const bool ansi = binder.query.mode == ErrorMode::kAnsi;
  if (const auto call = ResolveTemporalCall(site.name, left.expr->type(), right.expr->type(), ansi)) {
    site.text = OperationText(call->operation, site.name, call->swapped ? right : left, call->swapped ? left : right);
  }
  return std::nullopt;
}

const std::array kOperators{CallRewrite("+", NameOperation), CallRewrite("-", NameOperation),
                            CallRewrite("*", NameOperation), CallRewrite("/", NameOperation)};

}  // namespace
}  // namespace firesteel::core
