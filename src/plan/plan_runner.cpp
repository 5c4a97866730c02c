#include "plan/plan_runner.h"

namespace firesteel::core {
namespace {

constinit PlanRunner::Run registered_runner = nullptr;

}  // namespace

PlanRunner::PlanRunner(Run run) { registered_runner = run; }

void RunPlan(const PlanPtr& resolved, QueryContext& context, const BatchCallback& emit) {
  Check(registered_runner != nullptr, "the session layer tells how plans are run");
  registered_runner(resolved, context, emit);
}

std::vector<std::vector<Value>> RunPlanForRows(const PlanPtr& resolved, QueryContext& context) {
  std::vector<std::vector<Value>> rows;
  RunPlan(resolved, context, [&](const Batch& batch) {
    const std::vector<Vector> columns = batch.columns();
    for (size_t row = 0; row < batch.size(); ++row) {
      std::vector<Value>& values = rows.emplace_back();
      for (const Vector& column : columns) values.push_back(column.GetValue(row));
    }
    return Flow::kMore;
  });
  return rows;
}

}  // namespace firesteel::core
