#include "plan/python_nodes.h"

#include "plan/node_definition.h"
#include "plan/python_source_nodes.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedPythonCall>();
template const NodeKind& KindOf<UnresolvedPythonMap>();
template const NodeKind& KindOf<UnresolvedPythonTable>();
template const NodeKind& KindOf<UnresolvedPythonRead>();
template const NodeKind& KindOf<TableArgument>();
template const NodeKind& KindOf<PythonCall>();
template const NodeKind& KindOf<PythonProject>();
template const NodeKind& KindOf<PythonWindow>();
template const NodeKind& KindOf<PythonMap>();
template const NodeKind& KindOf<PythonGenerate>();

bool PythonFunction::IsScalar() const {
  return kind == PythonKind::kPlain || kind == PythonKind::kPlainOverArrow || kind == PythonKind::kPandas ||
         kind == PythonKind::kArrow || IsIterator();
}

bool PythonFunction::IsAggregate() const {
  return kind == PythonKind::kPandasAggregate || kind == PythonKind::kArrowAggregate;
}

bool IsPythonValue(const Expr& expr) {
  const auto* call = expr.As<PythonCall>();
  return call != nullptr && (call->function.IsScalar() || call->function.IsAggregate());
}

std::vector<Attribute> PythonProject::Output(const Inputs& inputs) const {
  std::vector<Attribute> output = inputs.front()->output();
  for (const NamedExpr& named : columns) output.push_back(named.column);
  return output;
}

std::vector<Attribute> PythonWindow::Output(const Inputs& inputs) const { return window.Output(inputs); }

std::vector<Attribute> PythonMap::Output(const Inputs& /*inputs*/) const { return columns; }

std::vector<Attribute> PythonGenerate::Output(const Inputs& inputs) const {
  std::vector<Attribute> output = inputs.front()->output();
  output.insert(output.end(), columns.begin(), columns.end());
  return output;
}

}  // namespace firesteel::core
