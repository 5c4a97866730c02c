// The types of the functions that take lambdas.
#include <algorithm>
#include <array>

#include "analyzer/calls.h"
#include "analyzer/lambdas.h"
#include "eval/binding.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "plan/lambdas.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kWrongResultType{"DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kComparatorNotInt{"DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kKeyTypesDiffer{"DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

/// What Spark calls array_sort without a comparator.
constexpr std::string_view kDefaultComparatorText =
    "lambdafunction((IF((({0} IS NULL) AND ({0} IS NULL)), 0, (IF(({0} IS NULL), 1, (IF(({0} IS NULL), -1, "
    "(IF(({0} < {0}), -1, (IF(({0} > {0}), 1, 0)))))))))), {0}, {0})";

Field ElementOf(const DataType& array) { return {.type = array.element(), .nullable = array.contains_null()}; }

std::vector<Field> EntryOf(const DataType& map) {
  return {{.type = map.key(), .nullable = false}, {.type = map.value(), .nullable = map.contains_null()}};
}

/// Equal but for nullability and the names of fields.
bool SameShape(const DataType& left, const DataType& right) {
  if (!left.IsNested() || left.id() != right.id()) return left == right;
  return std::ranges::equal(left.fields(), right.fields(), SameShape, &Field::type, &Field::type);
}

/// Binds a call's arguments from left to right: the values, and then the lambdas, whose types depend on them.
class CallBinder {
 public:
  CallBinder(ExprBinder& binder, std::string name, std::vector<ExprPtr> written, size_t value_count)
      : binder_(binder), name_(std::move(name)), written_(std::move(written)) {
    for (size_t i = 0; i < value_count; ++i) Add(binder_.Bind(written_[i]));
    values_ = DescribeArguments(children_, binder_.settings());
  }

  Term Finish(std::string_view function, const Field& result, const Origin& origin) && {
    return {.expr = MakeExpr(HigherOrderCall{std::string(function)}, std::move(children_), result.type,
                             result.nullable || (function != "aggregate" && AnyNullable(request())), origin),
            .text = Format("{}({})", name_, JoinText(texts_, ", "))};
  }

  // Each gives the result's type, and whether it can be NULL for arguments that are not.

  Field Transform() { return ArrayOf(*AddLambda(ElementAndIndex())); }

  Field Filter() {
    AddTest(ElementAndIndex());
    return {.type = values_[0].type, .nullable = false};
  }

  Field Quantifier() {
    return {.type = TypeId::kBoolean, .nullable = AddTest({ElementOf(ExpectArray(request(), 0))})->nullable()};
  }

  Field Fold() {
    const Field element = ElementOf(ExpectArray(request(), 0));
    const Field total{.type = values_[1].type};
    const DataType merged = AddLambda({total, element})->type();
    if (!SameShape(merged, total.type)) {
      Fail(kWrongResultType, "The lambda of `{}` gives {}, but the value to start from is {}. Cast one of them.", name_,
           merged.ToSql(), total.type.ToSql());
    }
    if (!merged.SameAs(total.type)) CastLambda(total.type.AsNullable());
    // The lambda may put NULLs where the start has none.
    const ExprPtr finish = AddLambda({{.type = WiderType(total.type, children_.back()->type(), true).value()}});
    return {.type = finish->type(), .nullable = finish->nullable() || values_[0].nullable};
  }

  Field Zip() {
    const Field left{.type = ExpectArray(request(), 0).element()};
    const Field right{.type = ExpectArray(request(), 1).element()};
    return ArrayOf(*AddLambda({left, right}));
  }

  Field Sort() {
    const DataType& array = ExpectArray(request(), 0);
    if (written_.size() == 1) {
      ExpectOrderable(request(), array);
      texts_.push_back(Format(kDefaultComparatorText, "namedlambdavariable()"));
    } else if (const DataType sign = AddLambda({ElementOf(array), ElementOf(array)})->type(); !sign.Is(TypeId::kInt)) {
      Fail(kComparatorNotInt, "The comparator of `{}` must give INT, not {}.", name_, sign.ToSql());
    }
    return {.type = array, .nullable = false};
  }

  Field TransformKeys() {
    const DataType& map = ExpectMap(request(), 0);
    const DataType key = AddLambda(EntryOf(map))->type();
    ExpectMapKey(key);
    return {.type = DataType::Map(key, map.value(), map.contains_null()), .nullable = false};
  }

  Field TransformValues() {
    const DataType& map = ExpectMap(request(), 0);
    return MapOf(map.key(), *AddLambda(EntryOf(map)));
  }

  Field FilterMap() {
    AddTest(EntryOf(ExpectMap(request(), 0)));
    return {.type = values_[0].type, .nullable = false};
  }

