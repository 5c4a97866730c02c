#include "analyzer/frames.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "catalog/names.h"

namespace firesteel::core {

struct Frames {
  std::vector<FramesPtr> earlier;
  std::optional<int64_t> frame_id;
  ScopePtr scope;  ///< Set with `frame_id`.
  ColumnRenames renames;
  uint32_t depth = 0;
};

namespace {

constexpr ErrorClass kForeignColumn{"CANNOT_RESOLVE_DATAFRAME_COLUMN", "42704", ErrorKind::kAnalysis};
constexpr ErrorClass kAmbiguousColumn{"AMBIGUOUS_COLUMN_REFERENCE", "42702", ErrorKind::kAnalysis};

FramesPtr Share(Frames frames) {
  for (const FramesPtr& earlier : frames.earlier) frames.depth = std::max(frames.depth, earlier->depth);
  CheckTreeDepth(++frames.depth, {});
  return std::make_shared<Frames>(std::move(frames));
}

/// One place where a DataFrame is used.
struct FrameUse {
  const Scope* scope = nullptr;
  uint32_t distance = 0;                      ///< How many other DataFrames stand between it and here.
  std::vector<const ColumnRenames*> renames;  ///< Oldest first.

  ColumnId CurrentId(ColumnId id) const {
    for (const ColumnRenames* step : renames) {
      if (const auto found = step->find(id); found != step->end()) id = found->second;
    }
    return id;
  }
};

void CollectUses(const Frames& frames, int64_t frame_id, std::vector<FrameUse>& uses) {
  if (frames.frame_id == frame_id) {
    uses.push_back({.scope = frames.scope.get()});
    return;
  }
  const size_t first = uses.size();
  for (const FramesPtr& earlier : frames.earlier) CollectUses(*earlier, frame_id, uses);
  for (FrameUse& use : std::span(uses).subspan(first)) {
    if (frames.frame_id.has_value()) ++use.distance;
    if (!frames.renames.empty()) use.renames.push_back(&frames.renames);
  }
}

std::vector<FrameUse> FindUses(const FramesPtr& frames, int64_t frame_id) {
  std::vector<FrameUse> uses;
  if (frames != nullptr) CollectUses(*frames, frame_id, uses);
  return uses;
}

/// Picks a column from the DataFrame's own scope. A DataFrame that was analysed once for each use has other ids in
/// each.
using ColumnPicker = std::function<ColumnPtr(const Scope& own)>;

/// What the picked column has become among `columns`, or nullptr. In df.join(df.filter(...), ...) it has become two,
/// and the side that is df itself is meant.
ColumnPtr Trace(const ColumnPicker& pick, std::span<const FrameUse> uses, const Columns& columns) {
  Columns direct;
  Columns indirect;
  for (const FrameUse& use : uses) {
    const ColumnId id = use.CurrentId(pick(*use.scope)->attribute.id);
    const auto found = std::ranges::find(columns, id, [](const ColumnPtr& column) { return column->attribute.id; });
    if (found != columns.end()) (use.distance == 0 ? direct : indirect).push_back(*found);
  }
  const Columns& candidates = direct.empty() ? indirect : direct;
  if (candidates.size() > 1) {
    const std::string& name = candidates.front()->attribute.name;
    Fail(kAmbiguousColumn,
         "The column {} is ambiguous, because its DataFrame is on both sides of a join. Name the sides with alias(), "
         "and write col(\"side.{}\").",
         QuoteName(name), name);
  }
  return candidates.empty() ? nullptr : candidates.front();
}

/// The use on the left of every join, or none if another is nearer. As in classic Spark, df["*"] and a key that a
/// join has hidden mean that side.
std::span<const FrameUse> LeftUse(std::span<const FrameUse> uses) {
  const bool is_nearest = !uses.empty() && std::ranges::min_element(uses, {}, &FrameUse::distance) == uses.begin();
  return uses.first(is_nearest ? 1 : 0);
}

ColumnPtr Trace(const ColumnPicker& pick, std::span<const FrameUse> uses, const Scope& scope) {
  if (ColumnPtr visible = Trace(pick, uses, scope.columns())) return visible;
  if (ColumnPtr left = Trace(pick, LeftUse(uses), scope.hidden())) return left;
  return Trace(pick, uses, scope.hidden());
}

}  // namespace

FramesPtr AddFrame(const FramesPtr& earlier, int64_t frame_id, const ScopePtr& scope) {
  Frames frames{.frame_id = frame_id, .scope = scope};
  if (earlier != nullptr) frames.earlier.push_back(earlier);
  return Share(std::move(frames));
}

FramesPtr MergeFrames(const FramesPtr& left, const FramesPtr& right) {
  if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
  return Share({.earlier = {left, right}});
}

FramesPtr RenameInFrames(const FramesPtr& frames, ColumnRenames renames) {
  return frames == nullptr ? nullptr : Share({.earlier = {frames}, .renames = std::move(renames)});
}

std::optional<ColumnMatch> FindFrameColumn(const FramesPtr& frames, int64_t frame_id,
                                           std::span<const std::string> parts, const Scope& scope,
                                           bool case_sensitive) {
  const std::vector<FrameUse> uses = FindUses(frames, frame_id);
  if (uses.empty()) FailForeignColumn(QuoteParts(parts));
  ColumnMatch match;
  const auto pick = [&](const Scope& own) {
    const std::optional<ColumnMatch> original = own.Find(parts, case_sensitive);
    if (!original.has_value()) own.FailUnresolved(parts);
    match.parts_used = original->parts_used;
    return original->column;
  };
  match.column = Trace(pick, uses, scope);
  return match.column != nullptr ? std::optional(match) : std::nullopt;
}

Columns FindFrameColumns(const FramesPtr& frames, int64_t frame_id, const Scope& scope) {
  const std::vector<FrameUse> uses = FindUses(frames, frame_id);
  if (uses.empty()) FailForeignColumn("*");
  Columns columns;
  for (const ColumnPtr& original : uses.front().scope->columns()) {
    const size_t position = columns.size();
    const ColumnPicker pick = [&](const Scope& own) { return own.columns().at(position); };
    const ColumnPtr left = Trace(pick, LeftUse(uses), scope);
    columns.push_back(left != nullptr ? left : Trace(pick, uses, scope));
    if (columns.back() == nullptr) FailForeignColumn(QuoteName(original->attribute.name));
  }
  return columns;
}

bool HasFrame(const FramesPtr& frames, int64_t frame_id) { return !FindUses(frames, frame_id).empty(); }

void FailForeignColumn(std::string_view quoted_name) {
  Fail(kForeignColumn,
       "The column {} belongs to another DataFrame, or has been dropped or replaced since. Name it with col() instead.",
       quoted_name);
}

}  // namespace firesteel::core
