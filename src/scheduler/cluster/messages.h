#pragma once

#include <exception>
#include <string_view>

#include "scheduler/cluster/messages.pb.h"
#include "scheduler/cluster/transport.h"

namespace firesteel::core {

/// Where a task's output is, and which attempt left it, when there is none.
inline constexpr ExecutorId kNowhere = -1;
inline constexpr int64_t kNoAttempt = -1;

/// Throws past 2 GiB.
std::string Serialize(const google::protobuf::MessageLite& message);
Message Seal(const messages::Order& order);

template <typename T>
T ParseMessage(std::string_view bytes) {
  T message;
  Check(message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())), "a cluster's messages arrive whole");
  return message;
}

template <typename Map>
void AddPairs(const Map& entries, google::protobuf::RepeatedPtrField<messages::Pair>& pairs) {
  for (const auto& [key, value] : entries) {
    messages::Pair& pair = *pairs.Add();
    pair.set_key(key);
    pair.set_value(value);
  }
}

/// Anything but a QueryError becomes an internal one.
messages::Failure DescribeFailure(const std::exception& error);
QueryError ErrorOf(const messages::Failure& failure);

}  // namespace firesteel::core
