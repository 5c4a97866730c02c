// What an executor does with a task of a query.
#include <utility>

#include "exec/diverted_updates.h"
#include "plan/payload_bytes.h"
#include "scheduler/query/task_output.h"

namespace firesteel::core {
namespace {

class FragmentProgram final : public StageProgram {
 public:
  explicit FragmentProgram(const std::string& code) : stage_(FromBytes<StagePlan>(code)) {}

  void Run(StageTask& task) override {
    const auto plan = FromBytes<TaskPlan>(task.argument());
    const DivertedUpdates from_python(
        task.context(), [&](int64_t session, std::string updates) { task.Update(session, std::move(updates)); });
    TaskExecutor executor(stage_, task, plan.run);
    RunAndExchange(executor, plan.partition);
  }

 private:
  LoadedFragments stage_;
};

const StageKind kKind(kFragmentProgram,
                      [](const std::string& code, StageTask& /*first*/) -> std::unique_ptr<StageProgram> {
                        return std::make_unique<FragmentProgram>(code);
                      });

}  // namespace
}  // namespace firesteel::core
