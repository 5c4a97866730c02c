#include <algorithm>
#include <utility>

#include "plan/grouping_sets.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kEmptyElement{"_LEGACY_ERROR_TEMP_0051", "42601", ErrorKind::kParse};

/// CUBE doubles the sets with each key, so a short statement could otherwise ask for billions.
constexpr size_t kMaxGroupingSets = 4096;

using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;

KeySet Unite(KeySet left, const KeySet& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Puts the keys of each element in its place.
KeySets KeysOf(KeySets sets_of_elements, const KeySets& elements) {
  for (KeySet& set : sets_of_elements) {
    KeySet keys;
    for (const size_t element : set) keys = Unite(std::move(keys), elements[element]);
    set = std::move(keys);
  }
  return sets_of_elements;
}

/// Writes ROLLUP, CUBE and GROUPING SETS out as sets, in Spark's order, over one list of distinct keys.
class GroupByParser {
 public:
  explicit GroupByParser(Cursor& sql) : sql_(sql), begin_(sql.offset()) {}

  GroupBy Parse() {
    KeySet plain_keys;
    std::optional<KeySets> sets;
    do {
      if (const std::optional<KeySets> factor = AcceptSets()) {
        sets = sets ? Product(*sets, *factor) : *factor;
      } else {
        plain_keys.push_back(ParseKey(sql_));
      }
    } while (sql_.Accept(","));
    sets = sets ? Product({plain_keys}, *sets) : AcceptTrailingSets(plain_keys);
    return {.keys = std::move(keys_), .sets = std::move(sets)};
  }

 private:
  size_t ParseKey(Cursor& sql) {
    ExprPtr key = ParseExpr(sql);
    const auto [entry, is_new] = indices_.emplace(key, keys_.size());
    if (is_new) keys_.push_back(std::move(key));
    return entry->second;
  }

  /// (a, b), () or a.
  KeySet ParseSet() {
    if (sql_.Accept({"(", ")"})) return {};
    if (!sql_.At("(") || !EndsItem(sql_.PeekPastGroup())) return {ParseKey(sql_)};
    return ParseListInParentheses(sql_, [this](Cursor& sql) { return ParseKey(sql); });
  }

  KeySets ParseSetList() {
    KeySets elements = ParseListInParentheses(sql_, [this](Cursor& /*sql*/) { return ParseSet(); });
    if (std::ranges::any_of(elements, &KeySet::empty)) {
      FailAt(sql_.Since(begin_), kEmptyElement, "ROLLUP and CUBE cannot hold (). They add the empty set themselves.");
    }
    return elements;
  }

  std::optional<KeySets> AcceptSets() {
    if (sql_.Peek(1).Is("(")) {
      if (sql_.Accept("ROLLUP")) return Rollup(ParseSetList());
      if (sql_.Accept("CUBE")) return Cube(ParseSetList());
    }
    if (sql_.Accept({"GROUPING", "SETS"})) return ParseGroupingSets();
    return std::nullopt;
  }

  KeySets ParseGroupingSets() {
    const Cursor::Nesting nesting(sql_);
    KeySets sets;
    sql_.Expect("(");
    do {
      std::optional<KeySets> more = AcceptSets();
      if (!more) more = KeySets{ParseSet()};
      CheckCount(sets.size() + more->size());
      sets.insert(sets.end(), more->begin(), more->end());
    } while (sql_.Accept(","));
    sql_.Expect(")");
    return sets;
  }

  /// Hive's forms, which follow a plain list of keys.
  std::optional<KeySets> AcceptTrailingSets(const KeySet& keys) {
    if (sql_.Accept({"GROUPING", "SETS"})) return ParseGroupingSets();
    if (!sql_.Accept("WITH")) return std::nullopt;
    KeySets elements;
    for (const size_t key : keys) elements.push_back({key});
    if (sql_.Accept("ROLLUP")) return Rollup(elements);
    if (sql_.Accept("CUBE")) return Cube(elements);
    sql_.FailExpecting("ROLLUP or CUBE");
  }

  KeySets Rollup(const KeySets& elements) const {
    CheckCount(elements.size() + 1);
    return KeysOf(RollupSets(elements.size()), elements);
  }

  KeySets Cube(const KeySets& elements) const {
    return KeysOf(WithOrigin(sql_.Since(begin_), [&] { return CubeSets(elements.size()); }), elements);
  }

  KeySets Product(const KeySets& left, const KeySets& right) const {
    CheckCount(left.size() * right.size());
    KeySets sets;
    for (const KeySet& first : left) {
      for (const KeySet& second : right) sets.push_back(Unite(first, second));
    }
    return sets;
  }

  void CheckCount(size_t sets) const {
    if (sets <= kMaxGroupingSets) return;
    FailAt(sql_.Since(begin_), kUnsupportedFeature, "GROUP BY may have at most {} grouping sets. List those you need.",
           kMaxGroupingSets);
  }

  Cursor& sql_;
  uint32_t begin_;
  std::vector<ExprPtr> keys_;
  ExprMap<size_t> indices_;
};

}  // namespace

GroupBy ParseGroupBy(Cursor& sql) {
  const Token first = sql.Peek();
  GroupBy group_by = GroupByParser(sql).Parse();
  const bool is_one_word = sql.Since(first.begin).end == first.end();
  return is_one_word && first.Is("ALL") ? GroupBy{.all = true} : group_by;
}

}  // namespace firesteel::core
