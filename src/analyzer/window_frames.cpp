#include "analyzer/window_frames.h"

#include <utility>

#include "eval/binding.h"
#include "eval/evaluator.h"
#include "functions/datetime/temporal_operations.h"

namespace firesteel::core {
namespace {

using BoundKind = UnresolvedFrameBound::Kind;

constexpr ErrorClass kRangeWithoutOrder{"DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kRangeOverSeveralKeys{"DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kOffsetDoesNotFitKey{"DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kBadOffsetType{"DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "42K09",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kOffsetNotConstant{"DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "42K09",
                                        ErrorKind::kAnalysis};
constexpr ErrorClass kImpossibleBound{"DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "42K09",
                                      ErrorKind::kAnalysis};
constexpr ErrorClass kBoundsCross{"DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "42K09",
                                  ErrorKind::kAnalysis};

struct Bound {
  BoundKind kind;
  std::string text;
  ExprPtr distance;  ///< A constant, negative for PRECEDING. Null if the bound has no offset.
};

Bound BindBound(ExprBinder& binder, const UnresolvedFrameBound& written, bool is_range, std::span<const SortKey> keys) {
  const BoundKind kind = written.kind;
  if (kind == BoundKind::kUnboundedPreceding) return {kind, "UNBOUNDED PRECEDING"};
  if (kind == BoundKind::kUnboundedFollowing) return {kind, "UNBOUNDED FOLLOWING"};
  if (kind == BoundKind::kCurrentRow) return {kind, "CURRENT ROW"};

  const bool precedes = kind == BoundKind::kPreceding;
  const DataType key = is_range && !keys.empty() ? keys.front().expr->type() : DataType();
  Term offset = binder.Bind(written.offset);
  if (key.IsNumeric() && offset.expr->type().Is(TypeId::kString)) {
    offset.expr = MakeCast(offset.expr, precedes ? TypeId::kDouble : key, binder.query.mode);
  }
  const Origin& origin = written.offset->origin();
  const DataType& type = offset.expr->type();
  if (!offset.expr->foldable())
    FailAt(origin, kOffsetNotConstant, "The offset \"{}\" must be a constant.", offset.text);
  if (is_range ? !type.IsNumeric() && !IsInterval(type) : !type.IsIntegral()) {
    FailAt(origin, kBadOffsetType, "The offset \"{}\" is {}, but must be {}.", offset.text, type.ToSql(),
           is_range ? "a number or an interval" : "an integer");
  }
  const ExprPtr distance = precedes ? MakeCall("negative", {offset.expr}, binder.settings(), origin) : offset.expr;
  Value value = EvaluateConstant(distance, binder.settings());
  if (value.is_null()) FailAt(origin, kBadOffsetType, "The offset of a frame cannot be NULL.");
  if (!is_range && !std::in_range<int32_t>(value.AsInt64())) {
    FailAt(origin, kBadOffsetType, "The offset \"{}\" of a ROWS frame must fit in an INT.", offset.text);
  }
  std::string text = Format("{} {}", offset.text, precedes ? "PRECEDING" : "FOLLOWING");
  // Where Spark casts the distance to the key's type, it no longer sees which way it goes.
  const bool is_cast = (key.IsNumeric() || key.IsAnsiInterval()) && key != type;
  if (precedes && is_cast) text = Format("(- {}) FOLLOWING", offset.text);
  return {kind, std::move(text), MakeLiteral(std::move(value), origin)};
}

void CheckBounds(const Bound& lower, const Bound& upper, const Settings& settings) {
  if (lower.kind == BoundKind::kUnboundedFollowing || upper.kind == BoundKind::kUnboundedPreceding) {
    Fail(kImpossibleBound, "A frame cannot run from {} to {}.", lower.text, upper.text);
  }
  if (lower.distance == nullptr || upper.distance == nullptr || !lower.distance->type().IsOrderable()) return;
  if (EvaluateConstant(MakeCall(">", {lower.distance, upper.distance}, settings), settings).AsBoolean()) {
    Fail(kBoundsCross, "The frame starts at {}, which is after its end at {}.", lower.text, upper.text);
  }
}

/// Checks the key that RANGE offsets are added to. A decimal gets one more digit, to hold the sum.
void PrepareRangeKey(std::vector<SortKey>& keys, ErrorMode mode) {
  if (keys.size() > 1) Fail(kRangeOverSeveralKeys, "A RANGE frame with an offset needs exactly one ORDER BY key.");
  ExprPtr& key = keys.front().expr;
  const DataType type = key->type();
  if (!type.IsNumeric() && !type.IsDatetime() && !type.IsAnsiInterval()) {
    Fail(kBadOffsetType, "A RANGE frame cannot add an offset to a key of type {}. Use ROWS.", type.ToSql());
  }
  if (type.Is(TypeId::kDecimal) && type.precision() < DataType::kMaxPrecision) {
    key = MakeCast(key, DataType::Decimal(type.precision() + 1, type.scale()), mode);
  }
}

bool OffsetFitsKey(const DataType& offset, const DataType& key) {
  if (key.IsNumeric()) return offset.IsNumeric();
  if (key.IsAnsiInterval()) return offset.id() == key.id();
  if (!key.Is(TypeId::kDate)) return IsInterval(offset);
  if (offset.Is(TypeId::kDayTimeInterval)) return offset.end_field() == IntervalField::kDay;
  return IsInterval(offset) || offset.IsIntegral();
}

/// The value of the sort key at which the bound lies.
ExprPtr BoundValue(const PlanBinder& query, const SortKey& key, ExprPtr distance) {
  const DataType& type = key.expr->type();
  if (!OffsetFitsKey(distance->type(), type)) {
    FailAt(distance->origin(), kOffsetDoesNotFitKey, "An offset of type {} cannot be added to a key of type {}.",
           distance->type().ToSql(), type.ToSql());
  }
  if (distance->type().IsNumeric()) distance = MakeCast(distance, type.IsNumeric() ? type : TypeId::kInt, query.mode);
  const ExprPtr sum = MakeCall(key.direction.ascending ? "+" : "-", {key.expr, distance}, query.settings);
  return MakeCast(sum, type, query.mode);
}

FrameBound ToFrameBound(const PlanBinder& query, const Bound& bound, bool is_range, std::span<const SortKey> keys) {
  if (bound.kind == BoundKind::kCurrentRow) return {is_range ? FrameBound::Kind::kPeers : FrameBound::Kind::kRows};
  if (bound.distance == nullptr) return {FrameBound::Kind::kUnbounded};
  if (!is_range) return {.kind = FrameBound::Kind::kRows, .rows = bound.distance->As<Literal>()->value.AsInt64()};
  return {.kind = FrameBound::Kind::kValue, .value = BoundValue(query, keys.front(), bound.distance)};
}

UnresolvedFrame DefaultFrame(bool is_ordered) {
  return {.is_range = is_ordered,
          .lower = {BoundKind::kUnboundedPreceding},
          .upper = {is_ordered ? BoundKind::kCurrentRow : BoundKind::kUnboundedFollowing}};
}

}  // namespace

std::string BindFrame(ExprBinder& binder, const std::optional<UnresolvedFrame>& written, Window& window) {
  const UnresolvedFrame frame = written.value_or(DefaultFrame(!window.order_by.empty()));
  const Bound lower = BindBound(binder, frame.lower, frame.is_range, window.order_by);
  const Bound upper = BindBound(binder, frame.upper, frame.is_range, window.order_by);
  CheckBounds(lower, upper, binder.settings());
  const bool is_whole = lower.kind == BoundKind::kUnboundedPreceding && upper.kind == BoundKind::kUnboundedFollowing;
  if (frame.is_range && !is_whole) {
    if (window.order_by.empty()) Fail(kRangeWithoutOrder, "A RANGE frame needs ORDER BY.");
    if (lower.distance != nullptr || upper.distance != nullptr) PrepareRangeKey(window.order_by, binder.query.mode);
  }
  WindowCall& call = window.calls.front();
  call.lower = ToFrameBound(binder.query, lower, frame.is_range, window.order_by);
  call.upper = ToFrameBound(binder.query, upper, frame.is_range, window.order_by);
  return Format("{} BETWEEN {} AND {}", frame.is_range ? "RANGE" : "ROWS", lower.text, upper.text);
}

}  // namespace firesteel::core
