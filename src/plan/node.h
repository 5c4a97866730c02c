#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "column/value.h"

// Expressions and plans are immutable trees. What is particular to a node is a plain struct, its payload. Copying,
// comparing, rewriting and serialising all follow from the struct's members, so a new kind of node is one struct and
// one line in a source file (see node_definition.h).
namespace firesteel::core {

class Expr;
class Plan;
class Table;
using ExprPtr = std::shared_ptr<const Expr>;
using PlanPtr = std::shared_ptr<const Plan>;
using TablePtr = std::shared_ptr<const Table>;

/// The deepest tree that can be built. Stacks from base/threads.h are deep enough to recurse over one.
inline constexpr uint32_t kMaxTreeDepth = 10'000;

/// Names a column wherever it flows. Within a resolved plan, one node defines each id.
enum class ColumnId : uint64_t {};
ColumnId NewColumnId();

/// Sees the members of a payload, flattened to these leaves. It may write to a leaf only when walking a private copy.
class MemberWalker {
 public:
  virtual ~MemberWalker() = default;
  /// Also each bool and enum, the size of each vector, and whether each optional is set.
  virtual void Visit(int64_t& /*number*/) {}
  virtual void Visit(double& /*number*/) {}
  virtual void Visit(std::string& /*text*/) {}
  virtual void Visit(DataType& /*type*/) {}
  virtual void Visit(Value& /*value*/) {}
  virtual void Visit(ColumnId& /*id*/) {}
  virtual void Visit(Origin& /*origin*/) {}
  /// The pointers may be null.
  virtual void Visit(ExprPtr& /*expr*/) {}
  virtual void Visit(PlanPtr& /*plan*/) {}
  virtual void Visit(TablePtr& /*table*/) {}
};

/// A column of a resolved plan.
struct Attribute {
  ColumnId id{};
  std::string name;
  DataType type;
  bool nullable = true;
  std::string metadata;
};

/// An attribute with a new id.
Attribute NewAttribute(std::string name, DataType type, bool nullable = true);

/// The operations on one payload type.
struct NodeKind {
  using OutputRule = std::vector<Attribute> (*)(const void* payload, const std::vector<PlanPtr>& inputs);

  std::string_view name;
  std::shared_ptr<void> (*create)();
  std::shared_ptr<void> (*copy)(const void* payload);
  void (*walk)(void* payload, MemberWalker& walker);
  OutputRule output;  ///< Set for resolved plan nodes only.
};

template <typename T>
const NodeKind& KindOf();

/// The kind with this name, or nullptr.
const NodeKind* FindNodeKind(std::string_view name);

/// A payload of any kind.
class Payload {
 public:
  template <typename T>
  static Payload Of(T value) {
    return {KindOf<T>(), std::make_shared<T>(std::move(value))};
  }
  Payload(const NodeKind& kind, std::shared_ptr<const void> value) : kind_(&kind), value_(std::move(value)) {}

  const NodeKind& kind() const { return *kind_; }
  const void* get() const { return value_.get(); }

  template <typename T>
  const T* As() const {
    return kind_ == &KindOf<T>() ? static_cast<const T*>(value_.get()) : nullptr;
  }

  /// `walker` must not write.
  void Inspect(MemberWalker& walker) const;

  /// A copy, as `walker` leaves it.
  Payload Rewrite(MemberWalker& walker) const;

  /// Expressions compare by structure, plans and tables by identity, and origins not at all.
  bool operator==(const Payload& other) const;

  struct Summary {
    uint64_t hash = 0;
    uint32_t depth = 0;  ///< Of the deepest tree among the members.
  };
  Summary Summarize() const;

 private:
  const NodeKind* kind_;
  std::shared_ptr<const void> value_;
};

/// Throws past kMaxTreeDepth.
void CheckTreeDepth(uint32_t depth, const Origin& origin);

}  // namespace firesteel::core
