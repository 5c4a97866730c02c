#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/join_graph.h"
#include "optimizer/rules.h"

// Finds the cheapest tree of any shape by dynamic programming. Where there are too many relations for that, the
// cheapest pairs are joined first, until few enough parts are left.
namespace firesteel::core {
namespace {

/// A bit for each relation of the graph.
using RelationSet = uint64_t;

constexpr size_t kMostRelations = std::numeric_limits<RelationSet>::digits;
constexpr size_t kMostPartsToSearch = 12;
/// What holding a row costs, where looking one up or giving one costs 1.
constexpr double kBuildCost = 3;
/// Estimates are rough, so the written order stays unless another is clearly cheaper.
constexpr double kLeastGain = 1.25;
constexpr double kSelectivityAmongMany = 0.5;

RelationSet Only(size_t relation) { return RelationSet{1} << relation; }

/// Some relations, joined.
struct Part {
  RelationSet relations = 0;
  RelationSet neighbours = 0;  ///< Those that share a key with one of them.
  double rows = 0;
  double cost = 0;
};

class CostModel {
 public:
  CostModel(const JoinGraph& graph, SizeEstimator& sizes) {
    std::vector<ColumnSet> columns;
    for (const PlanPtr& relation : graph.relations) {
      relations_.push_back({.relations = Only(relations_.size()), .rows = std::max(1.0, sizes.Of(relation).rows)});
      columns.push_back(IdsOf(relation->output()));
    }
    for (const auto& [read, conjuncts] : ConjunctsByRelations(graph, columns)) {
      if (std::popcount(read) > 2) edges_.emplace_back(read, kSelectivityAmongMany);
      if (std::popcount(read) != 2) continue;
      const auto first = static_cast<size_t>(std::countr_zero(read));
      const auto second = static_cast<size_t>(std::bit_width(read) - 1);
      edges_.emplace_back(read, sizes.JoinSelectivity(graph.relations[first], graph.relations[second], conjuncts));
      const auto is_key = [&](const ExprPtr& test) { return IsJoinKey(*test, columns[first], columns[second]); };
      if (std::ranges::any_of(conjuncts, is_key)) {
        relations_[first].neighbours |= Only(second);
        relations_[second].neighbours |= Only(first);
      }
    }
  }

  const std::vector<Part>& relations() const { return relations_; }

  /// Without the cost of the rows that the join gives, which is the same however a set of relations is split.
  static double CostOfInputs(const Part& left, const Part& right) {
    const auto [held, probing] = std::minmax(left.rows, right.rows);
    const bool has_key = (left.neighbours & right.relations) != 0;
    return left.cost + right.cost + (held * kBuildCost) + (has_key ? probing : probing * held);
  }

  Part Join(const Part& left, const Part& right) const {
    Part joined{.relations = left.relations | right.relations, .neighbours = left.neighbours | right.neighbours};
    joined.rows = std::max(1.0, RowsOf(joined.relations));
    joined.cost = CostOfInputs(left, right) + joined.rows;
    return joined;
  }

 private:
  struct Edge {
    RelationSet relations;
    double selectivity;
  };

  static std::map<RelationSet, std::vector<ExprPtr>> ConjunctsByRelations(const JoinGraph& graph,
                                                                          std::span<const ColumnSet> columns) {
    std::map<RelationSet, std::vector<ExprPtr>> grouped;
    for (const ExprPtr& conjunct : graph.conjuncts) {
      RelationSet read = 0;
      for (const ColumnId id : ColumnsOf(*conjunct)) {
        for (size_t relation = 0; relation < columns.size(); ++relation) {
          if (columns[relation].contains(id)) read |= Only(relation);
        }
      }
      grouped[read].push_back(conjunct);
    }
    return grouped;
  }

  double RowsOf(RelationSet joined) const {
    long double rows = 1;  // The product of 64 sizes can be too much for a double.
    for (const Part& relation : relations_) rows *= (relation.relations & joined) != 0 ? relation.rows : 1;
    for (const Edge& edge : edges_) rows *= (edge.relations & ~joined) == 0 ? edge.selectivity : 1;
    return static_cast<double>(std::min<long double>(rows, std::numeric_limits<float>::max()));
  }

