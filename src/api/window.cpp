#include "firesteel/window.h"

#include <cstdlib>
#include <utility>

#include "api/internals.h"

namespace firesteel {
namespace {

core::UnresolvedFrameBound FrameBound(int64_t offset, bool is_range) {
  using Kind = core::UnresolvedFrameBound::Kind;
  if (offset == Window::unboundedPreceding) return {.kind = Kind::kUnboundedPreceding};
  if (offset == Window::unboundedFollowing) return {.kind = Kind::kUnboundedFollowing};
  if (offset == Window::currentRow) return {.kind = Kind::kCurrentRow};
  const int64_t distance = std::abs(offset);
  const bool is_int = !is_range && std::in_range<int32_t>(distance);
  return {.kind = offset < 0 ? Kind::kPreceding : Kind::kFollowing,
          .offset =
              core::MakeLiteral(core::Value::FromInteger(is_int ? core::TypeId::kInt : core::TypeId::kLong, distance))};
}

core::WindowSpec WithFrame(core::WindowSpec spec, bool is_range, int64_t start, int64_t end) {
  spec.frame = core::UnresolvedFrame{is_range, FrameBound(start, is_range), FrameBound(end, is_range)};
  return spec;
}

}  // namespace

WindowSpec::WindowSpec() : WindowSpec(core::WindowSpec{}) {}
WindowSpec::WindowSpec(core::WindowSpec spec) : spec_(std::make_shared<core::WindowSpec>(std::move(spec))) {}

WindowSpec WindowSpec::partitionBy(const Columns& columns) const {
  core::WindowSpec spec = *spec_;
  spec.partition_by = Internals::Unwrap(columns);
  return WindowSpec(std::move(spec));
}

WindowSpec WindowSpec::orderBy(const Columns& columns) const {
  core::WindowSpec spec = *spec_;
  spec.order_by = Internals::SortKeys(columns);
  return WindowSpec(std::move(spec));
}

WindowSpec WindowSpec::rowsBetween(int64_t start, int64_t end) const {
  return WindowSpec(WithFrame(*spec_, false, start, end));
}

WindowSpec WindowSpec::rangeBetween(int64_t start, int64_t end) const {
  return WindowSpec(WithFrame(*spec_, true, start, end));
}

}  // namespace firesteel
