#include "analyzer/collations.h"

#include <algorithm>

#include "analyzer/call_rewrites.h"
#include "column/collation.h"
#include "eval/binding.h"
#include "functions/coercion.h"
#include "functions/collations/traits.h"
#include "functions/literal_text.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kExplicitMismatch{"COLLATION_MISMATCH.EXPLICIT", "42P21", ErrorKind::kAnalysis};
constexpr ErrorClass kIndeterminateArgument{"INDETERMINATE_COLLATION_IN_EXPRESSION", "42P22", ErrorKind::kAnalysis};

/// How firmly an expression holds on to its collation; the weakest first.
enum class Strength : uint8_t { kDefault, kImplicit, kIndeterminate, kExplicit };

struct Claim {
  CollationId collation;
  Strength strength;
};

bool Holds(const DataType& type, CollationId collation) { return std::ranges::contains(CollationsIn(type), collation); }

/// For the strings in `expr` that have this collation. A result is as strong as the operands that it got it from.
Strength StrengthOf(const Expr& expr, CollationId collation) {
  if (collation == kIndeterminateCollation) return Strength::kIndeterminate;
  if (IsCallTo(expr, "collate")) return Strength::kExplicit;
  if (expr.Is<Cast>() && !expr.type().IsNested()) {
    return expr.child()->type().Contains(TypeId::kString) ? Strength::kImplicit : Strength::kDefault;
  }
  const bool is_name = expr.children().empty() && !expr.Is<Literal>() && !expr.Is<Call>();
  if (is_name || expr.Is<Subquery>()) return Strength::kImplicit;
  Strength strength = Strength::kDefault;
  for (const ExprPtr& child : expr.children()) {
    if (Holds(child->type(), collation)) strength = std::max(strength, StrengthOf(*child, collation));
  }
  return strength;
}

Claim Stronger(const Claim& left, const Claim& right) {
  if (left.strength != right.strength) return left.strength > right.strength ? left : right;
  if (left.collation == right.collation) return left;
  if (left.strength == Strength::kExplicit) {
    Fail(kExplicitMismatch, "COLLATE {} conflicts with COLLATE {}. Keep one of them.", CollationName(left.collation),
         CollationName(right.collation));
  }
  return {kIndeterminateCollation, Strength::kIndeterminate};
}

/// A literal stays one, and so stays weak.
ExprPtr Retype(const ExprPtr& expr, const DataType& type) {
  const auto* literal = expr->As<Literal>();
  if (literal == nullptr || type.IsNested()) return MakeCast(expr, type, ErrorMode::kAnsi);
  const Value& value = literal->value;
  return MakeLiteral(value.is_null() ? Value::Null(type) : Value::FromBytes(type, value.AsString()), expr->origin());
}

/// STRING COLLATE UTF8_BINARY is the type STRING, so only the SQL of the cast tells.
bool NamesCollation(const Expr& cast) {
  const Origin& origin = cast.origin();
  if (!origin.known()) return false;
  const uint32_t begin = std::clamp(cast.child()->origin().end, origin.begin, origin.end);
  return AsciiUpper(origin.sql->substr(begin, origin.end - begin)).contains("COLLATE");
}

bool IsCollated(const Term& term) { return term.expr->type().IsCollated(); }

void UnifyGroup(CallSite& site, const CollationTraits& traits, char group) {
  std::vector<Term*> terms;
  for (size_t index = 0; index < site.arguments.size(); ++index) {
    if (traits.GroupOf(index) == group) terms.push_back(&site.arguments[index]);
  }
  UnifyCollations(terms, traits.shows_collations && site.name != "equal_null");
}

