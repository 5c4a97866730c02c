// Functions of texts whose name or meaning depends on the types of their arguments.
#include <array>

#include "analyzer/call_rewrites.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "functions/argument_checks.h"
#include "functions/value_errors.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownBinaryFormat{"INVALID_PARAMETER_VALUE.BINARY_FORMAT", "22023", ErrorKind::kAnalysis};

bool IsBinary(const Term& term) { return term.expr->type().Is(TypeId::kBinary); }

/// The function that writes bytes in the format of a call of to_char.
std::string BinaryWriterOf(const ExprBinder& binder, const CallSite& site) {
  const ExprPtr& format = site.arguments[1].expr;
  if (!format->foldable() || !format->type().Is(TypeId::kString)) {
    Fail(kArgumentNotConstant, "The format of {} must be a constant STRING.", QuoteName(site.name));
  }
  const Value value = EvaluateConstant(format, binder.settings());
  std::string name = value.is_null() ? "null" : AsciiLower(value.AsString());
  if (name == "utf-8") return "decode";
  if (name != "base64" && name != "hex") {
    Fail(kUnknownBinaryFormat, "The format of a binary value is 'base64', 'hex' or 'utf-8', not '{}'.", name);
  }
  return name;
}

std::optional<Term> RewriteToChar(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const DataType& type = site.arguments[0].expr->type();
  const bool is_binary = type.Is(TypeId::kBinary);
  if (!is_binary && !type.IsDatetime() && !type.Is(TypeId::kTime)) return std::nullopt;
  const std::string function = is_binary ? BinaryWriterOf(binder, site) : "date_format";
  if (function == "base64" || function == "hex") site.arguments.pop_back();
  const std::string& shown = is_binary && site.name == "to_varchar" ? site.name : function;
  return Term{.expr = MakeCall(function, ExprsOf(site.arguments), binder.settings(), origin),
              .text = Format("{}({})", shown, JoinText(TextsOf(site.arguments), ", "))};
}

std::optional<Term> NameBinaryPad(ExprBinder& /*binder*/, CallSite& site, const Origin& /*origin*/) {
  if (site.arguments.size() == 2 && IsBinary(site.arguments[0])) {
    site.text = Format("{}({}, X'00')", site.name, JoinText(TextsOf(site.arguments), ", "));
  }
  return std::nullopt;
}

std::optional<Term> CheckOverlay(ExprBinder& /*binder*/, CallSite& site, const Origin& /*origin*/) {
  if (IsBinary(site.arguments[0]) != IsBinary(site.arguments[1])) {
    Fail(kArgumentTypesDiffer, "The first two arguments of `overlay` must both be texts, or both be binary.");
  }
  return std::nullopt;
}

/// uuid(NULL) has no seed.
std::optional<Term> RewriteUuid(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const auto* seed = site.arguments[0].expr->As<Literal>();
  if (seed == nullptr || !seed->value.is_null()) return std::nullopt;
  return ExpandSql(binder, "uuid()", site, origin);
}

const std::array kRewrites{CallRewrite("to_char", RewriteToChar), CallRewrite("lpad", NameBinaryPad),
                           CallRewrite("rpad", NameBinaryPad), CallRewrite("overlay", CheckOverlay),
                           CallRewrite("uuid", RewriteUuid)};

}  // namespace
}  // namespace firesteel::core
