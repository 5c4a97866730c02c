#pragma once

#include <string>
#include <string_view>

#include "logic/result_text.h"
#include "session/session.h"

namespace firesteel::core {

/// The number of rows, and a hash of them that ignores their order.
inline std::string Digest(Session& session, std::string_view sql) {
  const auto rows = RunToText(session, Format("SELECT concat(count(*), ' ', sum(hash(*))) FROM ({})", sql)).rows;
  return rows.at(0).at(0).value_or("no rows");
}

}  // namespace firesteel::core
