#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "exec/shipped_files.h"
#include "scheduler/cluster/in_process_cluster.h"
#include "scheduler/cluster/stage_task.h"

namespace firesteel::core {

/// An in-process cluster whose stages run lambdas. Blocks hold one number each.
class TestCluster {
 public:
  using Body = std::function<void(StageTask&)>;
  using Numbers = std::vector<int64_t>;

  TestCluster(uint32_t executors, std::initializer_list<std::pair<const char*, const char*>> entries = {})
      : settings_(SettingsOf(entries)), machines_(settings_, executors, /*cores=*/1) {}

  InProcessCluster& machines() { return machines_; }
  Cluster& cluster() { return *machines_.cluster(); }
  const Settings& settings() const { return settings_; }

  /// Its code is the address of `body`.
  StageSpec Spec(uint32_t tasks, uint32_t partitions, std::vector<StageInput> inputs, Body body) {
    bodies_.push_back(std::make_unique<Body>(std::move(body)));
    return {.name = "test",
            .kind = "test",
            .code = std::to_string(reinterpret_cast<uintptr_t>(bodies_.back().get())),
            .settings = settings_,
            .tasks = std::vector<TaskSpec>(tasks),
            .inputs = std::move(inputs),
            .partitions = partitions};
  }

  StagePtr NewStage(uint32_t tasks, uint32_t partitions, std::vector<StageInput> inputs, Body body) {
    return cluster().NewStage(Spec(tasks, partitions, std::move(inputs), std::move(body)));
  }

  void Complete(const StagePtr& stage) {
    QueryContext context(settings_);
    cluster().Complete({&stage, 1}, context);
  }

  Numbers Collect(const StagePtr& stage) {
    Numbers all;
    QueryContext context(settings_);
    const auto add = [&](uint32_t /*task*/, const Buffer& block) {
      all.push_back(*block.data<int64_t>());
      return Flow::kMore;
    };
    cluster().Collect(stage, context, add);
    return all;
  }

  static void Write(StageTask& task, uint32_t partition, int64_t number) {
    task.Write(partition, CopyToBuffer({reinterpret_cast<const char*>(&number), sizeof(number)}), 1);
  }

  /// The task's own partition of an input.
  static Numbers Read(StageTask& task, uint32_t input = 0) {
    return Read(task, input, {}, IndexRange::Only(task.identity().partition));
  }

  static Numbers Read(StageTask& task, uint32_t input, IndexRange tasks, IndexRange partitions) {
    Numbers all;
    task.Read(input, tasks, partitions, [&](const OutputBlock& block) {
      all.push_back(*block.bytes.data<int64_t>());
      return Flow::kMore;
    });
    return all;
  }

  static void Forward(StageTask& task) {
    for (const int64_t number : Read(task)) Write(task, 0, number);
  }

 private:
  class Program final : public StageProgram {
   public:
    explicit Program(const std::string& code) : body_(*reinterpret_cast<const Body*>(std::stoull(code))) {}
    void Run(StageTask& task) override { body_(task); }

   private:
    const Body& body_;
  };

  static Settings SettingsOf(std::initializer_list<std::pair<const char*, const char*>> entries) {
    Settings settings;
    for (const auto& [key, text] : entries) settings.Set(key, text);
    return settings;
  }

  static inline const StageKind kKind{"test", [](const std::string& code, StageTask&) -> std::unique_ptr<StageProgram> {
                                        return std::make_unique<Program>(code);
                                      }};

  const Settings settings_;
  std::vector<std::unique_ptr<Body>> bodies_;
  InProcessCluster machines_;
};

}  // namespace firesteel::core
