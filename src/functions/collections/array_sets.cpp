// Functions that treat arrays as sets.
#include <algorithm>

#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "functions/collections/elements.h"
#include "functions/collections/set_members.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kArrayTypesDiffer{"DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

/// The elements of each row's two arrays, one after the other, and which of the arrays hold each value.
class ArrayPairs {
 public:
  static constexpr uint8_t kInLeft = 1;
  static constexpr uint8_t kInRight = 2;
  static constexpr uint8_t kInBoth = kInLeft | kInRight;

  explicit ArrayPairs(const KernelInput& input)
      : both_(ConcatenateLists(input.arguments)), left_(input.arguments[0]), holders_(both_.child().size(), 0) {
    const BudgetVector<uint32_t> first = FirstOfSameMember(both_);
    for (size_t row = 0; row < both_.size(); ++row) {
      const ListEntry list = ListOf(row);
      for (uint32_t i = 0; i < list.size; ++i)
        holders_[first[list.offset + i]] |= i < left_[row].size ? kInLeft : kInRight;
    }
  }

  /// Each value once, where it first appears, if `keeps` accepts the arrays that hold it.
  template <typename Keeps>
  Vector Pick(const Keeps& keeps) const {
    return PickLists(both_.type(), both_.size(), both_.null_buffer(), both_.child(),
                     [&](size_t row, PickedElements& picked) {
                       const ListEntry list = ListOf(row);
                       for (uint32_t element = list.offset; element < list.offset + list.size; ++element) {
                         if (keeps(holders_[element])) picked.push_back(element);
                       }
                       return true;
                     });
  }

  /// Nothing if only a NULL leaves it open.
  std::optional<bool> Overlap(size_t row) const {
    const ListEntry list = ListOf(row);
    if (left_[row].size == 0 || left_[row].size == list.size) return false;
    bool has_null = false;
    for (uint32_t element = list.offset; element < list.offset + list.size; ++element) {
      const bool is_null = both_.child().IsNull(element);
      if (holders_[element] == kInBoth && !is_null) return true;
      has_null = has_null || is_null;
    }
    return has_null ? std::nullopt : std::optional(false);
  }

 private:
  ListEntry ListOf(size_t row) const { return both_.values<ListEntry>()[row]; }

  Vector both_;
  ListReader left_;
  BudgetVector<uint8_t> holders_;  ///< 0 for a repeat.
};

/// Both arrays' types, with their common element type.
std::vector<DataType> ExpectTwoArrays(const BindRequest& request) {
  const DataType& left = request.arguments[0].type;
  const DataType& right = request.arguments[1].type;
  std::optional<DataType> element;
  if (left.Is(TypeId::kArray) && right.Is(TypeId::kArray)) {
    element = WiderTypeWithoutText(left.element(), right.element(), UsesAnsiTypes(request));
  }
  if (!element.has_value()) {
    Fail(kArrayTypesDiffer, "`{}` takes two arrays of one type, not {} and {}.", request.name, left.ToSql(),
         right.ToSql());
  }
  ExpectOrderable(request, *element);
  return {DataType::Array(*element, left.contains_null()), DataType::Array(*element, right.contains_null())};
}

/// `keeps` is asked about the arrays that hold a value, and so also about those that may hold NULL.
template <typename Keeps>
ScalarFunction SetOperation(Keeps keeps) {
  return {.bind = [keeps](const BindRequest& request) -> ScalarBinding {
    std::vector<DataType> types = ExpectTwoArrays(request);
    const uint8_t null_holders =
        (types[0].contains_null() ? ArrayPairs::kInLeft : 0) | (types[1].contains_null() ? ArrayPairs::kInRight : 0);
    const bool contains_null = keeps(null_holders) || keeps(null_holders & ArrayPairs::kInLeft);
    DataType result = DataType::Array(types[0].element(), contains_null);
    return {.signature = {std::move(types), std::move(result), AnyNullable(request)},
            .kernel = [keeps](const KernelInput& input) { return ArrayPairs(input).Pick(keeps); },
            .propagates_null = true};
  }};
}

Vector ArraysOverlap(const KernelInput& input) {
  const ArrayPairs pairs(input);
  return BuildRows(input, TypeId::kBoolean, [&](size_t row, VectorBuilder& results) {
    if (const std::optional<bool> overlap = pairs.Overlap(row)) {
      results.Append(static_cast<int8_t>(*overlap));
    } else {
      results.AppendNull();
    }
  });
}

ScalarBinding BindArraysOverlap(const BindRequest& request) {
  std::vector<DataType> types = ExpectTwoArrays(request);
  const bool nullable = AnyNullable(request) || std::ranges::any_of(types, &DataType::contains_null);
  return {
      .signature = {std::move(types), TypeId::kBoolean, nullable}, .kernel = ArraysOverlap, .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"array_union"},
                       .summary = "The values that either array holds, each once.",
                       .example = "SELECT array_union(array(2, 1, 2), array(3, 1))",
                       .result = "[2, 1, 3]",
                       .min_arguments = 2,
                       .body = SetOperation([](uint8_t holders) { return holders != 0; })});
  functions.push_back({.names = {"array_intersect"},
                       .summary = "The values that both arrays hold, each once.",
                       .example = "SELECT array_intersect(array(2, 1, 2), array(3, 2))",
                       .result = "[2]",
                       .min_arguments = 2,
                       .body = SetOperation([](uint8_t holders) { return holders == ArrayPairs::kInBoth; })});
  functions.push_back({.names = {"array_except"},
                       .summary = "The values that only the first array holds, each once.",
                       .example = "SELECT array_except(array(2, 1, 2), array(3, 1))",
                       .result = "[2]",
                       .min_arguments = 2,
                       .body = SetOperation([](uint8_t holders) { return holders == ArrayPairs::kInLeft; })});
  functions.push_back({.names = {"arrays_overlap"},
                       .summary = "Whether two arrays share a value. NULL if only a NULL element leaves that open.",
                       .example = "SELECT arrays_overlap(array(1, 2), array(2, 3))",
                       .result = "true",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindArraysOverlap}});
}

const FunctionFamily kArraySets{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
