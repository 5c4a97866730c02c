#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/query_context.h"
#include "plan/plan_nodes.h"

// observe(): aggregates of the rows that pass one place in a plan, computed on the side.
namespace firesteel::core {

/// Gives its input unchanged.
struct Observe {
  static constexpr std::string_view kName = "Observe";
  std::string name;
  int64_t frame_id = 0;
  Aggregate aggregate;  ///< Has no keys.
  /// A Project that makes the metrics. Its input only lends it the columns of `aggregate`, and never runs.
  PlanPtr metrics;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

struct Observation {
  std::string name;
  int64_t frame_id = 0;  ///< Of the DataFrame that observe() made.
  std::vector<std::string> keys;
  std::vector<Value> values;
};

/// While it lives, it receives what the plans of one query observe. Without one, nothing is observed.
class Observer {
 public:
  explicit Observer(QueryContext& context);
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer();

  /// One for each name. Call it when the query has ended.
  std::vector<Observation> Results() const;

  /// Results() will call `finish`, unless the name is observed again.
  void Expect(const std::string& name, std::function<Observation()> finish);

 private:
  QueryContext& context_;
  std::mutex mutex_;
  std::map<std::string, std::function<Observation()>> finishers_;
};

}  // namespace firesteel::core
