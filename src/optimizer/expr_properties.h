#pragma once

#include "base/settings.h"
#include "plan/expr_nodes.h"

// What rules need to know about an expression before they move it.
namespace firesteel::core {

/// False only if no row can make it raise an error, so that it may be computed for rows that it would not have seen.
bool MayFail(const Expr& expr);

/// Whether the cast gives every value of its operand's integral type unchanged.
bool IsIntegerWidening(const Expr& expr);

/// A column or a literal: computing it twice costs nothing.
bool IsTrivial(const Expr& expr);

/// Whether it may be inlined further. Without a limit, an expression could double at every projection.
bool IsSmall(const Expr& expr);

/// A call of =, <=>, <, <=, > or >=.
bool IsComparison(const Expr& expr);

bool IsBooleanLiteral(const Expr& expr, bool value);
bool IsNullLiteral(const Expr& expr);

ColumnSet ColumnsOf(const Expr& expr);
bool ReadsOnly(const Expr& expr, const ColumnSet& columns);

/// Whether the executor can use the conjunct as a key of a join between these columns.
bool IsJoinKey(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right);

/// Whether the predicate is never true for a row in which all of `columns` are NULL.
bool RejectsNulls(const Expr& predicate, const ColumnSet& columns, const Settings& settings);

}  // namespace firesteel::core
