#include <algorithm>
#include <cmath>

#include "column/compare.h"
#include "column/vector_builder.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/registry.h"

// Functions that give one of their arguments.
namespace firesteel::core {
namespace {

/// `precedes(left, right)` compares two arguments that are not NULL in that row.
template <typename Column, typename Precedes>
const Column* FindExtreme(std::span<const Column> arguments, size_t row, bool greatest, const Precedes& precedes) {
  const Column* best = nullptr;
  for (const Column& next : arguments) {
    if (next.IsNull(row)) continue;
    if (best == nullptr || (greatest ? precedes(*best, next) : precedes(next, *best))) best = &next;
  }
  return best;
}

template <typename T>
void AppendExtremeSlots(const KernelInput& input, bool greatest, VectorBuilder& results) {
  const std::vector<VectorReader<T>> readers(input.arguments.begin(), input.arguments.end());
  for (size_t row = 0; row < input.rows; ++row) {
    const auto precedes = [row](const auto& left, const auto& right) { return SlotLess(left[row], right[row]); };
    const VectorReader<T>* best = FindExtreme(std::span(readers), row, greatest, precedes);
    if (best == nullptr) {
      results.AppendNull();
    } else if constexpr (std::is_same_v<T, StringRef>) {
      results.AppendString((*best)[row].view());
    } else {
      results.Append((*best)[row]);
    }
  }
}

void AppendExtremeNested(const KernelInput& input, bool greatest, VectorBuilder& results) {
  for (size_t row = 0; row < input.rows; ++row) {
    const auto precedes = [row](const Vector& left, const Vector& right) {
      return CompareRows(left, row, right, row) < 0;
    };
    const Vector* best = FindExtreme(input.arguments, row, greatest, precedes);
    results.AppendRow(best == nullptr ? input.arguments[0] : *best, row);
  }
}

ScalarBinding BindExtreme(const BindRequest& request) {
  const DataType type = ExpectCommonType(request);
  const auto is_string = [](const Argument& argument) { return argument.type.Is(TypeId::kString); };
  const auto is_other = [&](const Argument& argument) {
    return !is_string(argument) && !argument.type.Is(TypeId::kNull);
  };
  if (std::ranges::any_of(request.arguments, is_string) && std::ranges::any_of(request.arguments, is_other)) {
    Fail(kArgumentTypesDiffer, "`{}` cannot compare strings with other types. Cast the arguments to one type.",
         request.name);
  }
  ExpectOrderable(request, type);
  const auto kernel = [type, greatest = request.name == "greatest"](const KernelInput& input) {
    VectorBuilder results(type, input.rows);
    if (!ComparesBySlots(type)) {
      AppendExtremeNested(input, greatest, results);
    } else {
      VisitScalarType(type.physical(), [&]<typename T> { AppendExtremeSlots<T>(input, greatest, results); });
    }
    return results.Finish();
  };
  return {.signature = {std::vector(request.arguments.size(), type), type,
                        std::ranges::all_of(request.arguments, &Argument::nullable)},
          .kernel = kernel};
}

template <typename T>
Vector ReplaceNans(const KernelInput& input) {
  const VectorReader<T> values(input.arguments[0]);
  const VectorReader<T> replacements(input.arguments[1]);
  VectorBuilder results(input.arguments[0].type(), input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    const VectorReader<T>& chosen = !values.IsNull(row) && std::isnan(values[row]) ? replacements : values;
    if (chosen.IsNull(row)) {
      results.AppendNull();
    } else {
      results.Append(chosen[row]);
    }
  }
  return results.Finish();
}

ScalarBinding BindNanvl(const BindRequest& request) {
  ExpectType(request, 0, TypeId::kDouble);
  ExpectType(request, 1, TypeId::kDouble);
  const DataType& second = request.arguments[1].type;
  const bool is_float =
      request.arguments[0].type.Is(TypeId::kFloat) && (second.Is(TypeId::kFloat) || second.Is(TypeId::kNull));
  const DataType type = is_float ? TypeId::kFloat : TypeId::kDouble;
  return {.signature = {{type, type}, type, AnyNullable(request)},
          .kernel = is_float ? ReplaceNans<float> : ReplaceNans<double>};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"greatest"},
                       .summary = "The greatest argument that is not NULL.",
                       .example = "SELECT greatest(1, NULL, 3)",
                       .result = "3",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindExtreme}});
  functions.push_back({.names = {"least"},
                       .summary = "The least argument that is not NULL.",
                       .example = "SELECT least(1, NULL, 3)",
                       .result = "1",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindExtreme}});
  functions.push_back({.names = {"nanvl"},
                       .summary = "The first argument, or the second if the first is NaN.",
                       .example = "SELECT nanvl(CAST('NaN' AS DOUBLE), 0)",
                       .result = "0.0",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindNanvl}});
}

const FunctionFamily kChoice{"Math", Declare};

}  // namespace
}  // namespace firesteel::core
