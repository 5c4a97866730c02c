#pragma once

#include <optional>
#include <string>

#include "sql/cursor.h"

namespace firesteel::core {

/// `DEFAULT COLLATION name`. Gives the name as Spark spells it.
std::optional<std::string> AcceptDefaultCollation(Cursor& sql);

/// Throws if that clause comes next, which a database cannot have.
void RefuseDefaultCollation(Cursor& sql);

}  // namespace firesteel::core
