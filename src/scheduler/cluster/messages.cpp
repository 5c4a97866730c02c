#include "scheduler/cluster/messages.h"

#include <climits>
#include <utility>

#include "scheduler/task.h"

namespace firesteel::core {

std::string Serialize(const google::protobuf::MessageLite& message) {
  if (message.ByteSizeLong() > INT_MAX) {
    Fail(kUnsupportedFeature, "One block of a result, or the code of a stage, cannot be larger than 2 GiB.");
  }
  return message.SerializeAsString();
}

Message Seal(const messages::Order& order) { return std::make_shared<const std::string>(Serialize(order)); }

messages::Failure DescribeFailure(const std::exception& error) {
  const auto* known = dynamic_cast<const QueryError*>(&error);
  if (known == nullptr) return DescribeFailure(QueryError(kInternalError, error.what()));
  messages::Failure failure;
  failure.set_error_class(known->error_class().name);
  failure.set_sql_state(known->error_class().sql_state);
  failure.set_kind(std::to_underlying(known->error_class().kind));
  failure.set_text(known->message());
  if (known->origin().known()) failure.set_sql(*known->origin().sql);
  failure.set_begin(known->origin().begin);
  failure.set_end(known->origin().end);
  return failure;
}

QueryError ErrorOf(const messages::Failure& failure) {
  Origin origin{.begin = failure.begin(), .end = failure.end()};
  if (failure.has_sql()) origin.sql = std::make_shared<const std::string>(failure.sql());
  return {InternErrorClass(failure.error_class(), failure.sql_state(), static_cast<ErrorKind>(failure.kind())),
          failure.text(), std::move(origin)};
}

}  // namespace firesteel::core