  Field ZipMaps() {
    const DataType& left = ExpectMap(request(), 0);
    const DataType& right = ExpectMap(request(), 1);
    const std::optional<DataType> key = binder_.query.ansi() ? WiderTypeWithoutText(left.key(), right.key(), true)
                                                             : WiderType(left.key(), right.key(), false);
    if (!key.has_value()) {
      Fail(kKeyTypesDiffer, "The maps of `{}` have keys of the types {} and {}. Cast one of them.", name_,
           left.key().ToSql(), right.key().ToSql());
    }
    for (ExprPtr& map : children_) {
      map = MakeCast(map, DataType::Map(*key, map->type().value(), map->type().contains_null()), binder_.query.mode);
    }
    return MapOf(*key,
                 *AddLambda({{.type = *key, .nullable = false}, {.type = left.value()}, {.type = right.value()}}));
  }

 private:
  static Field ArrayOf(const Expr& element) {
    return {.type = DataType::Array(element.type(), element.nullable()), .nullable = false};
  }

  static Field MapOf(const DataType& key, const Expr& value) {
    return {.type = DataType::Map(key, value.type(), value.nullable()), .nullable = false};
  }

  BindRequest request() const {
    return {.name = name_, .arguments = values_, .mode = binder_.query.mode, .settings = binder_.settings()};
  }

  void Add(Term argument) {
    children_.push_back(std::move(argument.expr));
    texts_.push_back(std::move(argument.text));
  }

  ExprPtr AddLambda(const std::vector<Field>& parameters) {
    Add(BindLambda(binder_, written_[children_.size()], parameters));
    return children_.back();
  }

  void CastLambda(const DataType& type) {
    ExprPtr& lambda = children_.back();
    const ExprPtr body = MakeCast(lambda->child(), type, binder_.query.mode);
    lambda = MakeExpr(*lambda->As<Lambda>(), {body}, type, body->nullable(), lambda->origin());
  }

  ExprPtr AddTest(const std::vector<Field>& parameters) {
    const DataType type = AddLambda(parameters)->type();
    if (!type.Is(TypeId::kBoolean) && !type.Is(TypeId::kNull)) {
      Fail(kWrongResultType, "The lambda of `{}` must give BOOLEAN, not {}.", name_, type.ToSql());
    }
    CastLambda(TypeId::kBoolean);
    return children_.back();
  }

  /// The index is given only to a lambda that asks for it.
  std::vector<Field> ElementAndIndex() const {
    std::vector<Field> parameters{ElementOf(ExpectArray(request(), 0))};
    const auto* lambda = written_.back()->As<UnresolvedLambda>();
    if (lambda != nullptr && lambda->parameters.size() == 2)
      parameters.push_back({.type = TypeId::kInt, .nullable = false});
    return parameters;
  }

  ExprBinder& binder_;
  std::string name_;
  std::vector<ExprPtr> written_;
  std::vector<Argument> values_;
  std::vector<ExprPtr> children_;
  std::vector<std::string> texts_;
};

struct HigherOrderFunction {
  std::string_view name;
  size_t value_count;
  Field (CallBinder::*bind)();
};

constexpr auto kFunctions = std::to_array<HigherOrderFunction>({
    {"transform", 1, &CallBinder::Transform},
    {"filter", 1, &CallBinder::Filter},
    {"exists", 1, &CallBinder::Quantifier},
    {"forall", 1, &CallBinder::Quantifier},
    {"aggregate", 2, &CallBinder::Fold},
    {"zip_with", 2, &CallBinder::Zip},
    {"array_sort", 1, &CallBinder::Sort},
    {"transform_keys", 1, &CallBinder::TransformKeys},
    {"transform_values", 1, &CallBinder::TransformValues},
    {"map_filter", 1, &CallBinder::FilterMap},
    {"map_zip_with", 2, &CallBinder::ZipMaps},
});

}  // namespace

std::optional<Term> BindHigherOrderCall(ExprBinder& binder, const Function& function, const Expr& node) {
  const auto* found = std::ranges::find(kFunctions, function.names.front(), &HigherOrderFunction::name);
  if (found == kFunctions.end()) return std::nullopt;
  const CallSite site = CheckCall(node);
  std::vector<ExprPtr> written = node.children();
  if (!function.defaults.empty() && written.size() < function.max_arguments) {
    written.push_back(ParseBuiltInSql(function.defaults.front(), node.origin()));
  }
  CallBinder call(binder, site.name, std::move(written), found->value_count);
  const Field result = (call.*found->bind)();
  return std::move(call).Finish(found->name, result, node.origin());
}

}  // namespace firesteel::core
