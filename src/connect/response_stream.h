#pragma once

#include "base/query_context.h"
#include "plan/plan.h"

namespace spark::connect {
class ExecutePlanResponse;
}  // namespace spark::connect

namespace firesteel::core {

/// Where the answers to one ExecutePlan request go. The server adds the ids, and the response that ends the stream.
/// Sending blocks while the client is behind, and throws kCancelled once the operation has been interrupted.
class ResponseStream {
 public:
  virtual ~ResponseStream() = default;

  virtual void Send(spark::connect::ExecutePlanResponse& response) = 0;

  /// Runs a plan, and sends its schema, its rows as Arrow batches, and its metrics.
  virtual void SendRows(const PlanPtr& analyzed, QueryContext& context) = 0;
};

}  // namespace firesteel::core
