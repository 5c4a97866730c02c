#include "analyzer/constants.h"

#include "analyzer/lowering.h"
#include "analyzer/outer_scope.h"
#include "eval/evaluator.h"
#include "plan/node_definition.h"

namespace firesteel::core {

/// Its child is the word, as a column.
struct DefaultWord {
  static constexpr std::string_view kName = "DefaultWord";
  ExprPtr value;  ///< Null where it is only a part of an expression.
};

template const NodeKind& KindOf<DefaultWord>();

namespace {

constexpr ErrorClass kMisplacedDefault{"DEFAULT_PLACEMENT_INVALID", "42608", ErrorKind::kAnalysis};

using DefaultFinder = std::function<ExprPtr(size_t position)>;

bool IsDefaultWord(const Expr& expr) {
  const auto* name = expr.As<UnresolvedColumn>();
  return name != nullptr && name->parts.size() == 1 && EqualsIgnoreCase(name->parts.front(), "DEFAULT");
}

ExprPtr MarkWords(const ExprPtr& item, size_t position, const DefaultFinder& default_of) {
  if (item->Is<Alias>()) return item->WithChildren({MarkWords(item->child(), position, default_of)});
  return RewriteDown(item, [&](const ExprPtr& part) -> ExprPtr {
    if (!IsDefaultWord(*part)) return nullptr;
    return MakeUnresolved(DefaultWord{part == item ? default_of(position) : nullptr}, {part}, part->origin());
  });
}

void MarkWords(std::vector<ExprPtr>& items, const DefaultFinder& default_of) {
  for (size_t i = 0; i < items.size(); ++i) items[i] = MarkWords(items[i], i, default_of);
}

Term BindDefaultWord(ExprBinder& binder, const DefaultWord& word, const Expr& node) {
  const ExprPtr& name = node.child();
  if (FindOwnColumn(binder, *name->As<UnresolvedColumn>(), name->origin()).has_value()) return binder.Bind(name);
  if (word.value == nullptr) Fail(kMisplacedDefault, "DEFAULT must be the whole value of a column or variable.");
  return binder.Bind(word.value);
}

const ExprRule kDefaultWordRule(BindDefaultWord);

}  // namespace

ExprPtr BindAlone(const ExprPtr& expr, const Catalog& catalog, QueryContext& context) {
  Analysis analysis{.catalog = catalog, .context = context};
  const PlanBinder query(analysis, context.settings());
  const Relation nothing = MakeOneRow();
  return ExprBinder(query, nothing, Clause::kOther).Bind(expr).expr;
}

ExprPtr BindAnsiCast(const PlanBinder& query, const ExprPtr& value, const DataType& type) {
  Settings settings = query.settings;
  settings.Set(kAnsiEnabled.key(), "true");
  const PlanBinder ansi(query.analysis, settings);
  const Relation nothing = MakeOneRow();
  ExprBinder binder(ansi, nothing, Clause::kOther);
  return BindCheckedCast(binder, value, type);
}

Value ConvertConstant(const Value& value, const DataType& type, const Catalog& catalog, QueryContext& context) {
  if (value.type() == type) return value;
  Analysis analysis{.catalog = catalog, .context = context};
  const PlanBinder query(analysis, context.settings());
  return EvaluateConstant(BindAnsiCast(query, MakeLiteral(value), type), context.settings());
}

PlanPtr WithDefaults(const PlanPtr& query, const DefaultFinder& default_of) {
  if (query->Is<UnresolvedValues>()) {
    UnresolvedValues values = *query->As<UnresolvedValues>();
    for (std::vector<ExprPtr>& row : values.rows) MarkWords(row, default_of);
    return MakePlan(std::move(values), {}, query->origin());
  }
  if (query->Is<UnresolvedSelect>()) {
    UnresolvedSelect select = *query->As<UnresolvedSelect>();
    MarkWords(select.items, default_of);
    return MakePlan(std::move(select), query->inputs(), query->origin());
  }
  const bool keeps_columns = query->Is<UnresolvedLimit>() || query->Is<UnresolvedSort>() ||
                             query->Is<UnresolvedWith>() || query->Is<UnresolvedAlias>() || query->Is<UnresolvedHint>();
  return keeps_columns ? query->WithInputs({WithDefaults(query->input(), default_of)}) : query;
}

}  // namespace firesteel::core
