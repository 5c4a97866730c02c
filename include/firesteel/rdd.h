#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "firesteel/rdd/lineage.h"
#include "firesteel/rdd/pair_steps.h"
#include "firesteel/rdd/rows.h"

namespace firesteel {

/// Partitions of elements of type T, computed when an action needs them. Immutable, thread-safe and cheap to copy.
///
/// `Steps` spells out the narrow steps since the last source or shuffle, so that they compile into one loop. Hold an
/// RDD in `auto` to keep fusing. Any converts to Rdd<T>, whose elements are encoded once at that point.
///
/// A function captures nothing. Whatever follows it in a call is passed to it after its own arguments.
template <typename T, typename Steps = detail::Stored<T>>
class Rdd {
  static constexpr bool kIsStored = std::is_same_v<Steps, detail::Stored<T>>;
  using K = detail::KeyOf<T>;
  using V = detail::ValueOf<T>;

 public:
  using Element = T;

  explicit Rdd(detail::Lineage lineage, Steps steps = {}) : lineage_(std::move(lineage)), steps_(std::move(steps)) {}

  template <typename OtherSteps>
    requires kIsStored
  explicit(false) Rdd(const Rdd<T, OtherSteps>& other) : lineage_(other.stored()) {}

  int getNumPartitions() const { return lineage_.partitions; }
  const std::optional<Partitioner>& partitioner() const { return lineage_.partitioner; }

  // Narrow transformations

  template <typename F, typename... Args>
  auto map(F function, Args... arguments) const {
    return then<detail::ResultOf<F, T, Owned<Args>...>>(detail::Map(), detail::bound(function, arguments...));
  }

  auto filter(auto test, auto... arguments) const {
    return then<T>(detail::Filter(), detail::bound(test, arguments...)).partitionedAs(*this);
  }

  /// flatMap(function) takes the items of the range that `function(element)` returns. flatMap<U>(function) needs no
  /// container: `function(element, emit)` calls `emit` with each U.
  template <typename U = void, typename F, typename... Args>
  auto flatMap(F function, Args... arguments) const {
    if constexpr (std::is_void_v<U>) {
      using Item = std::iter_value_t<decltype(std::begin(std::declval<detail::ResultOf<F, T, Owned<Args>...>&>()))>;
      return flatMap<Item>(detail::EmitEach(), detail::bound(function, arguments...));
    } else {
      return then<U>(detail::FlatMap<U>(), detail::bound(function, arguments...));
    }
  }

  /// `function(partition, emit)` may call partition.index(), partition.forEach(callback), and `emit` with each U.
  template <typename U>
  auto mapPartitions(auto function, auto... arguments) const {
    return then<U>(detail::MapPartitions<U>(), detail::bound(function, arguments...));
  }

  auto keyBy(auto function, auto... arguments) const {
    return map([](const T& element, const auto& key_of) { return std::pair(key_of(element), element); },
               detail::bound(function, arguments...));
  }

  /// Each partition as one element.
  auto glom() const {
    return mapPartitions<std::vector<Owned<T>>>([](const auto& partition, const auto& emit) {
      std::vector<Owned<T>> all;
      partition.forEach([&](const T& element) { all.push_back(detail::own(element)); });
      emit(all);
    });
  }

  auto sample(bool with_replacement, double fraction, uint64_t seed) const {
    if (!(fraction >= 0 && (with_replacement || fraction <= 1))) {
      detail::failArgument("The fraction of a sample is at least 0, and at most 1 without replacement.");
    }
    return then<T>(detail::Sample(), with_replacement, fraction, seed).partitionedAs(*this);
  }

  /// Runs a job, to count the elements of each partition.
  auto zipWithIndex() const {
    std::vector<int64_t> starts{0};
    for (const int64_t size : totals(int64_t{0}, detail::CountOne())) starts.push_back(starts.back() + size);
    return then<std::pair<T, int64_t>>(detail::WithIndex(), std::move(starts));
  }

