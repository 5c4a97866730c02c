#include "analyzer/char_padding.h"

#include <algorithm>
#include <array>

#include "catalog/column_metadata.h"
#include "eval/binding.h"
#include "eval/evaluator.h"

namespace firesteel::core {
namespace {

constexpr auto kComparisons =
    std::to_array<std::string_view>({"=", "!=", "<=>", "<", "<=", ">", ">=", "in", "between"});

std::optional<int> CharLength(const Term& term) {
  const std::optional<LengthLimit> limit = FindLengthLimit(term.metadata);
  return limit && limit->is_padded ? std::optional(limit->characters) : std::nullopt;
}

}  // namespace

ExprPtr PadTo(const ExprPtr& text, int characters, const Settings& settings) {
  return MakeCall("rpad", {text, MakeLiteral(Value::Int(characters)), MakeLiteral(Value::String(" "))}, settings);
}

void PadComparedChars(CallSite& site, const Settings& settings) {
  if (!std::ranges::contains(kComparisons, site.name)) return;
  if (std::ranges::none_of(site.arguments, [](const Term& term) { return CharLength(term).has_value(); })) return;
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
