#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "firesteel/codec.h"

// Functions as data: a type that every process of the program knows by name, and its state as bytes.
namespace firesteel::detail {

/// A callback that is only borrowed.
template <typename... Args>
class Callback {
 public:
  template <typename F>
  explicit(false) Callback(const F& function)
      : function_(&function), call_([](const void* held, Args... args) { (*static_cast<const F*>(held))(args...); }) {}

  void operator()(Args... args) const { call_(function_, args...); }

 private:
  const void* function_;
  void (*call_)(const void*, Args...);
};

/// A function, and the arguments that follow those of each call.
template <typename F, typename... Args>
struct Bound {
  static_assert(!std::is_pointer_v<F>, "A pointer means nothing to another process. Call the function from a lambda.");
  static_assert(std::is_default_constructible_v<F>,
                "A lambda must capture nothing, since it may run in another process. Pass what it needs after it.");

  F function;
  std::tuple<Args...> arguments;

  auto fields() { return std::tie(function, arguments); }

  template <typename... First>
  decltype(auto) operator()(First&&... first) const {
    return call(std::index_sequence_for<Args...>(), std::forward<First>(first)...);
  }

  template <size_t... Index, typename... First>
  decltype(auto) call(std::index_sequence<Index...> /*places*/, First&&... first) const {
    return function(std::forward<First>(first)..., std::get<Index>(arguments)...);
  }
};

template <typename F, typename... Args>
Bound<F, Owned<Args>...> bound(F function, Args... arguments) {
  return {std::move(function), std::tuple<Owned<Args>...>(std::move(arguments)...)};
}

template <typename F, typename... Args>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<const F&, const Args&...>>;

/// A function with its state.
struct Closure {
  std::string name;
  std::string state;

  auto fields() { return std::tie(name, state); }
  bool operator==(const Closure&) const = default;
};

/// Makes a std::function of some signature from a state.
using Loader = void (*)(std::string_view state, void* function);

/// Gives a name that is the same in every process of this program, and that no other type has.
const char* registerFunction(const char* type_name, Loader load);
Loader findFunction(const std::string& name);

/// Naming one of these anywhere in a program registers F before main() starts.
template <typename Signature, typename F>
struct Registered {
  static void load(std::string_view state, void* function) {
    *static_cast<std::function<Signature>*>(function) = fromBytes<F>(state);
  }
  static inline const char* const name = registerFunction(typeid(F).name(), load);
};

template <typename Signature, typename F>
Closure closureOf(const F& function) {
  return {Registered<Signature, F>::name, toBytes(function)};
}

template <typename Signature>
std::function<Signature> load(const Closure& closure) {
  std::function<Signature> function;
  findFunction(closure.name)(closure.state, &function);
  return function;
}

}  // namespace firesteel::detail
