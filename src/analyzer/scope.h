#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/node.h"

namespace firesteel::core {

inline constexpr ErrorClass kUnresolvedColumn{"UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703", ErrorKind::kAnalysis};
inline constexpr ErrorClass kAmbiguousReference{"AMBIGUOUS_REFERENCE", "42704", ErrorKind::kAnalysis};
inline constexpr ErrorClass kColumnExists{"COLUMN_ALREADY_EXISTS", "42711", ErrorKind::kAnalysis};

/// A column as names see it. Scopes share these, so passing a wide row along is cheap.
struct ScopeColumn {
  Attribute attribute;
  std::vector<std::string> qualifier;  ///< {"t"}, {"global_temp", "v"}, or none.
  ExprPtr reference;
  uint64_t name_hash = 0;  ///< Ignores case.

  /// Whether `parts` is the end of the qualifier.
  bool IsQualifiedBy(std::span<const std::string> parts, bool case_sensitive) const;
};

using ColumnPtr = std::shared_ptr<const ScopeColumn>;
using Columns = std::vector<ColumnPtr>;

ColumnPtr MakeColumn(Attribute attribute, std::vector<std::string> qualifier = {});
Columns MakeColumns(std::span<const Attribute> attributes, const std::vector<std::string>& qualifier = {});

struct ColumnMatch {
  ColumnPtr column;
  size_t parts_used = 0;  ///< The rest of the name selects fields.
};

/// The columns that names can refer to at one place in a plan. Immutable.
class Scope {
 public:
  /// Only a qualified name or star reaches a hidden column. They are the keys that a USING join has merged.
  explicit Scope(Columns columns, Columns hidden = {});

  const Columns& columns() const { return columns_; }
  const Columns& hidden() const { return hidden_; }

  /// The column that a name such as t.a.field starts with. Throws if there are several.
  std::optional<ColumnMatch> Find(std::span<const std::string> parts, bool case_sensitive) const;

  /// Where in columns() this name is, ascending.
  std::vector<size_t> PositionsOf(std::string_view name, bool case_sensitive) const;

  /// Throws kUnresolvedColumn, with the nearest names.
  [[noreturn]] void FailUnresolved(std::span<const std::string> parts) const;

  std::vector<std::string> Names() const;

 private:
  Columns columns_;
  Columns hidden_;
  std::vector<std::pair<uint64_t, size_t>> positions_by_hash_;  ///< Sorted.
};

using ScopePtr = std::shared_ptr<const Scope>;

ScopePtr MakeScope(Columns columns, Columns hidden = {});

/// Throws kColumnExists if two of `names` are the same.
void CheckDistinctNames(std::span<const std::string> names, bool case_sensitive);

}  // namespace firesteel::core
