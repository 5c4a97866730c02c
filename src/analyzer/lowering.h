#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analyzer/expr_binder.h"

// What the binders share that write a DataFrame operation as ordinary nodes.
namespace firesteel::core {

/// Where Spark raises an IllegalArgumentException with no class.
inline constexpr ErrorClass kInvalidOperand{"INVALID_PARAMETER_VALUE", "22023", ErrorKind::kIllegalArgument};

/// Binds `written`, with `operands`, of which there is at least one, in place of the columns _1, _2, ...
ExprPtr BindOver(ExprBinder& binder, const ExprPtr& written, std::span<const ExprPtr> operands);

/// The same for an expression in SQL.
ExprPtr BindSql(ExprBinder& binder, std::string_view sql, const std::vector<ExprPtr>& operands);

/// CAST as a user would write it, so it throws if the types do not allow one.
ExprPtr BindCheckedCast(ExprBinder& binder, const ExprPtr& value, const DataType& type);

/// A struct of `fields`, for use within a plan: its field names mean nothing.
ExprPtr MakeTuple(const PlanBinder& query, std::span<const ExprPtr> fields);
ExprPtr TupleField(const ExprPtr& tuple, size_t index);

/// The terms of `columns`, or of all the input's if there are none.
std::vector<Term> BindColumnsOrAll(ExprBinder& binder, std::span<const ExprPtr> columns);

/// The columns of `scope` that none of `exprs` reads.
Columns UnreadColumns(const Scope& scope, std::span<const ExprPtr> exprs);

/// A relation with the history of `input`, whose columns are those of `plan`, which is computed from it.
Relation DeriveRelation(const Relation& input, PlanPtr plan);

/// Binds expressions that aggregate all rows of a relation.
class TotalsBinder {
 public:
  /// Both arguments must outlive it.
  TotalsBinder(const PlanBinder& query, const Relation& input);
  TotalsBinder(const TotalsBinder&) = delete;
  TotalsBinder& operator=(const TotalsBinder&) = delete;

  ExprBinder& binder() { return binder_; }

  /// The Aggregate node whose columns the bound expressions read.
  PlanPtr Build() { return aggregation_.Build(Definitions()); }

 private:
  ExprBinder binder_;
  Aggregation aggregation_;
};

}  // namespace firesteel::core
