#pragma once

#include <string>

#include "firesteel/column.h"

// The common functions, under Spark's names. col() and lit() are in column.h.
namespace firesteel::functions {

/// Any function of SQL, by its name. A string among the arguments names a column; use lit() for a constant.
Column call_function(const std::string& name, const Columns& arguments = {});

/// An expression written in SQL, perhaps with an alias.
Column expr(const std::string& sql);

inline Column asc(const ColumnOrName& column) { return column.column.asc(); }
inline Column desc(const ColumnOrName& column) { return column.column.desc(); }

// Conditions

inline Column when(const Column& condition, const ColumnOrValue& value) {
  return call_function("when", {condition, value.column});
}
inline Column coalesce(const Columns& columns) { return call_function("coalesce", columns); }
inline Column greatest(const Columns& columns) { return call_function("greatest", columns); }
inline Column least(const Columns& columns) { return call_function("least", columns); }

// Aggregates

inline Column count(const ColumnOrName& column) { return call_function("count", column); }
inline Column sum(const ColumnOrName& column) { return call_function("sum", column); }
inline Column avg(const ColumnOrName& column) { return call_function("avg", column); }
inline Column min(const ColumnOrName& column) { return call_function("min", column); }
inline Column max(const ColumnOrName& column) { return call_function("max", column); }
inline Column first(const ColumnOrName& column) { return call_function("first", column); }
inline Column last(const ColumnOrName& column) { return call_function("last", column); }
inline Column stddev(const ColumnOrName& column) { return call_function("stddev", column); }
inline Column variance(const ColumnOrName& column) { return call_function("variance", column); }
inline Column collect_list(const ColumnOrName& column) { return call_function("collect_list", column); }
inline Column collect_set(const ColumnOrName& column) { return call_function("collect_set", column); }
inline Column grouping(const ColumnOrName& column) { return call_function("grouping", column); }
Column count_distinct(const Columns& columns);
Column sum_distinct(const ColumnOrName& column);

// Windows

inline Column row_number() { return call_function("row_number"); }
inline Column rank() { return call_function("rank"); }
inline Column dense_rank() { return call_function("dense_rank"); }
inline Column percent_rank() { return call_function("percent_rank"); }
inline Column cume_dist() { return call_function("cume_dist"); }
inline Column ntile(int buckets) { return call_function("ntile", lit(buckets)); }
inline Column lag(const ColumnOrName& column, const ColumnOrValue& offset = 1,
                  const ColumnOrValue& fallback = nullptr) {
  return call_function("lag", {column, offset.column, fallback.column});
}
inline Column lead(const ColumnOrName& column, const ColumnOrValue& offset = 1,
                   const ColumnOrValue& fallback = nullptr) {
  return call_function("lead", {column, offset.column, fallback.column});
}

// Numbers

inline Column abs(const ColumnOrName& column) { return call_function("abs", column); }
inline Column floor(const ColumnOrName& column) { return call_function("floor", column); }
inline Column ceil(const ColumnOrName& column) { return call_function("ceil", column); }
inline Column sqrt(const ColumnOrName& column) { return call_function("sqrt", column); }
inline Column exp(const ColumnOrName& column) { return call_function("exp", column); }
inline Column round(const ColumnOrName& column, const ColumnOrValue& scale = 0) {
  return call_function("round", {column, scale.column});
}
inline Column pow(const ColumnOrName& column, const ColumnOrValue& exponent) {
  return call_function("pow", {column, exponent.column});
}

// Text

inline Column length(const ColumnOrName& column) { return call_function("length", column); }
inline Column lower(const ColumnOrName& column) { return call_function("lower", column); }
inline Column upper(const ColumnOrName& column) { return call_function("upper", column); }
inline Column trim(const ColumnOrName& column) { return call_function("trim", column); }
inline Column concat(const Columns& columns) { return call_function("concat", columns); }
inline Column substring(const ColumnOrName& column, const ColumnOrValue& position, const ColumnOrValue& length) {
  return call_function("substring", {column, position.column, length.column});
}
inline Column split(const ColumnOrName& column, const ColumnOrValue& pattern) {
  return call_function("split", {column, pattern.column});
}
inline Column regexp_extract(const ColumnOrName& column, const ColumnOrValue& pattern, const ColumnOrValue& group) {
  return call_function("regexp_extract", {column, pattern.column, group.column});
}
inline Column regexp_replace(const ColumnOrName& column, const ColumnOrValue& pattern,
                             const ColumnOrValue& replacement) {
  return call_function("regexp_replace", {column, pattern.column, replacement.column});
}

// Dates

inline Column year(const ColumnOrName& column) { return call_function("year", column); }
inline Column month(const ColumnOrName& column) { return call_function("month", column); }
inline Column dayofmonth(const ColumnOrName& column) { return call_function("dayofmonth", column); }
inline Column to_date(const ColumnOrName& column) { return call_function("to_date", column); }
inline Column date_add(const ColumnOrName& column, const ColumnOrValue& days) {
  return call_function("date_add", {column, days.column});
}

// Arrays, maps and structs

inline Column array(const Columns& columns) { return call_function("array", columns); }
inline Column struct_(const Columns& columns) { return call_function("struct", columns); }
inline Column size(const ColumnOrName& column) { return call_function("size", column); }
inline Column explode(const ColumnOrName& column) { return call_function("explode", column); }
inline Column explode_outer(const ColumnOrName& column) { return call_function("explode_outer", column); }
inline Column posexplode(const ColumnOrName& column) { return call_function("posexplode", column); }
inline Column array_contains(const ColumnOrName& column, const ColumnOrValue& value) {
  return call_function("array_contains", {column, value.column});
}

}  // namespace firesteel::functions
