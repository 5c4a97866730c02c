#include <algorithm>
#include <array>
#include <numeric>

#include "column/nested.h"
#include "column/scatter.h"
#include "eval/list_folds.h"
#include "functions/collections/arrays.h"
#include "functions/collections/elements.h"
#include "plan/lambdas.h"

// A lambda runs once for the elements of all lists of a batch, and sees none that no live row holds.
namespace firesteel::core {
namespace {

/// For each element of compact lists, its index in its list.
Vector IndicesOf(const Vector& lists) {
  Buffer indices = Buffer::Allocate<int32_t>(lists.child().size());
  for (const ListEntry list : std::span(lists.values<ListEntry>(), lists.size())) {
    std::iota(indices.mutable_data<int32_t>() + list.offset, indices.mutable_data<int32_t>() + list.offset + list.size,
              0);
  }
  return Vector::Flat(TypeId::kInt, lists.child().size(), std::move(indices));
}

/// The keys of each row's two maps, in the order in which they first appear, with the value that each map has.
struct AlignedMaps {
  AlignedMaps(const Vector& left, const Vector& right) {
    const std::array maps{CompactLists(left), CompactLists(right)};
    const DataType key_lists = DataType::Array(left.type().key());
    const Vector both = ConcatenateLists(std::array{WithElements(maps[0], key_lists, StructField(maps[0].child(), 0)),
                                                    WithElements(maps[1], key_lists, StructField(maps[1].child(), 0))});
    const BudgetVector<uint32_t> first = FirstWithSameKey(both, both.child());
    BudgetVector<uint32_t> places(first.size());
    std::array pickers{ValuePicker(first.size()), ValuePicker(first.size())};
    keys = PickLists(key_lists, both.size(), both.null_buffer(), both.child(), [&](size_t row, PickedElements& picked) {
      uint32_t key = both.values<ListEntry>()[row].offset;
      for (const size_t side : {0, 1}) {
        const ListEntry map = maps[side].values<ListEntry>()[row];
        for (uint32_t entry = map.offset; entry < map.offset + map.size; ++entry, ++key) {
          if (first[key] == key) {
            places[key] = static_cast<uint32_t>(picked.size());
            picked.push_back(key);
          }
          pickers[side].Pick(places[first[key]], entry);
        }
      }
      return true;
    });
    for (const size_t side : {0, 1}) {
      values[side] = pickers[side].Finish(StructField(maps[side].child(), 1)).Slice(0, keys.child().size());
    }
  }

  Vector keys;  ///< Compact lists.
  std::array<Vector, 2> values;
};

class HigherOrderStep final : public Step {
 public:
  HigherOrderStep(const Expr& expr, StepCompiler& compiler)
      : function_(FindFunction(expr.As<HigherOrderCall>()->function)),
        type_(expr.type()),
        origin_(expr.origin()),
        settings_(compiler.settings()) {
    for (const ExprPtr& child : expr.children()) {
      if (child->Is<Lambda>()) {
        lambdas_.emplace_back(*child, compiler);
      } else {
        values_.push_back(&compiler.Compile(child));
      }
    }
  }

  Vector Run(Frame& frame) override {
    for (CompiledLambda& lambda : lambdas_) lambda.Enter(frame);
    const Vector lists = CompactLists(frame.Evaluate(*values_.front()));
    const Vector other = values_.size() > 1 ? frame.Evaluate(*values_.back()) : Vector();
    return WithOrigin(origin_, [&] { return (this->*function_)(lists, other); }).WithType(type_);
  }

 private:
  /// Takes the first argument, compact, and the second if that is a value too.
  using Function = Vector (HigherOrderStep::*)(const Vector& lists, const Vector& other);

  static Function FindFunction(std::string_view name) {
    static const std::unordered_map<std::string_view, Function> kFunctions{
        {"transform", &HigherOrderStep::Transform},
        {"filter", &HigherOrderStep::Filter},
        {"map_filter", &HigherOrderStep::Filter},
        {"exists", &HigherOrderStep::Quantify<true>},
        {"forall", &HigherOrderStep::Quantify<false>},
        {"aggregate", &HigherOrderStep::Fold},
        {"zip_with", &HigherOrderStep::Zip},
        {"array_sort", &HigherOrderStep::Sort},
        {"transform_keys", &HigherOrderStep::TransformKeys},
        {"transform_values", &HigherOrderStep::TransformValues},
        {"map_zip_with", &HigherOrderStep::ZipMaps},
    };
    return kFunctions.at(name);
  }

