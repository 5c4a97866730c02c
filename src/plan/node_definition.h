#pragma once

#include <boost/pfr/core.hpp>
#include <optional>
#include <type_traits>
#include <vector>

#include "plan/node.h"

// Include this only in the source file that defines kinds of node, with one line for each:
//
//   template const NodeKind& KindOf<Filter>();
//
// A payload is an aggregate with a unique `static constexpr std::string_view kName`. Its members are numbers, enums,
// the leaves that MemberWalker lists, and vectors, optionals and aggregates of those.
namespace firesteel::core {

template <typename T>
void WalkMember(T& member, MemberWalker& walker);

template <typename T>
void WalkMember(std::vector<T>& items, MemberWalker& walker) {
  size_t size = items.size();
  WalkMember(size, walker);
  if (size != items.size()) items.resize(size);
  for (T& item : items) WalkMember(item, walker);
}

template <typename T>
void WalkMember(std::optional<T>& item, MemberWalker& walker) {
  bool is_set = item.has_value();
  WalkMember(is_set, walker);
  if (is_set && !item.has_value()) item.emplace();
  if (item.has_value()) WalkMember(*item, walker);
}

template <typename T>
void WalkMember(T& member, MemberWalker& walker) {
  if constexpr (requires { walker.Visit(member); }) {
    walker.Visit(member);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    auto number = static_cast<int64_t>(member);
    walker.Visit(number);
    // Other threads may be reading a shared payload, so write only what changed.
    if (number != static_cast<int64_t>(member)) member = static_cast<T>(number);
  } else {
    boost::pfr::for_each_field(member, [&](auto& field) { WalkMember(field, walker); });
  }
}

/// Makes `kind` known to FindNodeKind.
bool RegisterNodeKind(const NodeKind& kind);

template <typename T>
constexpr NodeKind::OutputRule OutputRuleOf() {
  if constexpr (requires { &T::Output; }) {
    return [](const void* payload, const std::vector<PlanPtr>& inputs) {
      return static_cast<const T*>(payload)->Output(inputs);
    };
  } else {
    return nullptr;
  }
}

template <typename T>
inline constexpr NodeKind kNodeKind{
    .name = T::kName,
    .create = []() -> std::shared_ptr<void> { return std::make_shared<T>(); },
    .copy = [](const void* payload) -> std::shared_ptr<void> {
      return std::make_shared<T>(*static_cast<const T*>(payload));
    },
    .walk = [](void* payload, MemberWalker& walker) { WalkMember(*static_cast<T*>(payload), walker); },
    .output = OutputRuleOf<T>(),
};

template <typename T>
inline const bool kIsRegistered = RegisterNodeKind(kNodeKind<T>);

template <typename T>
const NodeKind& KindOf() {
  static_cast<void>(&kIsRegistered<T>);  // Naming it makes it run at start-up.
  return kNodeKind<T>;
}

}  // namespace firesteel::core
