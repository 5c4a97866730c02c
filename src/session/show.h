#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/query_context.h"
#include "column/batch.h"
#include "plan/plan.h"

// The text of Spark's show() and printSchema(), to the character.
namespace firesteel::core {

struct ShowOptions {
  size_t rows = 20;
  size_t truncate = 20;  ///< The most characters in a cell. With 0, cells are whole and aligned to the left.
  bool vertical = false;
};

/// Lays out up to `options.rows` rows of `batches`. If there are more, the text ends with "only showing top n rows"
/// and, as in Spark, no line break.
std::string ShowBatches(const Schema& schema, std::span<const Batch> batches, const ShowOptions& options,
                        const Settings& settings);

/// Runs as much of an analysed plan as ShowBatches needs.
std::string ShowPlan(const PlanPtr& analyzed, const ShowOptions& options, QueryContext& context);

/// The same rows as the HTML table that notebooks show. `options.vertical` does not count.
std::string ShowPlanAsHtml(const PlanPtr& analyzed, const ShowOptions& options, QueryContext& context);

/// "root", then a line for each field at any depth.
std::string SchemaTree(const Schema& schema);

}  // namespace firesteel::core
