#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/settings.h"
#include "column/value.h"
#include "plan/expr.h"

namespace firesteel::core {

/// Puts in front the IS NOT NULL that each comparison of a column implies, as Spark does. Readers count on that: one
/// that takes `x != 2` with Python's operator leaves it to the engine to drop the NULLs.
void AddNullTests(std::vector<ExprPtr>& conjuncts, std::span<const Attribute> columns, const Settings& settings);

/// A predicate as one of the Filter classes of pyspark.sql.datasource, if one can say it: a struct of the class's name,
/// whether Not surrounds it, the path of a column, an array of the constants, and whether they are TIMESTAMPs.
std::optional<Value> AsSourceFilter(const ExprPtr& predicate, std::span<const Attribute> columns);

}  // namespace firesteel::core
