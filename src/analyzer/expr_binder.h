#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/aggregation.h"
#include "analyzer/definitions.h"
#include "analyzer/plan_binder.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {

struct LambdaScope;

/// What an expression holds at any depth.
struct Contents {
  bool aggregate = false;
  bool window = false;
  uint64_t copies = 1;  ///< How many times macros have repeated its most repeated part.

  void Add(const Contents& part);
};

/// A resolved expression, with what Spark would call it.
struct Term {
  ExprPtr expr;
  std::string text;                       ///< As it appears in generated names: without implicit casts.
  std::optional<std::string> name;        ///< Its name as a column, where that is not `text`.
  std::optional<std::string> field_name;  ///< Its name as an argument of struct(), if it has one.
  ColumnPtr column;                       ///< Set if it is just a column of the input.
  std::string metadata;
  Contents contents;

  const std::string& ColumnName() const { return name.has_value() ? *name : text; }
};

Term TermOf(const ColumnPtr& column);
std::vector<ExprPtr> ExprsOf(std::span<const Term> terms);
std::vector<std::string> TextsOf(std::span<const Term> terms);

/// Where an expression stands, which decides whether it may hold aggregates, windows and generators.
enum class Clause : uint8_t { kSelect, kWhere, kGroupBy, kHaving, kOrderBy, kOther };

/// Binds the expressions of one plan node. The node's rule sets the members that apply to it.
struct ExprBinder {
  using ColumnFinder = std::function<std::optional<Term>(const UnresolvedColumn& name, const Origin& origin)>;

  /// Both arguments must outlive the binder.
  ExprBinder(const PlanBinder& plan_binder, const Relation& input_relation, Clause first_clause);

  Term Bind(const ExprPtr& expr);

  /// The same for a list, in which stars are expanded.
  std::vector<Term> BindList(std::span<const ExprPtr> exprs);

  /// What a name means in `scope`, which is the input's or one that underlies it.
  std::optional<Term> FindIn(const Scope& scope, const UnresolvedColumn& name, const Origin& origin) const;

  const Settings& settings() const { return query.settings; }

  const PlanBinder& query;
  const Relation& input;
  Clause clause;
  ColumnFinder find_column;            ///< If unset, names are those of the input.
  Definitions* definitions = nullptr;  ///< Unset where no node can be put below.
  Aggregation* aggregation = nullptr;  ///< Unset where aggregates are not allowed.
  std::span<const NamedWindow> windows;

  // Where binding has got to.
  bool in_aggregate = false;
  bool in_window = false;
  std::span<const Term> macro_arguments;
  const LambdaScope* lambda_scope = nullptr;  ///< Of the innermost lambda.
  Contents seen;                              ///< Of the operands bound so far for the current node.
};

using ExprRule = BindingRule<ExprBinder, Expr, Term>;

/// Sets a variable until the end of the block.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

/// One row with no columns: the input of expressions that can read nothing.
Relation MakeOneRow();

/// Binds a condition. Throws `not_boolean` if it has another type.
Term BindPredicate(ExprBinder& binder, const ExprPtr& predicate, const ErrorClass& not_boolean);

inline constexpr ErrorClass kFilterNotBoolean{"DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", "42K09", ErrorKind::kAnalysis};

/// Throws unless rows can be sorted by `key`.
void CheckSortable(const Term& key, const Origin& origin);

/// The position, from 1, that an item of ORDER BY or GROUP BY stands for in SQL, if it is a plain integer.
std::optional<int64_t> AsPosition(const Expr& item);

}  // namespace firesteel::core
