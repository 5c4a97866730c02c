#pragma once

#include <string>
#include <string_view>

#include "base/query_context.h"

// The cache, for what reads files.
namespace firesteel::core {

/// "/a/b/" for "file:/a/b", or for "b" in "/a".
std::string AsFolder(std::string_view path);

/// Cached plans that read at or below `path` list their files again, and are computed anew when they are next used.
/// Call it on a deep stack.
void RefreshReadersOfPath(std::string_view path, const QueryContext& context);

}  // namespace firesteel::core
