#pragma once

#include <functional>
#include <unordered_map>

#include "plan/node.h"

namespace firesteel::core {

/// A constant of this type tells at start-up how to bind one kind of unresolved node: the kind of its function's
/// second parameter.
template <typename Binder, typename Node, typename Result>
class BindingRule {
 public:
  template <typename T>
  explicit BindingRule(Result (*bind)(Binder& binder, const T& payload, const Node& node)) {
    Rules()[&KindOf<T>()] = [bind](Binder& binder, const Node& node) {
      return bind(binder, *node.template As<T>(), node);
    };
  }

  static Result Apply(Binder& binder, const Node& node) {
    const NodeKind& kind = node.payload().kind();
    const auto rule = Rules().find(&kind);
    if (rule == Rules().end()) Fail(kUnsupportedFeature, "{} cannot be part of a query.", kind.name);
    return rule->second(binder, node);
  }

 private:
  static auto& Rules() {
    static std::unordered_map<const NodeKind*, std::function<Result(Binder&, const Node&)>> rules;
    return rules;
  }
};

}  // namespace firesteel::core
