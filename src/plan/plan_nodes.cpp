#include "plan/plan_nodes.h"

#include "plan/expr_nodes.h"
#include "plan/node_definition.h"
#include "plan/table.h"

namespace firesteel::core {

template const NodeKind& KindOf<Scan>();
template const NodeKind& KindOf<Project>();
template const NodeKind& KindOf<Filter>();
template const NodeKind& KindOf<Aggregate>();
template const NodeKind& KindOf<Expand>();
template const NodeKind& KindOf<Join>();
template const NodeKind& KindOf<Sort>();
template const NodeKind& KindOf<Limit>();
template const NodeKind& KindOf<Window>();
template const NodeKind& KindOf<Generate>();
template const NodeKind& KindOf<Union>();

namespace {

template <typename Item>
std::vector<Attribute> AppendColumnsOf(const std::vector<Item>& items, std::vector<Attribute> output = {}) {
  output.reserve(output.size() + items.size());
  for (const Item& item : items) output.push_back(item.column);
  return output;
}

void AppendSide(const Plan& side, bool may_be_missing, std::vector<Attribute>& output) {
  for (const Attribute& column : side.output()) output.emplace_back(column).nullable |= may_be_missing;
}

}  // namespace

NamedExpr PassThrough(const Attribute& column) { return {column, MakeColumnRef(column)}; }

NamedExpr NameExpr(std::string name, const ExprPtr& expr) {
  return {NewAttribute(std::move(name), expr->type(), expr->nullable()), expr};
}

PlanPtr MakeScan(const TablePtr& table) {
  Scan scan{.table = table};
  for (const Field& field : table->schema()) {
    scan.ordinals.push_back(scan.columns.size());
    scan.columns.emplace_back(NewColumnId(), field.name, field.type, field.nullable, field.metadata);
  }
  return MakePlan(std::move(scan));
}

std::vector<Attribute> Scan::Output(const Inputs& /*inputs*/) const { return columns; }
std::vector<Attribute> Project::Output(const Inputs& /*inputs*/) const { return AppendColumnsOf(columns); }
std::vector<Attribute> Filter::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> Expand::Output(const Inputs& /*inputs*/) const { return columns; }
std::vector<Attribute> Sort::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> Limit::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> Union::Output(const Inputs& /*inputs*/) const { return columns; }

std::vector<Attribute> Aggregate::Output(const Inputs& /*inputs*/) const {
  return AppendColumnsOf(aggregates, AppendColumnsOf(keys));
}

std::vector<Attribute> Window::Output(const Inputs& inputs) const {
  return AppendColumnsOf(calls, inputs.front()->output());
}

std::vector<Attribute> Generate::Output(const Inputs& inputs) const {
  std::vector<Attribute> output = inputs.front()->output();
  output.insert(output.end(), columns.begin(), columns.end());
  return output;
}

std::vector<Attribute> Join::Output(const Inputs& inputs) const {
  std::vector<Attribute> output;
  AppendSide(*inputs[0], type == JoinType::kRight || type == JoinType::kFull, output);
  if (type == JoinType::kSemi || type == JoinType::kAnti) return output;
  AppendSide(*inputs[1], type == JoinType::kLeft || type == JoinType::kFull, output);
  return output;
}

}  // namespace firesteel::core
