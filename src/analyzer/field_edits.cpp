// withField() and dropFields().
#include "analyzer/columns.h"
#include "eval/binding.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

/// Spark names a chain of edits as one call.
std::string EditText(std::string_view original, std::string_view edit) {
  constexpr std::string_view kStart = "update_fields(";
  if (original.starts_with(kStart) && original.ends_with("))")) {
    return Format("{}, {})", original.substr(0, original.size() - 1), edit);
  }
  return Format("{}{}, {})", kStart, original, edit);
}

/// `value` is nullptr to drop the field.
Term Edit(ExprBinder& binder, Term original, std::span<const std::string> path, const Term* value,
          const Origin& origin) {
  const ExprPtr name = MakeLiteral(Value::String(path.front()));
  if (path.size() > 1) {
    // The struct is read twice, which in a chain of edits would double the expression at each step.
    if (binder.definitions != nullptr && original.expr->depth() > 2)
      original.expr = binder.definitions->Define(original.expr);
    const Term inner =
        Edit(binder, ExtractFields(binder.query, original, path.first(1), origin), path.subspan(1), value, origin);
    return Edit(binder, original, path.first(1), &inner, origin);
  }
  if (value == nullptr) {
    return {.expr = MakeCall("without_field", {original.expr, name}, binder.settings(), origin),
            .text = EditText(original.text, "dropfield()")};
  }
  return {.expr = MakeCall("with_field", {original.expr, name, value->expr}, binder.settings(), origin),
          .text = EditText(original.text, Format("WithField({})", value->text))};
}

Term BindFieldEdit(ExprBinder& binder, const UnresolvedFieldEdit& edit, const Expr& node) {
  Check(!edit.path.empty(), "an edit names a field");
  const Term original = binder.Bind(node.child(0));
  if (node.children().size() == 1) return Edit(binder, original, edit.path, nullptr, node.origin());
  const Term value = binder.Bind(node.child(1));
  return Edit(binder, original, edit.path, &value, node.origin());
}

const ExprRule kFieldEditRule(BindFieldEdit);

}  // namespace
}  // namespace firesteel::core
