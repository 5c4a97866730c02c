#include <algorithm>
#include <array>
#include <map>

#include "analyzer/columns.h"
#include "analyzer/file_metadata.h"
#include "analyzer/outer_scope.h"
#include "analyzer/special_forms.h"
#include "catalog/names.h"
#include "functions/strings/regex.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownStar{"CANNOT_RESOLVE_STAR_EXPAND", "42704", ErrorKind::kAnalysis};
constexpr ErrorClass kStarOfScalar{"CANNOT_RESOLVE_STAR_EXPAND.NOT_A_STRUCT", "42704", ErrorKind::kAnalysis};
constexpr ErrorClass kMisplacedStar{"INVALID_USAGE_OF_STAR_OR_REGEX", "42000", ErrorKind::kAnalysis};
constexpr ErrorClass kOverlappingExcept{"EXCEPT_OVERLAPPING_COLUMNS", "42702", ErrorKind::kAnalysis};
constexpr ErrorClass kExceptInScalar{"EXCEPT_NESTED_COLUMN_INVALID_TYPE", "428H2", ErrorKind::kAnalysis};

std::vector<Term> TermsOf(const Columns& columns) {
  std::vector<Term> terms;
  terms.reserve(columns.size());
  for (const ColumnPtr& column : columns) terms.push_back(TermOf(column));
  return terms;
}

std::vector<Term> FieldsOf(const Term& value, const Origin& origin) {
  std::vector<Term> fields;
  for (size_t i = 0; i < value.expr->type().fields().size(); ++i) fields.push_back(FieldOf(value, i, origin));
  return fields;
}

std::vector<Term> ExpandAll(const ExprBinder& binder, const UnresolvedStar& star, const Origin& origin,
                            bool may_reach_out) {
  const Scope& scope = *binder.input.scope;
  if (star.qualifier.empty()) {
    return TermsOf(star.frame_id.has_value() ? FindFrameColumns(binder.input.frames, *star.frame_id, scope)
                                             : scope.columns());
  }
  Columns qualified;
  const auto matches = [&](const ColumnPtr& column) {
    return column->IsQualifiedBy(star.qualifier, binder.query.case_sensitive);
  };
  std::ranges::copy_if(scope.hidden(), std::back_inserter(qualified), matches);
  std::ranges::copy_if(scope.columns(), std::back_inserter(qualified), matches);
  if (!qualified.empty()) return TermsOf(qualified);

  std::optional<Term> value = binder.FindIn(scope, {star.qualifier, star.frame_id}, origin);
  if (!value.has_value()) value = FindFileMetadata(binder, star.qualifier, origin);
  if (OuterScope* outer = binder.query.outer_scope; !value.has_value() && outer != nullptr && may_reach_out) {
    std::vector<Term> terms = ExpandAll(outer->outer(), star, origin, /*may_reach_out=*/false);
    for (Term& term : terms) term = outer->Import(term);
    return terms;
  }
  if (!value.has_value()) {
    Fail(kUnknownStar, "Cannot expand {}.*: no table or struct here has that name.", QuoteParts(star.qualifier));
  }
  if (!value->expr->type().Is(TypeId::kStruct)) {
    Fail(kStarOfScalar, "Cannot expand {}.*: it is {}, not a struct.", QuoteParts(star.qualifier),
         value->expr->type().ToSql());
  }
  return FieldsOf(*value, origin);
}

using Path = std::span<const std::string>;

/// For some of a list of values, the paths to leave out of each. An empty path leaves out the value itself.
using Exclusions = std::map<size_t, std::vector<Path>>;

std::vector<Term> Exclude(const PlanBinder& query, std::vector<Term> values, const Exclusions& exclusions,
                          const Origin& origin);