  /// Calls the lambda with each element and its index, or with each key and value.
  Vector CallForEach(const Vector& lists) {
    const Vector& elements = lists.child();
    const bool is_map = lists.type().Is(TypeId::kMap);
    return lambdas_.front().Call(ElementOwners(lists),
                                 is_map ? std::vector{StructField(elements, 0), StructField(elements, 1)}
                                        : std::vector{elements, IndicesOf(lists)});
  }

  Vector Transform(const Vector& lists, const Vector& /*other*/) {
    return WithElements(lists, type_, CallForEach(lists));
  }

  Vector TransformKeys(const Vector& maps, const Vector& /*other*/) {
    const Vector entries = MakeEntries(type_, CallForEach(maps), StructField(maps.child(), 1));
    return MapChecker(settings_)(WithElements(maps, type_, entries));
  }

  Vector TransformValues(const Vector& maps, const Vector& /*other*/) {
    return WithElements(maps, type_, MakeEntries(type_, StructField(maps.child(), 0), CallForEach(maps)));
  }

  Vector Filter(const Vector& lists, const Vector& /*other*/) {
    return KeepElements(lists, TrueRows(CallForEach(lists)));
  }

  /// Spark stops at the element that decides, so an error for a later one must not show.
  Vector TestElements(bool deciding, const Vector& lists) {
    try {
      return lambdas_.front().Call(ElementOwners(lists), {lists.child()});
    } catch (const QueryError&) {
      return TestUntil(deciding, lists, lambdas_.front());
    }
  }

  template <bool kDeciding>
  Vector Quantify(const Vector& lists, const Vector& /*other*/) {
    const VectorReader<int8_t> results(TestElements(kDeciding, lists));
    Buffer values = Buffer::Allocate(lists.size());
    Buffer nulls = Buffer::Allocate(lists.size());
    for (size_t row = 0; row < lists.size(); ++row) {
      const ListEntry list = lists.values<ListEntry>()[row];
      bool is_decided = false;
      bool is_unknown = lists.IsNull(row);
      for (uint32_t element = list.offset; element < list.offset + list.size && !is_decided; ++element) {
        is_unknown = is_unknown || results.IsNull(element);
        is_decided = !results.IsNull(element) && (results[element] != 0) == kDeciding;
      }
      values.mutable_data<uint8_t>()[row] = is_decided == kDeciding ? 1 : 0;
      nulls.mutable_data<uint8_t>()[row] = is_unknown && !is_decided ? 1 : 0;
    }
    return Vector::Flat(TypeId::kBoolean, lists.size(), std::move(values), std::move(nulls));
  }

  Vector Fold(const Vector& lists, const Vector& starts) {
    const Vector totals = FoldLists(lists, starts, lambdas_.front());
    if (!lists.MayHaveNulls()) return lambdas_.back().Call(AllRows(lists.size()), {totals});
    const Selection live = OtherRows(Selection::OfFlags(lists.nulls(), lists.size()), lists.size());
    ValuePicker results(lists.size());
    for (size_t i = 0; i < live.size(); ++i) results.Pick(live[i], i);
    return results.Finish(lambdas_.back().Call(live, {totals.Select(live)}));
  }

  Vector Zip(const Vector& left, const Vector& right) {
    const ZippedLists zipped(std::array{left, right});
    return WithElements(zipped.lists, type_, lambdas_.front().Call(ElementOwners(zipped.lists), zipped.elements));
  }

  Vector ZipMaps(const Vector& left, const Vector& right) {
    const AlignedMaps aligned(left, right);
    const Vector& keys = aligned.keys.child();
    const Vector values =
        lambdas_.front().Call(ElementOwners(aligned.keys), {keys, aligned.values[0], aligned.values[1]});
    return WithElements(aligned.keys, type_, MakeEntries(type_, keys, values));
  }

  Vector Sort(const Vector& lists, const Vector& /*other*/) {
    return lambdas_.empty() ? SortElements(lists, {.nulls_first = false}) : SortLists(lists, lambdas_.front());
  }

  Function function_;
  DataType type_;
  Origin origin_;
  const Settings& settings_;
  std::vector<Step*> values_;
  std::vector<CompiledLambda> lambdas_;
};

const StepKind kHigherOrderCall(KindOf<HigherOrderCall>(), CompileAs<HigherOrderStep>);

}  // namespace
}  // namespace firesteel::core
