#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"

namespace firesteel::core {

/// The family of exception that Spark raises for a condition. Clients choose their own exception type by it.
enum class ErrorKind : uint8_t {
  kGeneric,
  kParse,
  kAnalysis,
  kArithmetic,
  kNumberFormat,
  kDateTime,
  kIndexOutOfBounds,
  kIllegalArgument,
  kUnsupported,
  kRuntime,
};

/// A named condition, with Spark's name and SQLSTATE. Declare each as a constant beside the code that raises it.
struct ErrorClass {
  std::string_view name;
  std::string_view sql_state;
  ErrorKind kind = ErrorKind::kGeneric;
};

inline constexpr ErrorClass kInternalError{"INTERNAL_ERROR", "XX000"};
inline constexpr ErrorClass kUnsupportedFeature{"UNSUPPORTED_FEATURE", "0A000", ErrorKind::kUnsupported};
inline constexpr ErrorClass kNestedTooDeeply{"FAILED_TO_PARSE_TOO_COMPLEX", "54001", ErrorKind::kParse};

/// The bytes [begin, end) of the SQL text that a node was parsed from. DataFrame calls have no text.
struct Origin {
  std::shared_ptr<const std::string> sql;
  uint32_t begin = 0;
  uint32_t end = 0;

  bool known() const { return sql != nullptr; }
};

/// Ends a query. Nothing else is thrown on purpose.
class QueryError : public std::exception {
 public:
  QueryError(const ErrorClass& error_class, std::string message, Origin origin = {});

  const ErrorClass& error_class() const { return error_class_; }
  const std::string& message() const { return message_; }
  const Origin& origin() const { return origin_; }

  /// Points the error at `origin`, unless it already points somewhere: the innermost place is the most useful.
  void Locate(const Origin& origin);

  /// "[CLASS] message SQLSTATE: 12345", then the line of SQL with the place underlined, if it is known.
  const char* what() const noexcept override { return description_.c_str(); }

 private:
  void Describe();

  ErrorClass error_class_;
  std::string message_;
  Origin origin_;
  std::string description_;
};

[[noreturn]] void Throw(const ErrorClass& error_class, const Origin& origin, fmt::string_view format,
                        fmt::format_args args);

template <typename... Args>
[[noreturn]] void Fail(const ErrorClass& error_class, fmt::format_string<Args...> format, const Args&... args) {
  Throw(error_class, {}, format.str, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void FailAt(const Origin& origin, const ErrorClass& error_class, fmt::format_string<Args...> format,
                         const Args&... args) {
  Throw(error_class, origin, format.str, fmt::make_format_args(args...));
}

/// Runs `action`, and points any error without a place at `origin`.
template <typename Action>
decltype(auto) WithOrigin(const Origin& origin, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (QueryError& error) {
    error.Locate(origin);
    throw;
  }
}

/// Reports a bug in Firesteel, never bad input.
[[noreturn]] void FailInternally(std::string_view broken_assumption);

/// Checks an assumption of ours, in every build. Keep it out of per-row loops.
inline void Check(bool holds, std::string_view assumption) {
  if (!holds) [[unlikely]] {
    FailInternally(assumption);
  }
}

}  // namespace firesteel::core
