#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace firesteel {

/// What every call of this API throws. what() has the class, the message, the SQLSTATE and any place in the SQL.
class Error : public std::runtime_error {
 public:
  Error(const std::string& description, std::string error_class, std::string sql_state)
      : std::runtime_error(description), error_class_(std::move(error_class)), sql_state_(std::move(sql_state)) {}

  /// Spark's name for the condition, such as "DIVIDE_BY_ZERO".
  const std::string& errorClass() const { return error_class_; }
  const std::string& sqlState() const { return sql_state_; }

 private:
  std::string error_class_;
  std::string sql_state_;
};

}  // namespace firesteel
