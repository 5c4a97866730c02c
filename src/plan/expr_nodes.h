#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/function.h"
#include "plan/expr.h"

// Resolved expressions. Operands already have the types that the node needs.
namespace firesteel::core {

struct Literal {
  static constexpr std::string_view kName = "Literal";
  Value value;
};

struct ColumnRef {
  static constexpr std::string_view kName = "ColumnRef";
  ColumnId id{};
  std::string name;  ///< For plans and messages only.
};

/// A ScalarFunction of the registry. Operators are calls too: "+", "=", "not", "isnull".
struct Call {
  static constexpr std::string_view kName = "Call";
  std::string function;
  ErrorMode mode = ErrorMode::kAnsi;
};

/// Converts its child to the expression's own type.
struct Cast {
  static constexpr std::string_view kName = "Cast";
  ErrorMode mode = ErrorMode::kAnsi;
};

// The next four evaluate an operand only for rows that the earlier ones leave undecided.

/// Two or more operands.
struct And {
  static constexpr std::string_view kName = "And";
};

/// Two or more operands.
struct Or {
  static constexpr std::string_view kName = "Or";
};

/// Children: condition, value, condition, value, ..., and always a last value for ELSE.
struct CaseWhen {
  static constexpr std::string_view kName = "CaseWhen";
};

struct Coalesce {
  static constexpr std::string_view kName = "Coalesce";
};

/// Children: the value, then the list.
struct InList {
  static constexpr std::string_view kName = "InList";
};

struct GetField {
  static constexpr std::string_view kName = "GetField";
  size_t index = 0;
};

/// Stands for an argument of which only the type matters. It is never evaluated.
struct Placeholder {
  static constexpr std::string_view kName = "Placeholder";
};

ExprPtr MakeLiteral(Value value, Origin origin = {});
ExprPtr MakeColumnRef(const Attribute& column, Origin origin = {});

/// `expr` itself if it has the type already.
ExprPtr MakeCast(const ExprPtr& expr, const DataType& type, ErrorMode mode);

/// Nested ones are flattened. One operand is returned as it is, and none gives TRUE for AND and FALSE for OR.
ExprPtr MakeAnd(std::span<const ExprPtr> operands);
ExprPtr MakeOr(std::span<const ExprPtr> operands);

/// The operands of an AND, or the predicate alone. Nothing for nullptr.
std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate);

/// Whether `expr` calls the function with this name.
bool IsCallTo(const Expr& expr, std::string_view function);

}  // namespace firesteel::core
