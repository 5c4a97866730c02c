#include "scheduler/query/task_executor.h"

#include <algorithm>

#include "exec/morsel_tasks.h"
#include "scheduler/materialize.h"

namespace firesteel::core {

const PlanPtr& LoadedFragments::fragment(uint32_t number) const {
  const auto found = std::ranges::lower_bound(plan_.fragments, number, {}, &Fragment::number);
  Check(found != plan_.fragments.end() && found->number == number, "a stage has the fragments that its tasks run");
  return found->plan;
}

uint32_t LoadedFragments::InputOf(uint32_t stage) const {
  const auto found = std::ranges::lower_bound(plan_.inputs, stage);
  Check(found != plan_.inputs.end() && *found == stage, "a stage names the stages that it reads");
  return static_cast<uint32_t>(found - plan_.inputs.begin());
}

std::shared_ptr<void> LoadedFragments::SharedObject(const Key& key, const QueryContext& context,
                                                    const std::function<std::shared_ptr<void>()>& make) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_[key];
  lock.unlock();
  const std::unique_lock turn = WaitForTurn(slot.turn, context);
  if (slot.object == nullptr) slot.object = make();
  return slot.object;
}

const Filling& TaskExecutor::FillingOf(uint32_t hole) const {
  const auto found = std::ranges::find(run_.fillings, hole, &Filling::hole);
  Check(found != run_.fillings.end(), "a task fills each hole of its fragment");
  return *found;
}

Flow TaskExecutor::RunInto(const BatchCallback& emit) {
  Flow flow = Flow::kMore;
  const BatchCallback pass_on = [&](Batch batch) { return flow = emit(std::move(batch)); };
  RunInto(Sink{.new_consumer = [&] { return std::make_unique<CallbackConsumer>(pass_on); }});
  return flow;
}

}  // namespace firesteel::core
