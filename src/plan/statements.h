#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// Statements other than queries. They stand only at the root of a plan, or below Explain. The session runs them.
namespace firesteel::core {

/// CREATE TEMPORARY VIEW. Its input is the query: an UnresolvedRead for `USING format`.
struct CreateView {
  static constexpr std::string_view kName = "CreateView";
  std::string name;
  std::vector<std::string> columns;  ///< If not empty, new names for all of the query's columns.
  bool replace = false;
  bool global = false;
  std::vector<std::optional<std::string>> column_comments;  ///< Empty, or one for each of `columns`.
  std::optional<std::string> default_collation;
};

struct DropView {
  static constexpr std::string_view kName = "DropView";
  std::vector<std::string> parts;
  bool if_exists = false;
};

/// SET key=value. SET TIME ZONE is this with spark.sql.session.timeZone.
struct SetSetting {
  static constexpr std::string_view kName = "SetSetting";
  std::string key;
  std::string value;
};

/// SET key, or SET alone for all that were set.
struct ShowSettings {
  static constexpr std::string_view kName = "ShowSettings";
  std::optional<std::string> key;
};

/// RESET key, or RESET alone for all.
struct ResetSettings {
  static constexpr std::string_view kName = "ResetSettings";
  std::optional<std::string> key;
};

/// Its input is the statement to explain.
struct Explain {
  static constexpr std::string_view kName = "Explain";
  enum class Mode : uint8_t { kSimple, kExtended, kFormatted, kAnalyze };
  Mode mode = Mode::kSimple;
};

/// Lists the columns of its input, a query.
struct Describe {
  static constexpr std::string_view kName = "Describe";
};

/// SHOW TABLES or SHOW VIEWS.
struct ShowTables {
  static constexpr std::string_view kName = "ShowTables";
  bool views_only = false;
  std::vector<std::string> database;   ///< Empty for the current one.
  std::optional<std::string> pattern;  ///< `*` stands for any text and `|` separates alternatives; case is ignored.
};

}  // namespace firesteel::core
