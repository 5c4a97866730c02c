#include "analyzer/char_padding.h"

#include <algorithm>
#include <array>

#include "catalog/column_metadata.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "formats/written_types.h"

namespace firesteel::core {
namespace {

const Setting<bool> kPadsWhenReading{"spark.sql.readSideCharPadding", "true"};
const Setting<bool> kNoPaddingInPredicates{"spark.sql.legacy.noCharPaddingInPredicate", "false"};

constexpr auto kComparisons =
    std::to_array<std::string_view>({"=", "!=", "<=>", "<", "<=", ">", ">=", "in", "between"});

std::optional<int> CharLength(const Term& term) {
  const std::optional<LengthLimit> limit = FindLengthLimit(term.metadata);
  return limit && limit->is_padded ? std::optional(limit->characters) : std::nullopt;
}

ExprPtr PadTo(const ExprPtr& text, int characters, const Settings& settings) {
  return MakeCall("rpad", {text, MakeLiteral(Value::Int(characters)), MakeLiteral(Value::String(" "))}, settings);
}

/// Nothing if the column has no CHAR or VARCHAR in its type.
ExprPtr SizedType(const std::string& metadata, const Settings& settings) {
  const std::optional<std::string> type = FindMetadata(metadata, kSizedTypeKey);
  return type.has_value() && !settings.Get(kCharVarcharAsString) ? MakeLiteral(Value::String(*type)) : nullptr;
}

}  // namespace

ExprPtr FitLength(ExprPtr value, const Field& column, const Settings& settings) {
  const ExprPtr type = SizedType(column.metadata, settings);
  return type == nullptr ? value : MakeCall("fit_length", {value, type}, settings);
}

PlanPtr PadScannedChars(const PlanPtr& scan, const Settings& settings) {
  Project project;
  bool pads = false;
  for (const Attribute& column : scan->output()) {
    NamedExpr& item = project.columns.emplace_back(PassThrough(column));
    const ExprPtr type = SizedType(column.metadata, settings);
    if (type == nullptr || !settings.Get(kPadsWhenReading)) continue;
    item.expr = MakeCall("pad_to_length", {item.expr, type}, settings);
    item.column.id = NewColumnId();
    pads = true;
  }
  return pads ? MakePlan(std::move(project), {scan}) : scan;
}

void PadComparedChars(CallSite& site, const Settings& settings) {
  if (!std::ranges::contains(kComparisons, site.name)) return;
  if (std::ranges::none_of(site.arguments, [](const Term& term) { return CharLength(term).has_value(); })) return;
  if (settings.Get(kCharVarcharAsString) || settings.Get(kNoPaddingInPredicates)) return;
  int longest = 0;
  for (const Term& term : site.arguments) {
    const DataType& type = term.expr->type();
    if (const std::optional<int> length = CharLength(term)) {
      longest = std::max(longest, *length);
    } else if (!term.expr->foldable() || !(type.Is(TypeId::kString) || type.Is(TypeId::kNull))) {
      return;
    } else if (const Value text = EvaluateConstant(term.expr, settings); !text.is_null()) {
      longest = std::max(longest, static_cast<int>(CountCharacters(text.AsString())));
    }
  }
  for (Term& term : site.arguments) {
    if (CharLength(term) != longest) term.expr = PadTo(term.expr, longest, settings);
  }
}

}  // namespace firesteel::core
