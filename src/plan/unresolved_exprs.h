#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expr_nodes.h"
#include "plan/plan_nodes.h"

// Expressions as front ends write them. Literal, and And and Or without a type, are used as they are.
namespace firesteel::core {

/// `a`, `t.a` or `t.a.field`.
struct UnresolvedColumn {
  static constexpr std::string_view kName = "UnresolvedColumn";
  std::vector<std::string> parts;
  std::optional<int64_t> frame_id;  ///< For df["a"]: the id of df's FrameTag.
};

/// `*`, `t.*` or `a_struct.*`; also the argument of count(*).
struct UnresolvedStar {
  static constexpr std::string_view kName = "UnresolvedStar";
  std::vector<std::string> qualifier;
  std::vector<ExprPtr> except;
  std::optional<int64_t> frame_id;
};

/// Any function or operator; the children are its arguments. Syntax lowers to the names that Spark Connect uses:
///
///   + - * / % div || (as "concat") & | ^ ~ = <=> < <= > >= not negative positive isnull isnotnull
///   "!=" for both != and <>;  like, ilike (value, pattern[, escape]);  rlike;  between (value, low, high);
///   in (value, item...);  when (condition, value, ...[, else]);  struct, for (a, b);  extract ('FIELD', source)
struct UnresolvedCall {
  static constexpr std::string_view kName = "UnresolvedCall";
  std::string name;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  ExprPtr filter;  ///< May be null.
};

/// Names its child. Only a generator takes several names.
struct Alias {
  static constexpr std::string_view kName = "Alias";
  std::vector<std::string> names;
  std::optional<std::string> metadata;
};

struct UnresolvedCast {
  static constexpr std::string_view kName = "UnresolvedCast";
  DataType type;
  bool is_try = false;
};

/// Children: a struct, array or map, then the field's name, the index or the key.
struct UnresolvedExtract {
  static constexpr std::string_view kName = "UnresolvedExtract";
};

struct UnresolvedFrameBound {
  enum class Kind : uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Kind kind = Kind::kCurrentRow;
  ExprPtr offset;  ///< For kPreceding and kFollowing.
};

struct UnresolvedFrame {
  bool is_range = false;
  UnresolvedFrameBound lower;
  UnresolvedFrameBound upper;
};

struct WindowSpec {
  std::string reference;  ///< If not empty, the name of a WINDOW clause that stands for all the rest.
  std::vector<ExprPtr> partition_by;
  std::vector<SortKey> order_by;
  std::optional<UnresolvedFrame> frame;
};

/// Its child, an UnresolvedCall, OVER a window.
struct UnresolvedWindow {
  static constexpr std::string_view kName = "UnresolvedWindow";
  WindowSpec spec;
};

ExprPtr MakeUnresolvedCall(std::string name, std::vector<ExprPtr> arguments, Origin origin = {});

}  // namespace firesteel::core