Term WithoutFields(const PlanBinder& query, const Term& value, std::span<const Path> paths, const Origin& origin) {
  const DataType& type = value.expr->type();
  if (!type.Is(TypeId::kStruct)) {
    Fail(kExceptInScalar, "EXCEPT names a field of \"{}\", which is {}, not a struct.", value.text, type.ToSql());
  }
  Exclusions exclusions;
  for (const Path path : paths)
    exclusions[FindField(type, path.front(), query.case_sensitive)].push_back(path.subspan(1));
  const std::vector<Term> kept = Exclude(query, FieldsOf(value, origin), exclusions, origin);
  return {.expr = MakeStruct(query, kept, origin),
          .text = value.text,
          .name = value.ColumnName(),
          .field_name = value.field_name};
}

std::vector<Term> Exclude(const PlanBinder& query, std::vector<Term> values, const Exclusions& exclusions,
                          const Origin& origin) {
  std::vector<Term> kept;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto excluded = exclusions.find(i);
    if (excluded == exclusions.end()) {
      kept.push_back(std::move(values[i]));
    } else if (std::ranges::none_of(excluded->second, &Path::empty)) {
      kept.push_back(WithoutFields(query, values[i], excluded->second, origin));
    } else if (excluded->second.size() > 1) {
      Fail(kOverlappingExcept, "EXCEPT names \"{}\", or a part of it, more than once.", values[i].text);
    }
  }
  return kept;
}

/// The names in EXCEPT are looked up among what the star stands for.
Exclusions FindExclusions(const PlanBinder& query, std::span<const Term> values, std::span<const ExprPtr> names) {
  Columns candidates;
  for (const Term& value : values) {
    candidates.push_back(value.column != nullptr ? value.column
                                                 : MakeColumn(NewAttribute(value.ColumnName(), value.expr->type())));
  }
  const Scope scope(candidates);
  Exclusions exclusions;
  for (const ExprPtr& name : names) {
    const auto* column = name->As<UnresolvedColumn>();
    if (column == nullptr) FailAt(name->origin(), kMisplacedStar, "EXCEPT takes only the names of columns and fields.");
    const std::optional<ColumnMatch> match = scope.Find(column->parts, query.case_sensitive);
    if (!match.has_value()) WithOrigin(name->origin(), [&] { scope.FailUnresolved(column->parts); });
    for (const size_t position : scope.PositionsOf(match->column->attribute.name, query.case_sensitive)) {
      if (candidates[position]->attribute.id != match->column->attribute.id) continue;
      exclusions[position].push_back(Path(column->parts).subspan(match->parts_used));
    }
  }
  return exclusions;
}

template <typename Star>
Term RejectStar(ExprBinder& /*binder*/, const Star& /*star*/, const Expr& /*node*/) {
  Fail(kMisplacedStar, "A star can stand only in a SELECT list or among the arguments of a function.");
}

const std::array kRules{ExprRule(RejectStar<UnresolvedStar>), ExprRule(RejectStar<UnresolvedRegex>)};

}  // namespace

std::vector<Term> ExpandStar(ExprBinder& binder, const UnresolvedStar& star, const Origin& origin) {
  std::vector<Term> values = ExpandAll(binder, star, origin, /*may_reach_out=*/true);
  if (star.except.empty()) return values;
  const Exclusions exclusions = FindExclusions(binder.query, values, star.except);
  return Exclude(binder.query, std::move(values), exclusions, origin);
}

bool IsStarOrRegex(const Expr& expr) { return expr.Is<UnresolvedStar>() || expr.Is<UnresolvedRegex>(); }

std::vector<Term> ExpandStarOrRegex(ExprBinder& binder, const Expr& expr) {
  const auto* written = expr.As<UnresolvedRegex>();
  if (written == nullptr) return ExpandStar(binder, *expr.As<UnresolvedStar>(), expr.origin());
  Regex regex(Format("{}^(?:{})$", binder.query.case_sensitive ? "" : "(?i)", written->pattern));
  std::vector<Term> columns = ExpandStar(binder, written->among, expr.origin());
  std::erase_if(columns, [&](const Term& column) { return !regex.Find(column.ColumnName(), 0, {}); });
  return columns;
}

}  // namespace firesteel::core
