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

/// Whether a join can send its keys to the scans of this operand, as it does for columns that are stored as integers.
bool TakesKeyFilter(const Expr& key);

/// Whether values that form one group can differ to an expression, as 0.0 and -0.0 or a collation's 'a' and 'A' do.
bool GroupsUnlikeValues(const DataType& type);

/// What a test says about `columns` alone: `(a = 1 AND x = 2) OR (a = 3 AND x = 4)` gives `a = 1 OR a = 3`. May be
/// null.
ExprPtr ImpliedFor(const ExprPtr& test, const ColumnSet& columns);

/// Whether it is NULL for a row in which all of `columns` are.
bool IsNullWhenNull(const Expr& expr, const ColumnSet& columns, const Settings& settings);

/// Whether the predicate is never true for a row in which all of `columns` are NULL.
bool RejectsNulls(const Expr& predicate, const ColumnSet& columns, const Settings& settings);

}  // namespace firesteel::core