  template <typename S>
  Rdd<T> unionAll(const Rdd<T, S>& other) const {
    return Rdd<T>(stored().unitedWith(other.stored()));
  }

  Rdd<T> coalesce(int partitions) const { return Rdd<T>(stored().coalesced(partitions)); }

  template <typename U, typename S>
  auto zip(const Rdd<U, S>& other) const {
    if (getNumPartitions() != other.getNumPartitions()) {
      detail::failArgument("RDDs can be zipped only if they have equally many partitions.");
    }
    return from<std::pair<T, U>>(stored().besides(other.stored(), getNumPartitions()), detail::Zip<T, U>());
  }

  template <typename U, typename S>
  auto cartesian(const Rdd<U, S>& other) const {
    const int right = other.getNumPartitions();
    return from<std::pair<T, U>>(stored().besides(other.stored(), int64_t{getNumPartitions()} * right),
                                 detail::Cartesian<T, U>(), right);
  }

  // Transformations that shuffle

  auto repartition(int partitions) const {
    return from<T>(run("repartition", detail::WriteInTurn(), partitions).shuffled(partitions),
                   detail::RecordValues<T>());
  }

  auto distinct(const Partitioner& partitioner = {}) const { return asDistinctKeys(partitioner).keys(); }

  template <typename S>
  auto intersection(const Rdd<T, S>& other, const Partitioner& partitioner = {}) const {
    const Partitioner chosen =
        choosePartitioner(partitioner, lineage_.withoutPartitioner(), other.lineage_.withoutPartitioner());
    return asDistinctKeys(chosen).matched(other.asKeys(), true, chosen).keys();
  }

  template <typename S>
  auto subtract(const Rdd<T, S>& other, const Partitioner& partitioner = {}) const {
    return asKeys().subtractByKey(other.asKeys(), partitioner).keys();
  }

  auto groupBy(auto key_of, const Partitioner& partitioner = {}) const { return keyBy(key_of).groupByKey(partitioner); }

  /// Stable. Keys are numbers, strings, or tuples, structs or vectors of those. It runs a job, to sample them.
  auto sortBy(auto key_of, bool ascending = true, std::optional<int> partitions = {}) const {
    const auto records = [&](bool with_values, const Partitioner& ranges) {
      return run("sortBy", detail::WriteForSorting(), detail::bound(key_of), with_values, ranges);
    };
    const Partitioner ranges =
        records(false, 1).rangesOfKeys(partitions.value_or(std::max(getNumPartitions(), 1)), ascending);
    return from<T>(records(true, ranges).shuffled(ranges.numPartitions()), detail::Sorted<T>(), ascending);
  }

  // Pairs. Keys are equal if their encoded bytes are.

  auto keys() const { return map(detail::First()); }
  auto values() const { return map(detail::Second()); }

  auto mapValues(auto function, auto... arguments) const {
    const auto apply = [](const T& pair, const auto& of) { return std::pair(pair.first, of(pair.second)); };
    return map(apply, detail::bound(function, arguments...)).partitionedAs(*this);
  }

  /// `function(value)` returns a range.
  template <typename F, typename... Args>
  auto flatMapValues(F function, Args... arguments) const {
    using Item = std::iter_value_t<decltype(std::begin(std::declval<detail::ResultOf<F, V, Owned<Args>...>&>()))>;
    const auto apply = [](const T& pair, const auto& emit, const auto& of) {
      for (const auto& item : of(pair.second)) emit({pair.first, item});
    };
    return flatMap<std::pair<K, Item>>(apply, detail::bound(function, arguments...)).partitionedAs(*this);
  }

  auto partitionBy(const Partitioner& partitioner) const {
    return from<T>(pairs("partitionBy", choose(partitioner, *this)), detail::RecordPairs<K, V>());
  }

