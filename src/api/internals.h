#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "firesteel/data_frame.h"
#include "firesteel/error.h"
#include "firesteel/window.h"
#include "plan/unresolved_plans.h"
#include "session/session.h"

namespace firesteel {

inline constexpr core::ErrorClass kInvalidArgument{"INVALID_PARAMETER_VALUE", "22023",
                                                   core::ErrorKind::kIllegalArgument};

/// Runs `work`, and turns the engine's errors into the public one.
template <typename Work>
decltype(auto) Guarded(const Work& work) {
  try {
    return work();
  } catch (const core::QueryError& error) {
    throw Error(error.what(), std::string(error.error_class().name), std::string(error.error_class().sql_state));
  }
}

/// core::Fail, for code that is not guarded.
template <typename... Args>
[[noreturn]] void Raise(const core::ErrorClass& error_class, fmt::format_string<Args...> format, const Args&... args) {
  Guarded([&] { core::Throw(error_class, {}, format.str, fmt::make_format_args(args...)); });
  std::unreachable();
}

struct FrameState {
  std::shared_ptr<core::Session> session;
  int64_t id = 0;
  core::PlanPtr analyzed;
  core::PlanPtr leaf;  ///< Stands for this DataFrame in the unresolved plans of others.
};

/// Converts between the public classes and what they wrap.
struct Internals {
  static Value Wrap(core::Value value);
  /// A value inside `owner`, which it keeps alive.
  static Value WrapPart(const Value& owner, const core::Value& part);
  static const core::Value& Unwrap(const Value& value) { return *value.value_; }

  static Column Wrap(core::ExprPtr expr) { return Column(std::move(expr)); }
  /// Throws for a column with a sort order.
  static const core::ExprPtr& Unwrap(const Column& column);
  static std::vector<core::ExprPtr> Unwrap(const Columns& columns);
  static std::vector<core::ExprPtr> Unwrap(const std::vector<ColumnOrValue>& columns);
  static std::vector<core::SortKey> SortKeys(const Columns& columns);

  static const core::WindowSpec& Unwrap(const WindowSpec& window) { return *window.spec_; }

  /// Analyses `unresolved`.
  static DataFrame NewFrame(const std::shared_ptr<core::Session>& session, const core::PlanPtr& unresolved);
  static const FrameState& Unwrap(const DataFrame& frame) { return *frame.state_; }
};

template <typename Payload>
Column MakeColumn(Payload payload, std::vector<core::ExprPtr> children = {}) {
  return Guarded([&] { return Internals::Wrap(core::MakeUnresolved(std::move(payload), std::move(children))); });
}

/// A DataFrame for a node above `inputs`, which are in one session.
template <typename Payload>
DataFrame Derive(Payload payload, const std::vector<DataFrame>& inputs) {
  std::vector<core::PlanPtr> leaves;
  leaves.reserve(inputs.size());
  for (const DataFrame& input : inputs) leaves.push_back(Internals::Unwrap(input).leaf);
  const core::PlanPtr plan = Guarded([&] { return core::MakePlan(std::move(payload), std::move(leaves)); });
  return Internals::NewFrame(Internals::Unwrap(inputs.front()).session, plan);
}

/// What functions::col() gives, tied to one DataFrame if `frame_id` is set.
Column NamedColumn(const std::string& name, std::optional<int64_t> frame_id);

Column ParseColumn(const std::string& sql, const core::Settings& settings);

/// Casts as ANSI mode does, but never drops a fraction to make an integer.
core::Value ConvertValue(const core::Value& value, const core::DataType& type, const core::Settings& settings);

}  // namespace firesteel
