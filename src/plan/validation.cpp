#include "plan/validation.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "plan/expr_nodes.h"
#include "plan/plan_nodes.h"
#include "plan/plan_text.h"

namespace firesteel::core {
namespace {

bool SameType(const Attribute& left, const Attribute& right) { return left.type.SameAs(right.type); }

class Validator {
 public:
  explicit Validator(std::string_view stage) : stage_(stage) {}

  void Visit(const Plan& node) {
    Require(node.payload().kind().output != nullptr, node, "it is not resolved");
    ColumnTypes available;
    for (const PlanPtr& input : node.inputs()) {
      Visit(*input);
      for (const Attribute& column : input->output()) available.emplace(column.id, column.type);
    }
    CheckReferences(node, available);
    CheckDefinitions(node, available);
    if (const auto* project = node.As<Project>()) CheckComputedColumns(node, project->columns, available);
    if (const auto* aggregate = node.As<Aggregate>()) CheckComputedColumns(node, aggregate->keys, available);
    if (node.Is<Union>()) {
      for (const PlanPtr& input : node.inputs()) {
        Require(std::ranges::equal(node.output(), input->output(), SameType), node, "an input has other types");
      }
    }
  }

  void Require(bool holds, const Plan& node, std::string_view problem) const {
    if (!holds) Fail(kInternalError, "{} left an invalid node: {}.\n{}", stage_, problem, PlanText(node));
  }

 private:
  using ColumnTypes = std::unordered_map<ColumnId, DataType>;

  void CheckReferences(const Plan& node, const ColumnTypes& available) const {
    const auto is_undefined = [&](const Expr& expr) {
      const auto* column = expr.As<ColumnRef>();
      if (column == nullptr) return false;
      const auto found = available.find(column->id);
      return found == available.end() || !found->second.SameAs(expr.type());
    };
    ForEachExpr(node, [&](const ExprPtr& expr) {
      Require(!AnyExpr(*expr, is_undefined), node, "it reads a column that no input gives with that type");
    });
  }

  void CheckDefinitions(const Plan& node, const ColumnTypes& available) {
    for (const ColumnId id : IdsOf(node.output())) {
      Require(available.contains(id) || defined_.insert(id).second, node, "it defines a column that another defines");
    }
  }

  void CheckComputedColumns(const Plan& node, std::span<const NamedExpr> columns, const ColumnTypes& available) const {
    for (const auto& [column, expr] : columns) {
      Require(column.type.SameAs(expr->type()), node, "a column has another type than its expression");
      const bool passes_through = expr->Is<ColumnRef>() && expr->As<ColumnRef>()->id == column.id;
      Require(passes_through || !available.contains(column.id), node, "it gives an input's id to another value");
    }
  }

  std::string_view stage_;
  ColumnSet defined_;
};

}  // namespace

void ValidatePlan(const Plan& plan, std::string_view stage) { Validator(stage).Visit(plan); }

void ValidateRewrite(const Plan& before, const Plan& after, std::string_view stage) {
  Validator validator(stage);
  validator.Visit(after);
  const auto same_column = [](const Attribute& left, const Attribute& right) {
    return left.id == right.id && SameType(left, right);
  };
  validator.Require(std::ranges::equal(before.output(), after.output(), same_column), after, "its columns changed");
}

}  // namespace firesteel::core