  /// `create(value)` starts a total, `add(total, value)` and `merge(total, total)` return a larger one. Totals are
  /// made before the shuffle, so little crosses it.
  template <typename Create>
  auto combineByKey(Create create, auto add, auto merge, const Partitioner& partitioner = {}) const {
    using C = detail::ResultOf<Create, V>;
    static_assert(Owning<C>, "A total outlives its values, so it must own its text. Use std::string.");
    const detail::Lineage totals = records("combineByKey", choose(partitioner, *this), detail::WriteCombined<V, C>(),
                                           detail::bound(create), detail::bound(add));
    return from<std::pair<K, C>>(totals, detail::Combined<K, C>(), detail::bound(merge));
  }

  auto reduceByKey(auto function, const Partitioner& partitioner = {}) const {
    return combineByKey(detail::Itself(), function, function, partitioner);
  }

  template <typename C>
  auto aggregateByKey(C zero, auto add, auto merge, const Partitioner& partitioner = {}) const {
    const auto create = [](const V& value, C total, const auto& add_to) -> C {
      return add_to(std::move(total), value);
    };
    return combineByKey(detail::bound(create, std::move(zero), detail::bound(add)), add, merge, partitioner);
  }

  auto foldByKey(V zero, auto function, const Partitioner& partitioner = {}) const {
    return aggregateByKey(std::move(zero), function, function, partitioner);
  }

  /// Every value crosses the shuffle, and those of one key must fit in memory.
  auto groupByKey(const Partitioner& partitioner = {}) const {
    return from<std::pair<K, std::vector<V>>>(pairs("groupByKey", choose(partitioner, *this)), detail::Grouped<K, V>());
  }

  auto sortByKey(bool ascending = true, std::optional<int> partitions = {}) const {
    return sortBy(detail::First(), ascending, partitions);
  }

  template <typename U, typename S>
  auto cogroup(const Rdd<U, S>& other, const Partitioner& partitioner = {}) const {
    using Step = detail::Cogrouped<K, V, detail::ValueOf<U>>;
    return from<typename Step::Element>(bothPairs(other, partitioner), Step());
  }

  /// These give (key, (value, other's value)), with a std::optional for a side that may be missing.
  auto join(const auto& other, const Partitioner& by = {}) const { return joined<false, false>(other, by); }
  auto leftOuterJoin(const auto& other, const Partitioner& by = {}) const { return joined<false, true>(other, by); }
  auto rightOuterJoin(const auto& other, const Partitioner& by = {}) const { return joined<true, false>(other, by); }
  auto fullOuterJoin(const auto& other, const Partitioner& by = {}) const { return joined<true, true>(other, by); }

  auto subtractByKey(const auto& other, const Partitioner& partitioner = {}) const {
    return matched(other, false, choose(partitioner, *this));
  }

  // Keeping results. Use the RDD that these return: fused steps have no place to look for kept partitions.

  [[nodiscard]] Rdd<T> cache() const { return persist("MEMORY_ONLY"); }

  /// A partition is kept when it is first computed. One that MEMORY_ONLY has had to drop is computed again.
  [[nodiscard]] Rdd<T> persist(const std::string& level) const {
    Rdd<T> kept(stored());
    kept.lineage_.persist(level);
    return kept;
  }

  void unpersist() const
    requires kIsStored
  {
    lineage_.persist("NONE");
  }

  /// These compute it at once, into the context's checkpoint folder or the scratch folder, and forget its lineage.
  [[nodiscard]] Rdd<T> checkpoint() const { return checkpointed(false); }
  [[nodiscard]] Rdd<T> localCheckpoint() const { return checkpointed(true); }

  // Actions

  std::vector<Owned<T>> collect() const {
    std::vector<Owned<T>> all;
    collectInto(all, 0, getNumPartitions());
    return all;
  }

