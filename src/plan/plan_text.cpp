#include "plan/plan_text.h"

#include <array>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "functions/literal_text.h"
#include "plan/expr_nodes.h"
#include "plan/partition_nodes.h"
#include "plan/plan_nodes.h"
#include "plan/python_nodes.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

/// For each kind of node that has a printer.
template <typename Node>
using Printers = std::unordered_map<const NodeKind*, std::string (*)(const Node&)>;

std::string ColumnText(std::string_view name, ColumnId id) { return Format("{}#{}", name, std::to_underlying(id)); }

std::string Text(const ExprPtr& expr) { return ExprText(*expr); }
std::string Text(const Attribute& column) { return ColumnText(column.name, column.id); }
std::string Text(const NamedExpr& named);
std::string Text(const SortKey& key);
std::string Text(const AggregateCall& call);
std::string Text(const WindowCall& call);
std::string Text(const std::vector<ExprPtr>& exprs);

template <typename Items>
std::string List(const Items& items, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(Text(item));
  return JoinText(texts, separator);
}

class MemberPrinter final : public MemberWalker {
 public:
  static std::string Print(const Payload& payload) {
    MemberPrinter printer;
    payload.Inspect(printer);
    return JoinText(printer.texts_, ", ");
  }

  // Whole numbers are left out: most are sizes and flags, which mean nothing without their names.
  void Visit(double& number) override { texts_.push_back(Format("{}", number)); }
  void Visit(std::string& text) override {
    if (!text.empty()) texts_.push_back(text);
  }
  void Visit(DataType& type) override { texts_.push_back(type.ToString()); }
  void Visit(Value& value) override { texts_.push_back(LiteralSql(value)); }
  void Visit(ExprPtr& expr) override {
    if (expr != nullptr) texts_.push_back(Text(expr));
  }
  void Visit(TablePtr& table) override {
    if (table != nullptr) texts_.push_back(table->Describe());
  }

 private:
  std::vector<std::string> texts_;
};

std::string CallText(const Expr& expr) {
  const std::string& name = expr.As<Call>()->function;
  const bool is_operator = name.front() < 'a' || name.front() > 'z';
  if (is_operator && expr.children().size() == 2) return Format("({})", List(expr.children(), Format(" {} ", name)));
  return Format("{}({})", name, List(expr.children()));
}

std::string CastText(const Expr& expr) {
  const std::string_view name = expr.As<Cast>()->mode == ErrorMode::kTry ? "try_cast" : "cast";
  return Format("{}({} AS {})", name, Text(expr.child()), expr.type().ToSql());
}

std::string CaseText(const Expr& expr) {
  std::string text = "CASE";
  for (size_t index = 0; index + 1 < expr.children().size(); index += 2) {
    text += Format(" WHEN {} THEN {}", Text(expr.child(index)), Text(expr.child(index + 1)));
  }
  return Format("{} ELSE {} END", text, Text(expr.children().back()));
}

std::string FieldText(const Expr& expr) {
  return Format("{}.{}", Text(expr.child()), expr.child()->type().fields()[expr.As<GetField>()->index].name);
}

template <typename PythonCallKind>
std::string PythonCallText(const Expr& expr) {
  return Format("{}({})", expr.As<PythonCallKind>()->function.name, List(expr.children()));
}

const Printers<Expr>& ExprPrinters() {
  static const Printers<Expr> kPrinters = {
      {&KindOf<Literal>(), [](const Expr& expr) { return LiteralSql(expr.As<Literal>()->value); }},
      {&KindOf<ColumnRef>(),
       [](const Expr& expr) { return ColumnText(expr.As<ColumnRef>()->name, expr.As<ColumnRef>()->id); }},
      {&KindOf<Call>(), CallText},
      {&KindOf<Cast>(), CastText},
      {&KindOf<And>(), [](const Expr& expr) { return Format("({})", List(expr.children(), " AND ")); }},
      {&KindOf<Or>(), [](const Expr& expr) { return Format("({})", List(expr.children(), " OR ")); }},
      {&KindOf<CaseWhen>(), CaseText},
      {&KindOf<Coalesce>(), [](const Expr& expr) { return Format("coalesce({})", List(expr.children())); }},
      {&KindOf<InList>(),
       [](const Expr& expr) {
         return Format("{} IN ({})", Text(expr.child()), List(std::span(expr.children()).subspan(1)));
       }},
      {&KindOf<GetField>(), FieldText},
      {&KindOf<PythonCall>(), PythonCallText<PythonCall>},
      {&KindOf<UnresolvedPythonCall>(), PythonCallText<UnresolvedPythonCall>},
  };
  return kPrinters;
}

std::string Text(const std::vector<ExprPtr>& exprs) { return Format("[{}]", List(exprs)); }

std::string Text(const NamedExpr& named) {
  const auto* source = named.expr->As<ColumnRef>();
  if (source != nullptr && source->id == named.column.id) return Text(named.column);
  return Format("{} AS {}", Text(named.expr), Text(named.column));
}

