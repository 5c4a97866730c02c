#include "plan/plan_identity.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/hash.h"
#include "plan/memory_table.h"
#include "plan/plan_nodes.h"

namespace firesteel::core {
namespace {

bool SameTable(const TablePtr& left, const TablePtr& right) {
  if (left == right) return true;
  return left->schema() == right->schema() && left->Describe() == right->Describe() && left->Save() == right->Save();
}

bool OnlyRenames(const Plan& node) {
  const auto* project = node.As<Project>();
  const auto reads = [](const NamedExpr& column, const Attribute& source) {
    return *column.expr == *PassThrough(source).expr;
  };
  return project != nullptr && std::ranges::equal(project->columns, node.input()->output(), reads);
}

/// A plan written out flat, with its columns numbered in the order in which they appear.
class Outline final : public MemberWalker {
 public:
  explicit Outline(const Plan& plan) { Add(plan); }

  bool Matches(const Outline& other) const {
    return text_ == other.text_ && values_ == other.values_ && std::ranges::equal(tables_, other.tables_, SameTable);
  }

  uint64_t Hash() const {
    uint64_t hash = HashBytes(text_);
    for (const Value& value : values_) hash = CombineHashes(hash, value.Hash());
    for (const TablePtr& table : tables_) hash = CombineHashes(hash, HashBytes(table->Describe()));
    return hash;
  }

  void Visit(int64_t& number) override { Write(number); }
  void Visit(double& number) override { Write(std::bit_cast<int64_t>(number)); }
  void Visit(DataType& type) override { Write(type.ToString()); }
  void Visit(Value& value) override { values_.push_back(value); }
  void Visit(TablePtr& table) override { tables_.push_back(table); }

  void Visit(std::string& text) override {
    if (!std::exchange(name_comes_next_, false)) Write(text);
  }

  void Visit(ColumnId& id) override {
    Write(NumberOf(id));
    name_comes_next_ = true;
  }

  void Visit(ExprPtr& expr) override {
    if (expr == nullptr) return Write("");
    Add(expr->payload(), expr->children().size());
    Write(expr->type().ToString());
    for (ExprPtr child : expr->children()) Visit(child);
  }

  void Visit(PlanPtr& plan) override { plan == nullptr ? Write("") : Add(*plan); }

 private:
  void Write(int64_t number) { text_ += Format("{};", number); }
  void Write(std::string_view text) { text_ += Format("{}:{}", text.size(), text); }

  int64_t NumberOf(ColumnId id) {
    return numbers_.try_emplace(id, next_number_).second ? next_number_++ : numbers_[id];
  }

  void Add(const Payload& payload, size_t children) {
    Write(payload.kind().name);
    Write(static_cast<int64_t>(children));
    payload.Inspect(*this);
    name_comes_next_ = false;
  }

  void Add(const Plan& node) {
    for (const PlanPtr& input : node.inputs()) Add(*input);
    if (!OnlyRenames(node)) return Add(node.payload(), node.inputs().size());
    for (size_t i = 0; i < node.output().size(); ++i) {
      numbers_.emplace(node.output()[i].id, NumberOf(node.input()->output()[i].id));
    }
  }

  std::string text_;
  std::vector<Value> values_;
  std::vector<TablePtr> tables_;
  std::unordered_map<ColumnId, int64_t> numbers_;
  int64_t next_number_ = 0;
  bool name_comes_next_ = false;  ///< In both Attribute and ColumnRef, the name follows the id.
};

}  // namespace

bool SameSemantics(const Plan& left, const Plan& right) { return Outline(left).Matches(Outline(right)); }

int32_t SemanticHash(const Plan& plan) { return static_cast<int32_t>(Outline(plan).Hash()); }

std::vector<std::string> InputFiles(const PlanPtr& plan) {
  std::vector<std::string> files;
  std::unordered_set<std::string> seen;
  RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* scan = node->As<Scan>();
    const auto* table = scan == nullptr ? nullptr : dynamic_cast<const ReadsFiles*>(scan->table.get());
    if (table == nullptr) return nullptr;
    for (std::string& file : table->FileUris()) {
      if (seen.insert(file).second) files.push_back(std::move(file));
    }
    return nullptr;
  });
  return files;
}

bool IsLocal(const Plan& plan) { return plan.Is<Scan>() && IsMemoryTable(*plan.As<Scan>()->table); }

}  // namespace firesteel::core
