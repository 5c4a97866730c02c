#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <vector>

#include "optimizer/equal_columns.h"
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
/// What holding a row costs, and each word of it, where looking one up or giving one costs 1.
constexpr double kBuildCost = 2;
constexpr double kWordCost = 0.5;
/// The build side's keys drop in the scan most rows that would match nothing.
constexpr double kKeyFilterCost = 0.15;
/// A cross product multiplies the errors of two estimates.
constexpr double kCrossProductCost = 10;
/// Estimates are rough, so the written order stays unless another is clearly cheaper.
constexpr double kLeastGain = 1.15;
constexpr double kSelectivityAmongMany = 0.5;

RelationSet Only(size_t relation) { return RelationSet{1} << relation; }

/// Some relations, joined.
struct Part {
  RelationSet relations = 0;
  RelationSet neighbours = 0;  ///< Those that share a key with one of them.
  double rows = 0;
  double words = 0;  ///< Of a row.
  double cost = 0;
};

double WordsOf(const Plan& relation) {
  double words = 0;
  for (const Attribute& column : relation.output()) words += column.type.physical() <= PhysicalType::kInt64 ? 1 : 2;
  return words;
}

class CostModel {
 public:
  CostModel(const JoinGraph& graph, const EqualColumns& equal, SizeEstimator& sizes) {
    for (const PlanPtr& relation : graph.relations) {
      relations_.push_back({.relations = Only(relations_.size()),
                            .rows = std::max(1.0, sizes.Of(relation).rows),
                            .words = WordsOf(*relation)});
      columns_.push_back(IdsOf(relation->output()));
    }
    const auto written = ByRelations(graph.conjuncts);
    for (const auto& [read, conjuncts] : written) {
      if (std::popcount(read) > 2) edges_.push_back({.relations = read, .selectivity = kSelectivityAmongMany});
      if (std::popcount(read) == 2) AddEdge(graph, read, conjuncts, sizes);
    }
    for (const auto& [read, conjuncts] : ByRelations(equal.implied())) {
      if (std::popcount(read) != 2 || written.contains(read)) continue;
      AddEdge(graph, read, conjuncts, sizes);
      // Where a lower relation of the class is present, or one that is written equal to both, those edges say it all.
      const RelationSet peers = RelationsOf(equal.ClassOf(*conjuncts.front())) & ~read;
      const RelationSet first = Only(std::countr_zero(read));
      for (size_t peer = 0; peer < relations_.size(); ++peer) {
        const bool links = written.contains(Only(peer) | first) || written.contains(Only(peer) | (read ^ first));
        if ((peers & Only(peer)) != 0 && (links || Only(peer) < first)) edges_.back().unless |= Only(peer);
      }
    }
  }

  const std::vector<Part>& relations() const { return relations_; }

  /// Of the two parts and of their join, which gives `rows`.
  static double CostOfJoin(const Part& left, const Part& right, double rows) {
    const Part& held = left.rows < right.rows ? left : right;
    const double probing = std::max(left.rows, right.rows);
    const bool has_key = (left.neighbours & right.relations) != 0;
    const double probes =
        has_key ? (probing * kKeyFilterCost) + std::min(probing, rows) : probing * held.rows * kCrossProductCost;
    return left.cost + right.cost + (held.rows * (kBuildCost + (held.words * kWordCost))) + probes + rows;
  }

  Part Join(const Part& left, const Part& right) const {
    const RelationSet relations = left.relations | right.relations;
    const double rows = RowsOf(relations);
    return {relations, left.neighbours | right.neighbours, rows, left.words + right.words,
            CostOfJoin(left, right, rows)};
  }

  double RowsOf(RelationSet joined) const {
    long double rows = 1;  // The product of 64 sizes can be too much for a double.
    for (const Part& relation : relations_) rows *= (relation.relations & joined) != 0 ? relation.rows : 1;
    for (const Edge& edge : edges_) {
      if ((edge.relations & ~joined) == 0 && (edge.unless & joined) == 0) rows *= edge.selectivity;
    }
    return static_cast<double>(std::clamp<long double>(rows, 1, std::numeric_limits<float>::max()));
  }

 private:
  struct Edge {
    RelationSet relations = 0;
    double selectivity = 1;
    RelationSet unless = 0;  ///< It counts only while none of these is joined too.
  };

  RelationSet RelationsOf(const ColumnSet& read) const {
    RelationSet relations = 0;
    for (const ColumnId id : read) {
      for (size_t relation = 0; relation < columns_.size(); ++relation) {
        if (columns_[relation].contains(id)) relations |= Only(relation);
      }
    }
    return relations;
  }

  std::map<RelationSet, std::vector<ExprPtr>> ByRelations(std::span<const ExprPtr> conjuncts) const {
    std::map<RelationSet, std::vector<ExprPtr>> grouped;
    for (const ExprPtr& conjunct : conjuncts) grouped[RelationsOf(ColumnsOf(*conjunct))].push_back(conjunct);
    return grouped;
  }

  void AddEdge(const JoinGraph& graph, RelationSet pair, std::span<const ExprPtr> conjuncts, SizeEstimator& sizes) {
    const auto first = static_cast<size_t>(std::countr_zero(pair));
    const auto second = static_cast<size_t>(std::bit_width(pair) - 1);
    edges_.push_back({pair, sizes.JoinSelectivity(graph.relations[first], graph.relations[second], conjuncts)});
    const auto is_key = [&](const ExprPtr& test) { return IsJoinKey(*test, columns_[first], columns_[second]); };
    if (std::ranges::none_of(conjuncts, is_key)) return;
    relations_[first].neighbours |= Only(second);
    relations_[second].neighbours |= Only(first);
  }

  std::vector<Part> relations_;
  std::vector<ColumnSet> columns_;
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
    const double rows = model_.RowsOf(cheapest_[candidates].relations | cheapest_[subset ^ candidates].relations);
    size_t best = candidates;
    double least = std::numeric_limits<double>::infinity();
    for (size_t side = candidates; side != 0; side = (side - 1) & candidates) {
      if (const double cost = CostModel::CostOfJoin(cheapest_[side], cheapest_[subset ^ side], rows); cost < least) {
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

PlanPtr JoinInCheapestOrder(JoinGraph& graph, SizeEstimator& sizes) {
  if (graph.relations.size() > kMostRelations) return nullptr;
  const EqualColumns equal(graph.conjuncts);
  const CostModel model(graph, equal, sizes);
  std::vector<Tree> trees;
  for (const Part& relation : model.relations()) trees.emplace_back(relation, graph.relations[trees.size()]);
  while (trees.size() > kMostPartsToSearch) JoinCheapestPair(model, trees);
  const Tree best = ExhaustiveSearch(model, trees).Best();
  if (best.part.cost * kLeastGain >= WrittenCost(model, graph)) return nullptr;
  graph.conjuncts = equal.ConjunctsFor(best.plan, graph.relations);
  return best.plan;
}

}  // namespace

PlanPtr OrderJoinsByCost(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  // In another order, a predicate that may fail would see rows that an earlier join was to drop.
  const auto may_move = [](const Expr& predicate) { return predicate.deterministic() && !MayFail(predicate); };
  return ReorderJoins(plan, {may_move, [&](JoinGraph& graph) { return JoinInCheapestOrder(graph, sizes); }});
}

}  // namespace firesteel::core