std::string Text(const SortKey& key) {
  const auto [ascending, nulls_first] = key.direction;
  std::string text = Text(key.expr) + (ascending ? " ASC" : " DESC");
  if (nulls_first != ascending) text += nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

std::string FilterClause(const ExprPtr& filter) {
  return filter == nullptr ? "" : Format(" FILTER (WHERE {})", Text(filter));
}

std::string Text(const AggregateCall& call) {
  if (call.states != nullptr) {
    return Format("merge_{}({}){} AS {}", call.function, Text(call.states), FilterClause(call.filter),
                  Text(call.column));
  }
  return Format("{}({}{}){} AS {}", call.function, call.distinct ? "DISTINCT " : "", List(call.arguments),
                FilterClause(call.filter), Text(call.column));
}

std::string BoundText(const FrameBound& bound) {
  switch (bound.kind) {
    case FrameBound::Kind::kRows:
      return Format("row {:+}", bound.rows);
    case FrameBound::Kind::kPeers:
      return "peers";
    case FrameBound::Kind::kValue:
      return Text(bound.value);
    case FrameBound::Kind::kUnbounded:
      break;
  }
  return "unbounded";
}

std::string Text(const WindowCall& call) {
  return Format("{}({}){}{} OVER ({} to {}) AS {}", call.function, List(call.arguments),
                call.ignore_nulls ? " IGNORE NULLS" : "", FilterClause(call.filter), BoundText(call.lower),
                BoundText(call.upper), Text(call.column));
}

std::string Describe(const Scan& scan) {
  return Format("Scan [{}] from {}", List(scan.columns), scan.table->Describe());
}
std::string Describe(const Project& project) { return Format("Project [{}]", List(project.columns)); }
std::string Describe(const Filter& filter) { return "Filter " + Text(filter.predicate); }
std::string Describe(const Union& all) { return Format("Union [{}]", List(all.columns)); }

std::string Describe(const Aggregate& aggregate) {
  std::string text = Format("{}Aggregate [{}]", aggregate.partial ? "Partial" : "", List(aggregate.aggregates));
  if (!aggregate.keys.empty()) text += Format(" by [{}]", List(aggregate.keys));
  return text;
}

std::string Describe(const Expand& expand) {
  return Format("Expand {} into [{}]", List(expand.projections), List(expand.columns));
}

std::string Describe(const Join& join) {
  constexpr auto kTypeNames = std::to_array<std::string_view>({"inner", "left", "right", "full", "semi", "anti"});
  const bool is_cross = join.type == JoinType::kInner && join.condition == nullptr;
  std::string text = Format("Join {}", is_cross ? "cross" : kTypeNames.at(std::to_underlying(join.type)));
  if (join.condition != nullptr) text += " on " + Text(join.condition);
  if (join.build_side.has_value()) text += join.build_side == JoinSide::kLeft ? ", build left" : ", build right";
  return text;
}

std::string Describe(const Sort& sort) {
  if (sort.limit.has_value()) return Format("TopN {} by [{}]", *sort.limit, List(sort.keys));
  return Format("Sort by [{}]", List(sort.keys));
}

std::string Describe(const Limit& limit) {
  std::string text = limit.count.has_value() ? Format("Limit {}", *limit.count) : "Limit all";
  if (limit.offset != 0) text += Format(" offset {}", limit.offset);
  return text;
}

std::string Describe(const Window& window) {
  return Format("Window [{}] partition by [{}] order by [{}]", List(window.calls), List(window.partition_by),
                List(window.order_by));
}

std::string Describe(const Generate& generate) {
  return Format("Generate {}{}({}) into [{}]", generate.outer ? "outer " : "", generate.function,
                List(generate.arguments), List(generate.columns));
}

std::string Describe(const Repartition& repartition) {
  std::string text = Format("Repartition into {}{}", repartition.merges_small ? "at most " : "", repartition.count);
  if (repartition.placement == Placement::kRoundRobin) return text;
  if (repartition.placement == Placement::kByRange) return Format("{} ranges of [{}]", text, List(repartition.keys));
  return Format("{} by {}", text, Text(repartition.keys.front().expr));
}

std::string Describe(const MergePartitions& merge) { return Format("MergePartitions into at most {}", merge.count); }
std::string Describe(const SortPartitions& sort) { return Format("SortPartitions by [{}]", List(sort.keys)); }
std::string Describe(const Tail& tail) { return Format("Tail {}", tail.count); }

template <typename... Kinds>
Printers<Plan> PrintersFor() {
  return {{&KindOf<Kinds>(), [](const Plan& node) { return Describe(*node.As<Kinds>()); }}...};
}

std::string NodeText(const Plan& node) {
  static const Printers<Plan> kPrinters =
      PrintersFor<Scan, Project, Filter, Aggregate, Expand, Join, Sort, Limit, Window, Generate, Union, Repartition,
                  MergePartitions, SortPartitions, Tail>();
  const NodeKind& kind = node.payload().kind();
  const auto found = kPrinters.find(&kind);
  if (found != kPrinters.end()) return found->second(node);
  return Format("{} [{}]", kind.name, MemberPrinter::Print(node.payload()));
}

void AppendTree(const Plan& node, const NodeAnnotator& annotate, std::string& indent, std::string& text) {
  text += NodeText(node);
  if (annotate) text += annotate(node);
  text += '\n';
  const size_t own_indent = indent.size();
  for (const PlanPtr& input : node.inputs()) {
    const bool is_last = &input == &node.inputs().back();
    text += indent + (is_last ? "+- " : ":- ");
    indent += is_last ? "   " : ":  ";
    AppendTree(*input, annotate, indent, text);
    indent.resize(own_indent);
  }
}

}  // namespace

std::string ExprText(const Expr& expr) {
  const NodeKind& kind = expr.payload().kind();
  const auto found = ExprPrinters().find(&kind);
  if (found != ExprPrinters().end()) return found->second(expr);
  return Format("{}[{}]({})", kind.name, MemberPrinter::Print(expr.payload()), List(expr.children()));
}

std::string PlanText(const Plan& plan, const NodeAnnotator& annotate) {
  std::string indent;
  std::string text;
  AppendTree(plan, annotate, indent, text);
  return text;
}

}  // namespace firesteel::core
