#pragma once

#include <string_view>
#include <vector>

#include "base/settings.h"

namespace firesteel::core {

/// The words of Spark's grammar, in upper case and in order.
std::vector<std::string_view> ListKeywords();

/// Whether `word` needs backticks to be a name. None does unless spark.sql.ansi.enforceReservedKeywords is set.
bool IsReservedWord(std::string_view word, const Settings& settings);

}  // namespace firesteel::core
