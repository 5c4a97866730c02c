#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "plan/serialization.h"

// Any payload (node_definition.h) as a message to another process.
namespace firesteel::core {

template <typename T>
std::string ToBytes(T payload) {
  return SerializePlan(MakePlan(std::move(payload)));
}

template <typename T>
T FromBytes(std::string_view bytes) {
  const PlanPtr node = DeserializePlan(bytes);
  Check(node->Is<T>(), "bytes are read as the kind that they were written as");
  return *node->As<T>();
}

}  // namespace firesteel::core
