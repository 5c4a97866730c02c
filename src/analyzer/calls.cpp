#include "analyzer/calls.h"

#include <algorithm>
#include <array>
#include <random>

#include "analyzer/call_rewrites.h"
#include "analyzer/char_padding.h"
#include "analyzer/collations.h"
#include "analyzer/lambdas.h"
#include "analyzer/missing_functions.h"
#include "analyzer/named_arguments.h"
#include "analyzer/outer_scope.h"
#include "analyzer/python_calls.h"
#include "analyzer/special_forms.h"
#include "analyzer/sql_functions.h"
#include "analyzer/within_group.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "functions/argument_checks.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownFunction{"UNRESOLVED_ROUTINE", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kNamedArguments{"NAMED_PARAMETERS_NOT_SUPPORTED", "4274K", ErrorKind::kAnalysis};
constexpr ErrorClass kCountOfTableStar{"INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT", "42000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kEmptyCount{"WRONG_NUM_ARGS.WITH_SUGGESTION", "42605", ErrorKind::kAnalysis};
constexpr ErrorClass kWindowWithoutOver{"WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kAggregateInWhere{"INVALID_WHERE_CONDITION", "42903", ErrorKind::kAnalysis};
constexpr ErrorClass kNestedAggregate{"NESTED_AGGREGATE_FUNCTION", "42607", ErrorKind::kAnalysis};
constexpr ErrorClass kRandomInAggregate{"AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "42845",
                                        ErrorKind::kAnalysis};
constexpr ErrorClass kAggregateFilterNotBoolean{"INVALID_AGGREGATE_FILTER.NOT_BOOLEAN", "42903", ErrorKind::kAnalysis};
constexpr ErrorClass kAggregateInFilter{"INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "42903", ErrorKind::kAnalysis};
constexpr ErrorClass kWindowInFilter{"INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION", "42903",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kRandomFilter{"INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC", "42903", ErrorKind::kAnalysis};
constexpr ErrorClass kNestedGenerator{"UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kGeneratorOutsideSelect{"UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongAliasCount{"UDTF_ALIAS_NUMBER_MISMATCH", "42802", ErrorKind::kAnalysis};

const Setting<bool> kAllowEmptyCount{"spark.sql.legacy.allowParameterlessCount", "false"};
const Setting<bool> kCountsTableStar{"spark.sql.legacy.allowStarWithSingleTableIdentifierInCount", "false"};

/// The aggregates whose second argument says whether to ignore NULLs.
constexpr auto kSkipNullsByArgument =
    std::to_array<std::string_view>({"any_value", "first", "first_value", "last", "last_value"});

std::string FunctionName(const UnresolvedCall& call) { return call.name == "==" ? "=" : AsciiLower(call.name); }

void CheckModifiers(const UnresolvedCall& call, const CallSite& site) {
  const auto reject = [&](std::string_view modifier) {
    Fail(kUnsupportedModifier, "The function {} does not take {}.", QuoteName(site.name), modifier);
  };
  if (site.function.As<AggregateFunction>() == nullptr) {
    if (call.distinct) reject("DISTINCT");
    if (call.filter != nullptr) reject("FILTER");
  }
  if (call.distinct && site.name == "mode") Fail(kDistinctUnsupported, "`mode` does not take DISTINCT.");
  const auto* window = site.function.As<WindowFunction>();
  const bool skips_nulls =
      window != nullptr ? window->accepts_ignore_nulls : std::ranges::contains(kSkipNullsByArgument, site.name);
  if (call.ignore_nulls.value_or(false) && !skips_nulls) reject("IGNORE NULLS");
}

void CheckArgumentCount(const CallSite& site) {
  const size_t least = site.function.min_arguments;
  const size_t most = site.function.max_arguments;
  if (site.arguments.size() >= least && site.arguments.size() <= most) return;
  std::string expected = Format("{} to {}", least, most);
  if (most == least) expected = Format("{}", least);
  if (most == kAnyNumber) expected = Format("at least {}", least);
  const bool is_one = least == 1 && (most == 1 || most == kAnyNumber);
  Fail(kWrongArgumentCount, "The function {} takes {} argument{}, but was given {}.", QuoteName(site.name), expected,
       is_one ? "" : "s", site.arguments.size());
}

std::vector<Term> BindArguments(ExprBinder& binder, const CallSite& site, const Expr& node) {
  std::span<const ExprPtr> written = node.children();
  if (FindWithinGroup(node) != nullptr) written = written.first(written.size() - 1);
  if (site.name == "count" && written.empty()) {
    if (!binder.settings().Get(kAllowEmptyCount)) Fail(kEmptyCount, "count needs an argument. count(*) counts rows.");
    return {Term{.expr = MakeLiteral(Value())}};
  }
  const auto* star = written.size() == 1 ? written.front()->As<UnresolvedStar>() : nullptr;
  if (site.name == "count" && star != nullptr && !node.As<UnresolvedCall>()->distinct) {
    if (star->qualifier.empty()) return {Term{.expr = MakeLiteral(Value::Int(1)), .text = "1"}};
    if (!binder.settings().Get(kCountsTableStar)) {
      Fail(kCountOfTableStar, "Write count(*), or list the columns that must not be NULL.");
    }
  }
  return binder.BindList(ArrangeArguments(site.name, site.function, written, binder.query.case_sensitive));
}

void AppendDefaults(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const std::vector<std::string_view>& defaults = site.function.defaults;
  if (defaults.empty()) return;
  const size_t first_default = site.function.max_arguments - defaults.size();
  while (site.arguments.size() >= first_default && site.arguments.size() < site.function.max_arguments) {
    site.arguments.push_back(binder.Bind(ParseBuiltInSql(defaults[site.arguments.size() - first_default], origin)));
  }
}

std::string PrintCall(const CallSite& site, bool distinct, const Origin& origin) {
  std::vector<std::string> texts = TextsOf(site.arguments);
  if (distinct && !texts.empty()) texts.front().insert(0, "DISTINCT ");
  if (site.name == "negative" && origin.known() && (*origin.sql)[origin.begin] == '-')
    return Format("(- {})", texts[0]);
  if (site.function.print) return site.function.print(site.name, texts);
  return Format("{}({})", site.name, JoinText(texts, ", "));
}

Term NewSeed() {
  std::random_device device;
  return {.expr = MakeLiteral(Value::Long(std::uniform_int_distribution<int64_t>()(device)))};
}

bool CallsAggregate(const Expr& unresolved) {
  const auto* call = unresolved.As<UnresolvedCall>();
  const Function* function = call != nullptr ? FindFunction(FunctionName(*call)) : nullptr;
  return function != nullptr && function->As<AggregateFunction>() != nullptr;
}

Term BindAggregateFilter(ExprBinder& binder, const ExprPtr& filter) {
  if (AnyExpr(*filter, &Expr::Is<UnresolvedWindow>)) {
    FailAt(filter->origin(), kWindowInFilter, "FILTER cannot hold a window function.");
  }
  if (AnyExpr(*filter, CallsAggregate))
    FailAt(filter->origin(), kAggregateInFilter, "FILTER cannot hold an aggregate.");
  Term term = BindPredicate(binder, filter, kAggregateFilterNotBoolean);
  if (!term.expr->deterministic()) {
    FailAt(filter->origin(), kRandomFilter, "The FILTER \"{}\" must give the same answer each time.", term.text);
  }
  return term;
}

Term BindAggregate(ExprBinder& binder, const Expr& node) {
  if (std::optional<Term> outer = BindOuterAggregate(binder, node)) return *std::move(outer);
  if (binder.in_aggregate) {
    Fail(kNestedAggregate, "An aggregate cannot be the argument of another. Compute the inner one in a subquery.");
  }
  if (binder.clause == Clause::kGroupBy) Fail(kAggregateInGroupBy, "GROUP BY cannot hold an aggregate.");
  if (binder.aggregation == nullptr) {
    BindAggregateCall(binder, node);  // A wrong name in it is reported first.
    if (binder.clause == Clause::kWhere) Fail(kAggregateInWhere, "WHERE cannot hold an aggregate. Use HAVING.");
    Fail(kMisplacedExpression, "An aggregate cannot stand here. Compute it in a SELECT list, and use its name.");
  }
  const ScopedValue inside(binder.in_aggregate, true);
  AggregateCall call = BindAggregateCall(binder, node);
  std::string text = call.column.name;
  if (!std::ranges::all_of(call.arguments, &Expr::deterministic)) {
    Fail(kRandomInAggregate, "The arguments of \"{}\" are random. Compute them in a subquery first.", text);
  }
  return {
      .expr = binder.aggregation->AddCall(std::move(call)), .text = std::move(text), .contents = {.aggregate = true}};
}

/// arrays_zip() names each field after its array, if that has a name.
ExprPtr NameZippedFields(const ExprPtr& zipped, std::span<const Term> arrays, ErrorMode mode) {
  const std::span<const Field> numbered = zipped->type().element().fields();
  Schema fields(numbered.begin(), numbered.end());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].name = arrays[i].field_name.value_or(fields[i].name);
  return MakeCast(zipped, DataType::Array(DataType::Struct(std::move(fields)), /*contains_null=*/false), mode);
}

Term BindCall(ExprBinder& binder, const UnresolvedCall& call, const Expr& node) {
  // A registered function hides a built-in one, except in the SQL of a macro.
  if (binder.macro_arguments.empty()) {
    if (const ExprPtr written = AsSqlFunctionCall(binder.query, node)) return binder.Bind(written);
    if (const ExprPtr python = AsPythonCall(node, binder.query.analysis.catalog.functions()))
      return binder.Bind(python);
  }
  const Function& function = ResolveFunction(call);
  if (function.As<AggregateFunction>() != nullptr) return BindAggregate(binder, node);
  if (std::optional<Term> term = BindHigherOrderCall(binder, function, node)) return *std::move(term);
  if (function.As<SpecialForm>() != nullptr) return BindSpecialForm(binder, function, node);
  if (function.As<WindowFunction>() != nullptr) {
    Fail(kWindowWithoutOver, "The window function {} needs an OVER clause.", QuoteName(call.name));
  }
  if (function.As<GeneratorFunction>() != nullptr) {
    Fail(binder.clause == Clause::kSelect ? kNestedGenerator : kGeneratorOutsideSelect,
         "The generator {} must be a whole item of a SELECT list, or stand in FROM or LATERAL VIEW.",
         QuoteName(call.name));
  }
  CallSite site = BindCallSite(binder, node);
  if (std::optional<Term> term = RewriteCall(binder, site, node.origin())) return *std::move(term);
  if (function.As<MacroFunction>() != nullptr) return ExpandMacro(binder, site, node.origin());
  ExprPtr expr = MakeCall(site.name, ExprsOf(site.arguments), binder.settings(), node.origin());
  if (site.name == "arrays_zip") expr = NameZippedFields(expr, site.arguments, binder.query.mode);
  return {.expr = std::move(expr), .text = std::move(site.text)};
}

const ExprRule kCallRule(BindCall);

}  // namespace

const Function& ResolveFunction(const UnresolvedCall& call) {
  const std::string name = FunctionName(call);
  if (const Function* function = FindFunction(name)) return *function;
  if (name == "named_argument") {
    Fail(kNamedArguments, "This function takes its arguments by position, not by name.");
  }
  RejectMissingFunction(name);
  if (name.starts_with("st_")) {
    Fail(kUnknownFunction, "There is no function {}: GEOMETRY and GEOGRAPHY are not supported.", QuoteName(call.name));
  }
  std::vector<std::string> known;
  for (const ListedFunction& listed : ListFunctions()) {
    for (const std::string_view other : listed.function->names) known.emplace_back(other);
  }
  Fail(kUnknownFunction, "There is no function {}.{}", QuoteName(call.name), SuggestNames(name, known));
}

CallSite CheckCall(const Expr& node) {
  const UnresolvedCall& call = *node.As<UnresolvedCall>();
  CallSite site{.function = ResolveFunction(call), .name = FunctionName(call)};
  site.arguments.resize(node.children().size());
  CheckModifiers(call, site);
  CheckArgumentCount(site);
  return site;
}

CallSite BindCallSite(ExprBinder& binder, const Expr& node) {
  const UnresolvedCall& call = *node.As<UnresolvedCall>();
  CallSite site{.function = ResolveFunction(call), .name = FunctionName(call)};
  CheckModifiers(call, site);
  site.arguments = BindArguments(binder, site, node);
  // The seed is fixed now, so that every run of this plan draws the same numbers. Spark leaves it out of the name.
  if (site.function.seeded && site.arguments.size() + 1 == site.function.max_arguments) {
    site.arguments.push_back(NewSeed());
  }
  CheckArgumentCount(site);
  if (call.ignore_nulls.value_or(false) && site.function.As<AggregateFunction>() != nullptr) {
    if (site.name == "first_value" || site.name == "last_value") site.name = site.function.names.front();
    site.arguments.resize(1);
    site.arguments.push_back({.expr = MakeLiteral(Value::Boolean(true)), .text = "true"});
  }
  AppendDefaults(binder, site, node.origin());
  ResolveCollations(site, binder.settings());
  site.text = PrintCall(site, call.distinct, node.origin());
  PadComparedChars(site, binder.settings());
  if (const Expr* clause = FindWithinGroup(node)) AddWithinGroup(binder, call, *clause, site);
  return site;
}

AggregateCall BindAggregateCall(ExprBinder& binder, const Expr& node) {
  const UnresolvedCall& written = *node.As<UnresolvedCall>();
  CallSite site = BindCallSite(binder, node);
  const ErrorMode mode = binder.query.mode;
  AggregateCall call{.function = site.name, .mode = mode, .distinct = written.distinct};
  if (written.filter != nullptr) {
    const Term filter = BindAggregateFilter(binder, written.filter);
    call.filter = filter.expr;
    site.text += Format(" FILTER (WHERE {})", filter.text);
  }
  std::vector<ExprPtr> arguments = ExprsOf(site.arguments);
  const Signature signature = BindFunction<AggregateFunction>(site.name, arguments, mode, binder.settings()).signature;
  call.arguments = CastArguments(std::move(arguments), signature, mode);
  call.column = NewAttribute(std::move(site.text), signature.result_type, signature.nullable);
  return call;
}

std::string SortKeyText(const Term& key, SortDirection direction) {
  return Format("{} {} NULLS {}", key.text, direction.ascending ? "ASC" : "DESC",
                direction.nulls_first ? "FIRST" : "LAST");
}

bool IsGeneratorCall(const Expr& expr) {
  const auto* call = expr.As<UnresolvedCall>();
  const Function* function = call != nullptr ? FindFunction(FunctionName(*call)) : nullptr;
  return function != nullptr && function->As<GeneratorFunction>() != nullptr;
}

Generate BindGenerator(ExprBinder& binder, const Expr& node, bool outer, std::span<const std::string> names) {
  return WithOrigin(node.origin(), [&] {
    if (std::ranges::any_of(node.children(), [](const ExprPtr& part) { return AnyExpr(*part, IsGeneratorCall); })) {
      Fail(kNestedGenerator, "A generator cannot be an argument of another. Compute it in a subquery.");
    }
    const CallSite site = BindCallSite(binder, node);
    const ErrorMode mode = binder.query.mode;
    std::vector<ExprPtr> arguments = ExprsOf(site.arguments);
    const Signature signature =
        BindFunction<GeneratorFunction>(site.name, arguments, mode, binder.settings()).signature;
    const std::span<const Field> fields = signature.result_type.fields();
    if (!names.empty() && names.size() != fields.size()) {
      Fail(kWrongAliasCount, "\"{}\" gives {} columns, but {} are named.", site.text, fields.size(), names.size());
    }
    Generate generate{.function = site.name,
                      .mode = mode,
                      .arguments = CastArguments(std::move(arguments), signature, mode),
                      .outer = outer || site.function.As<GeneratorFunction>()->outer};
    for (size_t i = 0; i < fields.size(); ++i) {
      const Field& field = fields[i];
      generate.columns.emplace_back(NewColumnId(), names.empty() ? field.name : names[i], field.type,
                                    field.nullable || generate.outer, field.metadata);
    }
    return generate;
  });
}

}  // namespace firesteel::core
