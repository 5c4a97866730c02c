#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/unresolved_plans.h"
#include "sql/cursor.h"

// The rules of the grammar that one file needs from another. Each reads from the cursor's place and moves past what
// it read. One named Accept... gives nothing, and does not move, if its syntax does not start there.
namespace firesteel::core {

// names.cpp

std::string ParseName(Cursor& sql);
std::vector<std::string> ParseNameParts(Cursor& sql);

/// Whether the token ends an item of a list, or the statement.
bool EndsItem(const Token& token);

/// Whether the next token is an alias written without AS, rather than the start of the next clause.
bool AtBareColumnAlias(const Cursor& sql);
bool AtBareTableAlias(const Cursor& sql);

/// Adds one part, or all those of an IDENTIFIER clause.
void ParseNamePart(Cursor& sql, std::vector<std::string>& parts);

// identifier_clause.cpp

bool AtIdentifierClause(const Cursor& sql);

/// The parts of the name that IDENTIFIER(text) spells. The text is read as a name and nothing else.
std::vector<std::string> ParseIdentifierClause(Cursor& sql);

// strings.cpp

std::string ParseOneString(Cursor& sql);

/// The value of one or more adjacent strings.
std::string ParseString(Cursor& sql);

/// The bytes that pairs of hexadecimal digits spell; an odd count gets a leading zero.
std::optional<std::string> DecodeHex(std::string_view digits);

// numbers.cpp

/// The number that `text` spells with its sign and suffix, in the type that Spark gives it.
Value NumberLiteral(std::string_view text);

// literals.cpp

ExprPtr AcceptLiteral(Cursor& sql);
DataType ParseType(Cursor& sql);

/// `(name type, ...)`
Schema ParseColumnDefinitions(Cursor& sql);

// parameters.cpp

bool AtParameter(const Cursor& sql);

/// The value that stands for the marker.
ExprPtr ParseParameter(Cursor& sql);

// operators.cpp

ExprPtr ParseExpr(Cursor& sql);

/// An expression without AND, OR, NOT and predicates such as IN, unless they are in parentheses.
ExprPtr ParseValueExpr(Cursor& sql);

/// An expression with an optional alias.
ExprPtr ParseNamedExpr(Cursor& sql);

// primaries.cpp

/// An operand, with the subscripts, fields and :: casts that follow it.
ExprPtr ParsePrimary(Cursor& sql);

/// (a, b) and struct(a, b) are rows of their fields; anything else is a row of one value.
std::vector<ExprPtr> FieldsOfRow(const ExprPtr& expr);

// calls.cpp

/// From the `(` after the function's name, which began at `begin`, to the end of its OVER clause.
ExprPtr ParseCall(Cursor& sql, const std::vector<std::string>& name, uint32_t begin);

/// Moves past DISTINCT or ALL, and says whether it was DISTINCT.
bool AcceptDistinct(Cursor& sql);

// windows.cpp

SortKey ParseSortKey(Cursor& sql);
WindowSpec ParseWindowSpec(Cursor& sql);

/// The list after WINDOW.
std::vector<NamedWindow> ParseNamedWindows(Cursor& sql);

// grouping.cpp

/// What follows GROUP BY.
GroupBy ParseGroupBy(Cursor& sql);

// relations.cpp

/// What follows FROM.
PlanPtr ParseFrom(Cursor& sql);
PlanPtr ParseTableName(Cursor& sql);
PlanPtr ParseValues(Cursor& sql);
PlanPtr ParseLateralViews(Cursor& sql, PlanPtr input);

// reshaping.cpp

/// PIVOT or UNPIVOT.
PlanPtr AcceptPivot(Cursor& sql, const PlanPtr& input);

/// `input` itself if no TABLESAMPLE follows.
PlanPtr ParseTableSample(Cursor& sql, PlanPtr input);

// queries.cpp

PlanPtr ParseQuery(Cursor& sql);
PlanPtr ParseQueryInParentheses(Cursor& sql);

// commands.cpp

PlanPtr ParseCommandOrQuery(Cursor& sql);

}  // namespace firesteel::core
