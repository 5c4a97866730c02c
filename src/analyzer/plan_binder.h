#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/relation.h"
#include "analyzer/rule.h"
#include "base/query_context.h"
#include "catalog/catalog.h"
#include "formats/time_zone.h"
#include "plan/fingerprint.h"

namespace firesteel::core {

inline constexpr ErrorClass kQueryTooLarge{"QUERY_TOO_LARGE", "54001", ErrorKind::kAnalysis};

class OuterScope;

/// What lasts for one call of Analyze.
struct Analysis {
  const Catalog& catalog;
  QueryContext& context;
  size_t nodes_bound = 0;
  size_t subquery_size = 0;  ///< Of the subqueries in the expressions of the node that is being bound.
  std::map<Fingerprint, PlanPtr> subqueries;
  bool reads_file_metadata = false;  ///< Whether an expression has named _metadata.

  /// Call for each node. Throws if the query is cancelled, or if shared subtrees have made it absurdly large.
  void CountNode();
};

/// The tables of one WITH clause, by NameKey.
struct CommonTables {
  std::unordered_map<std::string, Relation> by_name;
  const CommonTables* outer = nullptr;
  const OuterScope* outer_scope = nullptr;  ///< Of the query that defines them.
  bool defining = false;                    ///< Whether it is one of their own queries that is being bound.
};

/// Where in a query a plan is being bound. A node that changes this for its inputs binds them with a copy.
struct PlanBinder {
  /// `query_settings` must outlive the binder.
  PlanBinder(Analysis& whole_analysis, const Settings& query_settings);

  Relation Bind(const PlanPtr& plan) const;

  bool ansi() const { return mode == ErrorMode::kAnsi; }

  Analysis& analysis;
  const Settings& settings;
  bool case_sensitive;
  ErrorMode mode;
  TimeZone zone;
  const CommonTables* common_tables = nullptr;
  OuterScope* outer_scope = nullptr;         ///< Set inside a subquery.
  std::vector<std::string> open_views;       ///< Those whose queries are being bound, outermost first.
  std::vector<std::string> broadcast_names;  ///< The relations that hints above ask to broadcast.
};

using PlanRule = BindingRule<const PlanBinder, Plan, Relation>;

}  // namespace firesteel::core