  /// Tries one partition, and then ever more, until it has enough.
  std::vector<Owned<T>> take(size_t count) const {
    std::vector<Owned<T>> taken;
    for (int begin = 0, end = 1; begin < getNumPartitions() && taken.size() < count;
         begin = std::exchange(end, 4 * end)) {
      then<T>(detail::Take(), count - taken.size()).collectInto(taken, begin, std::min(end, getNumPartitions()));
    }
    if (taken.size() > count) taken.resize(count);
    return taken;
  }

  std::optional<Owned<T>> first() const {
    std::vector<Owned<T>> taken = take(1);
    return taken.empty() ? std::nullopt : std::optional<Owned<T>>(std::move(taken.front()));
  }

  bool isEmpty() const { return take(1).empty(); }
  int64_t count() const { return aggregate(int64_t{0}, detail::CountOne(), std::plus<>()); }
  T sum() const { return fold(T(), std::plus<>()); }

  /// Each partition starts from `zero` and calls `add(total, element)`. The driver does so with `merge(total, total)`.
  template <Owning U>
  U aggregate(U zero, auto add, const auto& merge) const {
    for (const U& total : totals(zero, add)) zero = merge(std::move(zero), total);
    return zero;
  }

  T fold(T zero, auto function) const { return aggregate(std::move(zero), function, function); }

  /// Nothing, if there are no elements.
  std::optional<T> reduce(auto function) const {
    const auto add = detail::bound(detail::ReduceInto(), detail::bound(function));
    return aggregate(std::optional<T>(), add, [&](std::optional<T> total, const std::optional<T>& more) {
      return more.has_value() ? add(std::move(total), *more) : total;
    });
  }

  std::optional<T> min() const {
    return reduce([](const T& left, const T& right) { return std::min(left, right); });
  }
  std::optional<T> max() const {
    return reduce([](const T& left, const T& right) { return std::max(left, right); });
  }

  /// The first `count` in the order of `less`.
  template <typename Less = std::less<>>
  std::vector<Owned<T>> takeOrdered(size_t count, Less less = {}) const {
    std::vector<Owned<T>> least = then<Owned<T>>(detail::Least<T>(), count, detail::bound(less)).collect();
    std::stable_sort(least.begin(), least.end(), less);
    if (least.size() > count) least.resize(count);
    return least;
  }
  std::vector<Owned<T>> top(size_t count) const { return takeOrdered(count, std::greater<>()); }

  void foreach (auto function, auto... arguments) const {
    const auto call = [](const T& element, const auto& /*emit*/, const auto& visit) { visit(element); };
    flatMap<bool>(call, detail::bound(function, arguments...)).collect();
  }

  auto countByValue() const { return asKeys().countByKey(); }
  auto countByKey() const { return aggregateByKey(int64_t{0}, detail::CountOne(), std::plus<>()).collectAsMap(); }

  /// The last value of a key counts.
  auto collectAsMap() const {
    std::map<Owned<K>, Owned<V>> all;
    for (auto& [key, value] : collect()) all.insert_or_assign(std::move(key), std::move(value));
    return all;
  }

  auto lookup(Owned<K> key) const {
    return filter([](const T& pair, const Owned<K>& wanted) { return pair.first == wanted; }, std::move(key))
        .values()
        .collect();
  }

  /// A line for each string or number, in part files of a new folder. `compression` is a codec, such as "gzip".
  void saveAsTextFile(const std::string& folder, const std::string& compression = "none") const {
    run("saveAsTextFile", detail::WriteBlocks(), detail::AsLine()).save(folder, compression);
  }

  /// Each number or string in T is a column, nullable if it is a std::optional. They are named _1, _2 and so on, or
  /// `value` if T is one alone.
  DataFrame toDF(const std::vector<std::string>& names = {}) const {
    return stored().toFrame(detail::columnTypesOf<T>(), names);
  }

 private:
  template <typename, typename>
  friend class Rdd;

  /// An RDD of U, whose first step reads `lineage`.
  template <typename U>
  static auto from(detail::Lineage lineage, auto step, auto... arguments) {
    auto steps = detail::bound(step, std::move(arguments)...);
    return Rdd<U, decltype(steps)>(std::move(lineage), std::move(steps));
  }

