#include "python/source_filters.h"

#include <algorithm>
#include <array>
#include <utility>

#include "eval/binding.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

struct FilterClass {
  std::string_view function;
  std::string_view name;
  std::string_view mirrored;  ///< For a constant on the left, if there is one.
};

constexpr auto kFilterClasses = std::to_array<FilterClass>({
    {"=", "EqualTo", "EqualTo"},
    {"<=>", "EqualNullSafe", "EqualNullSafe"},
    {"<", "LessThan", "GreaterThan"},
    {"<=", "LessThanOrEqual", "GreaterThanOrEqual"},
    {">", "GreaterThan", "LessThan"},
    {">=", "GreaterThanOrEqual", "LessThanOrEqual"},
    {"isnull", "IsNull", ""},
    {"isnotnull", "IsNotNull", ""},
    {"startswith", "StringStartsWith", ""},
    {"endswith", "StringEndsWith", ""},
    {"contains", "StringContains", ""},
});

/// A column, or a field of one, set against constants.
struct Test {
  std::string_view name;
  ExprPtr subject;
  std::vector<ExprPtr> constants;
};

/// LIKE 'text%', '%text' or '%text%'.
std::optional<Test> AsSearch(const Expr& like) {
  const auto* pattern = like.child(1)->As<Literal>();
  if (like.children().size() > 2 || pattern == nullptr || pattern->value.is_null()) return std::nullopt;
  std::string_view text = pattern->value.AsString();
  const bool any_start = text.starts_with('%');
  if (any_start) text.remove_prefix(1);
  const bool any_end = text.ends_with('%');
  if (any_end) text.remove_suffix(1);
  if (text.find_first_of("%_\\") != std::string_view::npos) return std::nullopt;
  const std::string_view at_start = any_end ? "StringStartsWith" : "EqualTo";
  const std::string_view further_in = any_end ? "StringContains" : "StringEndsWith";
  const Value sought = Value::FromBytes(pattern->value.type(), std::string(text));
  return Test{any_start ? further_in : at_start, like.child(), {MakeLiteral(sought)}};
}

std::optional<Test> AsTest(const ExprPtr& predicate) {
  if (predicate->Is<ColumnRef>() || predicate->Is<GetField>()) {
    return Test{"EqualTo", predicate, {MakeLiteral(Value::Boolean(true))}};
  }
  if (IsCallTo(*predicate, "like")) return AsSearch(*predicate);
  const std::vector<ExprPtr>& operands = predicate->children();
  if (operands.empty()) return std::nullopt;
  std::vector<ExprPtr> rest(operands.begin() + 1, operands.end());
  if (predicate->Is<InList>()) return Test{"In", operands[0], std::move(rest)};

  const auto found = std::ranges::find_if(
      kFilterClasses, [&](const FilterClass& known) { return IsCallTo(*predicate, known.function); });
  if (found == kFilterClasses.end()) return std::nullopt;
  if (found->name.starts_with("String") && !operands[0]->type().Is(TypeId::kString)) return std::nullopt;
  if (operands[0]->Is<Literal>() && !found->mirrored.empty()) return Test{found->mirrored, operands[1], {operands[0]}};
  return Test{found->name, operands[0], std::move(rest)};
}

/// Empty for anything but a column or a field of one.
std::vector<Value> PathOf(const Expr& expr, std::span<const Attribute> columns) {
  if (const auto* reference = expr.As<ColumnRef>()) {
    const auto column = std::ranges::find(columns, reference->id, &Attribute::id);
    if (column == columns.end()) return {};
    return {Value::String(column->name)};
  }
  const auto* field = expr.As<GetField>();
  if (field == nullptr || !expr.child()->type().Is(TypeId::kStruct)) return {};
  std::vector<Value> path = PathOf(*expr.child(), columns);
  if (!path.empty()) path.push_back(Value::String(expr.child()->type().fields()[field->index].name));
  return path;
}

/// Whether a Python value says all that a comparison needs. It would lose a collation, for instance.
bool IsPlain(const DataType& type) {
  const bool is_text = type.Is(TypeId::kString) && !type.IsCollated();
  return is_text || type.IsNumeric() || type.IsDatetime() || type.Is(TypeId::kBoolean) || type.Is(TypeId::kBinary);
}

Value ArrayOf(const DataType& element, std::vector<Value> values) {
  return Value::FromChildren(DataType::Array(element), std::move(values));
}

}  // namespace

void AddNullTests(std::vector<ExprPtr>& conjuncts, std::span<const Attribute> columns, const Settings& settings) {
  std::vector<ExprPtr> added;
  for (const ExprPtr& conjunct : conjuncts) {
    const std::optional<Test> test = AsTest(IsCallTo(*conjunct, "not") ? conjunct->child() : conjunct);
    if (!test.has_value() || test->constants.empty() || test->name == "EqualNullSafe") continue;
    if (!test->subject->nullable() || PathOf(*test->subject, columns).empty()) continue;
    const ExprPtr present = MakeCall("isnotnull", {test->subject}, settings);
    const auto is_same = [&](const ExprPtr& other) { return *other == *present; };
    if (std::ranges::none_of(conjuncts, is_same) && std::ranges::none_of(added, is_same)) added.push_back(present);
  }
  conjuncts.insert(conjuncts.begin(), added.begin(), added.end());
}

std::optional<Value> AsSourceFilter(const ExprPtr& predicate, std::span<const Attribute> columns) {
  const bool negated = IsCallTo(*predicate, "not");
  const std::optional<Test> test = AsTest(negated ? predicate->child() : predicate);
  if (!test.has_value()) return std::nullopt;
  std::vector<Value> path = PathOf(*test->subject, columns);
  if (path.empty()) return std::nullopt;

  std::vector<Value> constants;
  for (const ExprPtr& constant : test->constants) {
    const auto* literal = constant->As<Literal>();
    if (literal == nullptr || literal->value.is_null()) return std::nullopt;
    if (!IsPlain(test->subject->type()) || !IsPlain(literal->value.type())) return std::nullopt;
    if (!constants.empty() && literal->value.type() != constants.front().type()) return std::nullopt;
    constants.push_back(literal->value);
  }
  const DataType type = constants.empty() ? DataType(TypeId::kBoolean) : constants.front().type();
  std::vector<Value> parts{Value::String(std::string(test->name)), Value::Boolean(negated),
                           ArrayOf(TypeId::kString, std::move(path)), ArrayOf(type, std::move(constants)),
                           Value::Boolean(type.Is(TypeId::kTimestamp))};
  DataType filter = DataType::Struct({{"name", parts[0].type()},
                                      {"negated", parts[1].type()},
                                      {"path", parts[2].type()},
                                      {"constants", parts[3].type()},
                                      {"are_instants", parts[4].type()}});
  return Value::FromChildren(std::move(filter), std::move(parts));
}

}  // namespace firesteel::core
