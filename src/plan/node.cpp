#include "plan/node.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <unordered_map>
#include <variant>

#include "base/hash.h"
#include "plan/column_ids.h"
#include "plan/node_definition.h"
#include "plan/plan.h"

namespace firesteel::core {
namespace {

std::unordered_map<std::string_view, const NodeKind*>& Kinds() {
  static std::unordered_map<std::string_view, const NodeKind*> kinds;
  return kinds;
}

class Summarizer final : public MemberWalker {
 public:
  void Visit(int64_t& number) override { Add(number); }
  void Visit(std::string& text) override { Add(HashBytes(text)); }
  void Visit(Value& value) override { Add(value.Hash()); }
  void Visit(ColumnId& id) override { Add(static_cast<uint64_t>(id)); }
  void Visit(ExprPtr& expr) override {
    if (expr == nullptr) return;
    Add(expr->hash());
    summary_.depth = std::max(summary_.depth, expr->depth());
  }
  void Visit(PlanPtr& plan) override {
    if (plan != nullptr) summary_.depth = std::max(summary_.depth, plan->depth());
  }

  Payload::Summary summary() const { return summary_; }

 private:
  void Add(uint64_t hash) { summary_.hash = CombineHashes(summary_.hash, hash); }

  Payload::Summary summary_;
};

/// Compares what it points to.
template <typename T>
struct Pointee {
  const T* pointer;
  bool operator==(const Pointee& other) const {
    return pointer == other.pointer || (pointer != nullptr && other.pointer != nullptr && *pointer == *other.pointer);
  }
};

class LeafCollector final : public MemberWalker {
 public:
  using Leaf =
      std::variant<int64_t, const void*, Pointee<std::string>, Pointee<DataType>, Pointee<Value>, Pointee<Expr>>;

  void Visit(int64_t& number) override { leaves_.emplace_back(number); }
  void Visit(double& number) override { leaves_.emplace_back(std::bit_cast<int64_t>(number)); }
  void Visit(std::string& text) override { leaves_.emplace_back(Pointee{&text}); }
  void Visit(DataType& type) override { leaves_.emplace_back(Pointee{&type}); }
  void Visit(Value& value) override { leaves_.emplace_back(Pointee{&value}); }
  void Visit(ColumnId& id) override { leaves_.emplace_back(static_cast<int64_t>(id)); }
  void Visit(ExprPtr& expr) override { leaves_.emplace_back(Pointee{expr.get()}); }
  void Visit(PlanPtr& plan) override { leaves_.emplace_back(plan.get()); }
  void Visit(TablePtr& table) override { leaves_.emplace_back(table.get()); }

  const std::vector<Leaf>& leaves() const { return leaves_; }

 private:
  std::vector<Leaf> leaves_;
};

constinit std::atomic<uint64_t> next_column_id = 1;

}  // namespace

ColumnId NewColumnId() { return ColumnId{next_column_id.fetch_add(1, std::memory_order_relaxed)}; }

void ReserveColumnId(ColumnId id) {
  const auto number = static_cast<uint64_t>(id);
  if (number >= kFirstDerivedColumnId) return;
  uint64_t next = next_column_id.load(std::memory_order_relaxed);
  while (next <= number && !next_column_id.compare_exchange_weak(next, number + 1, std::memory_order_relaxed)) {
  }
}

Attribute NewAttribute(std::string name, DataType type, bool nullable) {
  return {.id = NewColumnId(), .name = std::move(name), .type = std::move(type), .nullable = nullable};
}

bool RegisterNodeKind(const NodeKind& kind) {
  Check(Kinds().emplace(kind.name, &kind).second, "each kind of node has a name of its own");
  return true;
}

const NodeKind* FindNodeKind(std::string_view name) {
  const auto found = Kinds().find(name);
  return found == Kinds().end() ? nullptr : found->second;
}

void Payload::Inspect(MemberWalker& walker) const { kind_->walk(const_cast<void*>(value_.get()), walker); }

Payload Payload::Rewrite(MemberWalker& walker) const {
  std::shared_ptr<void> copy = kind_->copy(value_.get());
  kind_->walk(copy.get(), walker);
  return {*kind_, std::move(copy)};
}

bool Payload::operator==(const Payload& other) const {
  if (kind_ != other.kind_) return false;
  if (value_ == other.value_) return true;
  LeafCollector mine;
  LeafCollector theirs;
  Inspect(mine);
  other.Inspect(theirs);
  return mine.leaves() == theirs.leaves();
}

Payload::Summary Payload::Summarize() const {
  Summarizer summarizer;
  Inspect(summarizer);
  Summary summary = summarizer.summary();
  summary.hash = CombineHashes(summary.hash, HashBytes(kind_->name));
  return summary;
}

void CheckTreeDepth(uint32_t depth, const Origin& origin) {
  if (depth > kMaxTreeDepth) {
    FailAt(origin, kNestedTooDeeply, "The query is nested more than {} levels deep. Split it into smaller steps.",
           kMaxTreeDepth);
  }
}

}  // namespace firesteel::core