  /// An RDD of U, with one more step.
  template <typename U>
  auto then(auto step, auto... arguments) const {
    return from<U>(lineage_.withoutPartitioner(), step, steps_, std::move(arguments)...);
  }

  Rdd partitionedAs(const auto& other) && {
    lineage_.partitioner = other.partitioner();
    return std::move(*this);
  }

  /// Ends the steps with a program.
  detail::Lineage run(std::string_view name, auto program, auto... arguments) const {
    return lineage_.then(name, detail::closureOf<detail::Program>(detail::bound(program, steps_, arguments...)));
  }

  detail::Lineage stored() const {
    if constexpr (kIsStored) {
      return lineage_;
    } else {
      return run("elements", detail::WriteBlocks(), detail::AsElement());
    }
  }

  Partitioner choose(const Partitioner& wanted, const auto& other) const {
    static_assert(detail::Pair<T>, "This needs an RDD of std::pair.");
    return choosePartitioner(wanted, lineage_, other.lineage_);
  }

  /// The records that `program` writes, in the partitions of `partitioner`. If they are there, nothing is shuffled.
  detail::Lineage records(std::string_view name, const Partitioner& partitioner, auto program,
                          auto... arguments) const {
    const bool is_in_place = lineage_.partitioner == partitioner;
    detail::Lineage written = run(name, program, arguments..., is_in_place ? Partitioner(1) : partitioner);
    if (!is_in_place) written = written.shuffled(partitioner.numPartitions());
    written.partitioner = partitioner;
    return written;
  }

  detail::Lineage pairs(std::string_view name, const Partitioner& partitioner) const {
    return records(name, partitioner, detail::WritePairs());
  }

  template <typename U, typename S>
  detail::Lineage bothPairs(const Rdd<U, S>& other, const Partitioner& wanted) const {
    static_assert(std::is_same_v<Owned<K>, Owned<detail::KeyOf<U>>>, "Both RDDs must have keys of one type.");
    const Partitioner chosen = choose(wanted, other);
    detail::Lineage both = pairs("cogroup", chosen).besides(other.pairs("cogroup", chosen), chosen.numPartitions());
    both.partitioner = chosen;
    return both;
  }

  template <bool kLeftMayMiss, bool kRightMayMiss, typename U, typename S>
  auto joined(const Rdd<U, S>& other, const Partitioner& partitioner) const {
    using Step = detail::Joined<K, V, detail::ValueOf<U>, kLeftMayMiss, kRightMayMiss>;
    return from<typename Step::Element>(bothPairs(other, partitioner), Step());
  }

  auto matched(const auto& other, bool is_in_other, const Partitioner& partitioner) const {
    return from<T>(bothPairs(other, partitioner), detail::Matched<K, V>(), is_in_other);
  }

  auto asKeys() const {
    return map([](const T& element) { return std::pair<T, detail::Nothing>(element, {}); });
  }

  auto asDistinctKeys(const Partitioner& partitioner) const {
    return asKeys().reduceByKey([](detail::Nothing kept, detail::Nothing /*again*/) { return kept; }, partitioner);
  }

  /// One for each partition.
  template <typename U>
  std::vector<U> totals(U zero, auto add) const {
    return then<U>(detail::Aggregate(), std::move(zero), detail::bound(add)).collect();
  }

  void collectInto(std::vector<Owned<T>>& all, int begin, int end) const {
    stored().run(begin, end, [&](std::string_view block) {
      for (Reader in(block); !in.empty();) {
        Owned<T> element{};
        decode(in, element);
        all.push_back(std::move(element));
      }
    });
  }

  Rdd<T> checkpointed(bool is_local) const {
    Rdd<T> kept(stored());
    kept.lineage_.checkpoint(is_local);
    return kept;
  }

  detail::Lineage lineage_;
  Steps steps_;
};

}  // namespace firesteel
