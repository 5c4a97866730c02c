// Functions that take lambdas. The analyzer types them, and eval runs them.
#include "functions/registry.h"

namespace firesteel::core {
namespace {

void DeclareForArrays(std::vector<Function>& functions) {
  functions.push_back({.names = {"transform"},
                       .summary = "transform(array, x -> y) or (x, index) -> y: a new element for each element.",
                       .example = "SELECT transform(array(10, 20), (x, i) -> x + i)",
                       .result = "[10, 21]",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"filter"},
                       .summary = "filter(array, x -> test) or (x, index) -> test: the elements that pass.",
                       .example = "SELECT filter(array(1, 2, 3), x -> x != 2)",
                       .result = "[1, 3]",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"exists"},
                       .summary = "Whether any element passes a test. NULL if none does and the test is NULL for one.",
                       .example = "SELECT exists(array(1, 2), x -> x > 1)",
                       .result = "true",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"forall"},
                       .summary = "Whether all elements pass a test. NULL if none fails and the test is NULL for one.",
                       .example = "SELECT forall(array(1, 2), x -> x > 1)",
                       .result = "false",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back(
      {.names = {"aggregate", "reduce"},
       .summary = "aggregate(array, start, (total, x) -> total[, total -> result]): folds the elements from the left.",
       .example = "SELECT aggregate(array(2, 3, 4), 1, (product, x) -> product * x)",
       .result = "24",
       .min_arguments = 3,
       .max_arguments = 4,
       .defaults = {"total -> total"},
       .body = SpecialForm{}});
  functions.push_back({.names = {"zip_with"},
                       .summary = "Combines two arrays by position. The shorter gives NULLs.",
                       .example = "SELECT zip_with(array(1, 2), array(10, 20), (x, y) -> x + y)",
                       .result = "[11, 22]",
                       .min_arguments = 3,
                       .body = SpecialForm{}});
  functions.push_back(
      {.names = {"array_sort"},
       .summary = "array_sort(array[, (a, b) -> sign]): ascending with NULL last, or by the comparator.",
       .example = "SELECT array_sort(array('bb', 'c', 'aaa'), (a, b) -> length(a) - length(b))",
       .result = "[c, bb, aaa]",
       .min_arguments = 1,
       .max_arguments = 2,
       .body = SpecialForm{}});
}

void DeclareForMaps(std::vector<Function>& functions) {
  functions.push_back({.names = {"transform_keys"},
                       .summary = "The map with a new key for each entry.",
                       .example = "SELECT transform_keys(map('a', 1), (k, v) -> upper(k))",
                       .result = "{A -> 1}",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"transform_values"},
                       .summary = "The map with a new value for each entry.",
                       .example = "SELECT transform_values(map('a', 1), (k, v) -> v * 10)",
                       .result = "{a -> 10}",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"map_filter"},
                       .summary = "The entries that pass a test.",
                       .example = "SELECT map_filter(map('a', 1, 'b', 2), (k, v) -> v > 1)",
                       .result = "{b -> 2}",
                       .min_arguments = 2,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"map_zip_with"},
                       .summary = "Combines two maps by key. A map that lacks the key gives NULL.",
                       .example = "SELECT map_zip_with(map('a', 1), map('a', 2, 'b', 3), (k, x, y) -> x + y)",
                       .result = "{a -> 3, b -> null}",
                       .min_arguments = 3,
                       .body = SpecialForm{}});
}

const FunctionFamily kForArrays{"Higher-order", DeclareForArrays};
const FunctionFamily kForMaps{"Higher-order", DeclareForMaps};

}  // namespace
}  // namespace firesteel::core
