#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "analyzer/scope.h"

// How df["a"] finds its column: by the DataFrames that a relation was made from.
namespace firesteel::core {

using ColumnRenames = std::unordered_map<ColumnId, ColumnId>;

/// An immutable history that shares its past. nullptr is the history without DataFrames.
struct Frames;
using FramesPtr = std::shared_ptr<const Frames>;

/// `earlier`, then the DataFrame `frame_id`, whose columns are `scope`.
FramesPtr AddFrame(const FramesPtr& earlier, int64_t frame_id, const ScopePtr& scope);
FramesPtr MergeFrames(const FramesPtr& left, const FramesPtr& right);

/// The same history, after some columns have been given new ids.
FramesPtr RenameInFrames(const FramesPtr& frames, ColumnRenames renames);

/// The column of `scope` that the DataFrame calls `parts`; nothing if it has been dropped since. Throws if the
/// DataFrame is not in the history, never had such a column, or gave it to `scope` twice.
std::optional<ColumnMatch> FindFrameColumn(const FramesPtr& frames, int64_t frame_id,
                                           std::span<const std::string> parts, const Scope& scope, bool case_sensitive);

/// All of the DataFrame's columns, as they are in `scope`. Throws if one is missing.
Columns FindFrameColumns(const FramesPtr& frames, int64_t frame_id, const Scope& scope);

bool HasFrame(const FramesPtr& frames, int64_t frame_id);

[[noreturn]] void FailForeignColumn(std::string_view quoted_name);

}  // namespace firesteel::core
