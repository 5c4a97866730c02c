#include "analyzer/scope.h"

#include <algorithm>
#include <unordered_set>

#include "base/hash.h"
#include "catalog/names.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoColumns{"UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "42703", ErrorKind::kAnalysis};

/// A catalog, a database and a table.
constexpr size_t kMaxQualifierParts = 3;

uint64_t HashName(std::string_view name) { return HashBytes(NameKey(name, /*case_sensitive=*/false)); }

std::vector<std::string> FullName(const ScopeColumn& column) {
  std::vector<std::string> parts = column.qualifier;
  parts.push_back(column.attribute.name);
  return parts;
}

/// SELECT a, a gives one column twice, which is not ambiguous.
ColumnPtr OnlyColumn(const Columns& candidates, std::span<const std::string> parts) {
  for (const ColumnPtr& other : candidates) {
    if (other->attribute.id == candidates.front()->attribute.id) continue;
    Fail(kAmbiguousReference, "{} is ambiguous: it could be {} or {}. Qualify it, or rename one of the columns.",
         QuoteParts(parts), QuoteParts(FullName(*candidates.front())), QuoteParts(FullName(*other)));
  }
  return candidates.front();
}

}  // namespace

bool ScopeColumn::IsQualifiedBy(std::span<const std::string> parts, bool case_sensitive) const {
  const auto same = [&](const std::string& left, const std::string& right) {
    return SameName(left, right, case_sensitive);
  };
  return parts.size() <= qualifier.size() && std::ranges::equal(std::span(qualifier).last(parts.size()), parts, same);
}

ColumnPtr MakeColumn(Attribute attribute, std::vector<std::string> qualifier) {
  ExprPtr reference = MakeColumnRef(attribute);
  const uint64_t name_hash = HashName(attribute.name);
  return std::make_shared<ScopeColumn>(std::move(attribute), std::move(qualifier), std::move(reference), name_hash);
}

Columns MakeColumns(std::span<const Attribute> attributes, const std::vector<std::string>& qualifier) {
  Columns columns;
  columns.reserve(attributes.size());
  for (const Attribute& attribute : attributes) columns.push_back(MakeColumn(attribute, qualifier));
  return columns;
}

Scope::Scope(Columns columns, Columns hidden) : columns_(std::move(columns)), hidden_(std::move(hidden)) {
  positions_by_hash_.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) positions_by_hash_.emplace_back(columns_[i]->name_hash, i);
  std::ranges::sort(positions_by_hash_);
}

std::vector<size_t> Scope::PositionsOf(std::string_view name, bool case_sensitive) const {
  const uint64_t hash = HashName(name);
  std::vector<size_t> positions;
  auto entry = std::ranges::lower_bound(positions_by_hash_, std::pair(hash, size_t{0}));
  for (; entry != positions_by_hash_.end() && entry->first == hash; ++entry) {
    if (SameName(columns_[entry->second]->attribute.name, name, case_sensitive)) positions.push_back(entry->second);
  }
  return positions;
}

std::optional<ColumnMatch> Scope::Find(std::span<const std::string> parts, bool case_sensitive) const {
  // The longest qualifier wins, so t.a is a column of the table t before it is a field of the column t.
  for (size_t used = std::min(parts.size(), kMaxQualifierParts + 1); used > 0; --used) {
    const std::span<const std::string> qualifier = parts.first(used - 1);
    const std::string& name = parts[used - 1];
    Columns candidates;
    for (const size_t position : PositionsOf(name, case_sensitive)) {
      if (columns_[position]->IsQualifiedBy(qualifier, case_sensitive)) candidates.push_back(columns_[position]);
    }
    if (candidates.empty() && !qualifier.empty()) {
      std::ranges::copy_if(hidden_, std::back_inserter(candidates), [&](const ColumnPtr& column) {
        return column->IsQualifiedBy(qualifier, case_sensitive) &&
               SameName(column->attribute.name, name, case_sensitive);
      });
    }
    if (!candidates.empty()) return ColumnMatch{OnlyColumn(candidates, parts), used};
  }
  return std::nullopt;
}

void Scope::FailUnresolved(std::span<const std::string> parts) const {
  if (columns_.empty()) Fail(kNoColumns, "There is no column {}: nothing here has columns.", QuoteParts(parts));
  std::vector<std::vector<std::string>> candidates;
  for (const ColumnPtr& column : columns_) {
    candidates.push_back(parts.size() > 1 ? FullName(*column) : std::vector{column->attribute.name});
  }
  Fail(kUnresolvedColumn, "There is no column {}.{}", QuoteParts(parts), SuggestQualifiedNames(parts, candidates));
}

std::vector<std::string> Scope::Names() const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const ColumnPtr& column : columns_) names.push_back(column->attribute.name);
  return names;
}

ScopePtr MakeScope(Columns columns, Columns hidden) {
  return std::make_shared<Scope>(std::move(columns), std::move(hidden));
}

void CheckDistinctNames(std::span<const std::string> names, bool case_sensitive) {
  std::unordered_set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(NameKey(name, case_sensitive)).second) {
      Fail(kColumnExists, "Two columns are named {}. Rename one of them.", QuoteName(name));
    }
  }
}

}  // namespace firesteel::core