void CheckAccepted(const CallSite& site, AcceptedCollations accepted, size_t index, const Settings& settings) {
  const auto refuse = [&](std::string_view expected) {
    const std::vector<Argument> arguments = DescribeArguments(ExprsOf(site.arguments), settings);
    FailArgumentType({site.name, arguments, ErrorMode::kAnsi, settings}, index, expected);
  };
  for (const CollationId id : CollationsIn(site.arguments[index].expr->type())) {
    const Collation collation = Collation::Of(id);
    if (accepted == AcceptedCollations::kBinaryOrLowerCase && id != CollationId::kBinary && id != kLowerCaseCollation) {
      refuse("a STRING with the collation UTF8_BINARY or UTF8_LCASE");
    }
    if (accepted == AcceptedCollations::kSearchable && collation.ignores_accents && !collation.ignores_case) {
      refuse("a STRING whose collation respects accents or ignores case too");
    }
    // Spark leaves these two to fail when they run.
    if (id == kIndeterminateCollation && site.name != "split_part" && site.name != "str_to_map") {
      Fail(kIndeterminateArgument, "{} is given strings with different collations. Choose one with COLLATE.",
           QuoteName(site.name));
    }
  }
}

/// Under a collation, the delimiters of str_to_map are plain text, not regular expressions.
std::optional<Term> RewriteStrToMap(ExprBinder& binder, CallSite& site, const Origin& origin) {
  if (!IsCollated(site.arguments.front())) return std::nullopt;
  const Function by_text{.body = MacroFunction{"map_from_entries(transform(transform(split_text(_1, _2, -1), entry -> "
                                               "split_text(entry, _3, 2)), parts -> (get(parts, 0), get(parts, 1))))"}};
  return ExpandMacro(binder, {by_text, site.name, site.arguments, site.text}, origin);
}

const CallRewrite kStrToMap("str_to_map", RewriteStrToMap);

}  // namespace

const Setting<std::string> kDefaultCollation{"spark.firesteel.internal.defaultCollation", ""};

ExprPtr ApplyDefaultCollation(const Expr& written, ExprPtr bound, const Settings& settings) {
  const DataType& type = bound->type();
  const bool makes_value = written.Is<Literal>() || written.Is<UnresolvedCast>() || written.Is<UnresolvedCall>();
  if (!makes_value || !type.Contains(TypeId::kString) || type.IsCollated()) return bound;
  const std::string name = settings.Get(kDefaultCollation);
  if (name.empty()) return bound;
  const bool is_default = written.Is<UnresolvedCast>() ? !NamesCollation(written)
                                                       : StrengthOf(*bound, CollationId::kBinary) == Strength::kDefault;
  return is_default ? Retype(bound, WithCollation(type, ParseCollation(name))) : bound;
}

void UnifyCollations(std::span<Term* const> terms, bool shows_collations) {
  if (std::ranges::none_of(terms, [](const Term* term) { return IsCollated(*term); })) return;
  std::vector<Claim> winners;
  for (const Term* term : terms) {
    const std::vector<CollationId> collations = CollationsIn(term->expr->type());
    if (collations.empty()) continue;
    // Types of different shapes do not go together whatever their collations are, which binding will report.
    if (!winners.empty() && winners.size() != collations.size()) return;
    for (size_t i = 0; i < collations.size(); ++i) {
      const Claim claim{collations[i], StrengthOf(*term->expr, collations[i])};
      if (i == winners.size()) winners.push_back(claim);
      winners[i] = Stronger(winners[i], claim);
    }
  }
  std::vector<CollationId> collations(winners.size());
  std::ranges::transform(winners, collations.begin(), &Claim::collation);
  for (Term* term : terms) {
    const DataType type = WithCollations(term->expr->type(), collations);
    if (type == term->expr->type()) continue;
    term->expr = Retype(term->expr, type);
    const auto* literal = term->expr->As<Literal>();
    if (literal != nullptr && shows_collations && !term->name) term->text = LiteralName(literal->value, TimeZone());
  }
}

void ResolveCollations(CallSite& site, const Settings& settings) {
  if (std::ranges::none_of(site.arguments, IsCollated)) return;
  const CollationTraits& traits = CollationTraitsOf(site.function);
  UnifyGroup(site, traits, 'a');
  UnifyGroup(site, traits, 'b');
  if (traits.accepts == AcceptedCollations::kAny) return;
  for (size_t index = 0; index < site.arguments.size(); ++index) CheckAccepted(site, traits.accepts, index, settings);
}

}  // namespace firesteel::core