  std::vector<Part> relations_;
  std::vector<Edge> edges_;
};

struct Tree {
  Part part;
  PlanPtr plan;
};

Tree JoinTrees(const CostModel& model, const Tree& one, const Tree& other) {
  Inputs inputs{one.plan, other.plan};
  if (one.part.rows < other.part.rows) std::swap(inputs[0], inputs[1]);
  return {model.Join(one.part, other.part), MakePlan(Join{}, std::move(inputs))};
}

void JoinCheapestPair(const CostModel& model, std::vector<Tree>& trees) {
  std::pair<size_t, size_t> best{0, 1};
  double least = std::numeric_limits<double>::infinity();
  for (size_t second = 1; second < trees.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const Part& one = trees[first].part;
      const Part& other = trees[second].part;
      // A cross product of two small relations looks cheap, but makes every later join costly.
      if ((one.neighbours & other.relations) == 0) continue;
      if (const double added = model.Join(one, other).cost - one.cost - other.cost; added < least) {
        least = added;
        best = {first, second};
      }
    }
  }
  trees[best.first] = JoinTrees(model, trees[best.first], trees[best.second]);
  trees.erase(trees.begin() + static_cast<ptrdiff_t>(best.second));
}

/// Tries every way to split every subset of `trees`. Here a subset has a bit for each tree.
class ExhaustiveSearch {
 public:
  ExhaustiveSearch(const CostModel& model, std::span<const Tree> trees)
      : model_(model), trees_(trees), cheapest_(Only(trees.size())), splits_(cheapest_.size()) {
    for (size_t subset = 1; subset < cheapest_.size(); ++subset) {
      if (std::has_single_bit(subset)) {
        cheapest_[subset] = trees[std::countr_zero(subset)].part;
      } else {
        splits_[subset] = CheapestSplit(subset);
        cheapest_[subset] = model.Join(cheapest_[splits_[subset]], cheapest_[subset ^ splits_[subset]]);
      }
    }
  }

  Tree Best() const { return TreeOf(cheapest_.size() - 1); }

 private:
  size_t CheapestSplit(size_t subset) const {
    const size_t candidates = subset ^ std::bit_floor(subset);  // So that each split is tried one way round only.
    size_t best = candidates;
    double least = std::numeric_limits<double>::infinity();
    for (size_t side = candidates; side != 0; side = (side - 1) & candidates) {
      if (const double cost = CostModel::CostOfInputs(cheapest_[side], cheapest_[subset ^ side]); cost < least) {
        least = cost;
        best = side;
      }
    }
    return best;
  }

  Tree TreeOf(size_t subset) const {
    if (std::has_single_bit(subset)) return trees_[std::countr_zero(subset)];
    return JoinTrees(model_, TreeOf(splits_[subset]), TreeOf(subset ^ splits_[subset]));
  }

  const CostModel& model_;
  std::span<const Tree> trees_;
  std::vector<Part> cheapest_;
  std::vector<size_t> splits_;
};

double WrittenCost(const CostModel& model, const JoinGraph& graph) {
  std::vector<Part> parts = model.relations();  // Each subtree so far, at the place of its first relation.
  for (const JoinGraph::WrittenJoin& join : graph.written) {
    Part left = parts[join.first];
    if (join.has_key) left.neighbours |= parts[join.middle].relations;
    parts[join.first] = model.Join(left, parts[join.middle]);
  }
  return parts.front().cost;
}

PlanPtr JoinInCheapestOrder(const JoinGraph& graph, SizeEstimator& sizes) {
  if (graph.relations.size() > kMostRelations) return nullptr;
  const CostModel model(graph, sizes);
  std::vector<Tree> trees;
  for (const Part& relation : model.relations()) trees.emplace_back(relation, graph.relations[trees.size()]);
  while (trees.size() > kMostPartsToSearch) JoinCheapestPair(model, trees);
  const Tree best = ExhaustiveSearch(model, trees).Best();
  return best.part.cost * kLeastGain < WrittenCost(model, graph) ? best.plan : nullptr;
}

}  // namespace

PlanPtr OrderJoinsByCost(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  if (!sizes.takes_samples()) return plan;
  // In another order, a predicate that may fail would see rows that an earlier join was to drop.
  const auto may_move = [](const Expr& predicate) { return predicate.deterministic() && !MayFail(predicate); };
  return ReorderJoins(plan, {may_move, [&](const JoinGraph& graph) { return JoinInCheapestOrder(graph, sizes); }});
}

}  // namespace firesteel::core
