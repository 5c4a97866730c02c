// Functions that the analyzer builds: special forms, macros, and the call behind array.field.
#include "column/nested.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

std::string PrintCase(std::string_view /*name*/, std::span<const std::string> arguments) {
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < arguments.size(); i += 2)
    text += Format(" WHEN {} THEN {}", arguments[i], arguments[i + 1]);
  if (arguments.size() % 2 == 1) text += Format(" ELSE {}", arguments.back());
  return text + " END";
}

/// Spark's parser makes a balanced tree of a chain of ANDs or ORs.
std::string PrintConnective(std::string_view name, std::span<const std::string> operands) {
  if (operands.size() == 1) return operands.front();
  const size_t half = (operands.size() + 1) / 2;
  return Format("({} {} {})", PrintConnective(name, operands.first(half)), AsciiUpper(name),
                PrintConnective(name, operands.subspan(half)));
}

std::string PrintIn(std::string_view /*name*/, std::span<const std::string> arguments) {
  return Format("({} IN ({}))", arguments.front(), JoinText(arguments.subspan(1), ", "));
}

ScalarBinding BindArrayField(const BindRequest& request) {
  const DataType& arrays = request.arguments[0].type;
  if (!arrays.Is(TypeId::kArray) || !arrays.element().Is(TypeId::kStruct))
    FailArgumentType(request, 0, "ARRAY<STRUCT>");
  const std::span<const Field> fields = arrays.element().fields();
  const Value position = ExpectConstant(request, 1, TypeId::kInt);
  const size_t index = position.is_null() ? fields.size() : static_cast<size_t>(position.AsInt64());
  if (index >= fields.size()) FailArgumentType(request, 1, "the index of a field");
  const DataType result = DataType::Array(fields[index].type, fields[index].nullable || arrays.contains_null());
  const auto kernel = [result, index](const KernelInput& input) {
    const Vector lists = input.arguments[0].Flatten();
    return Vector::List(result, input.rows, lists.value_buffer(), lists.null_buffer(),
                        StructField(lists.child(), index));
  };
  return {.signature = {.result_type = result, .nullable = request.arguments[0].nullable},
          .kernel = kernel,
          .propagates_null = true};
}

void DeclareConditions(std::vector<Function>& functions) {
  functions.push_back({.names = {"and"},
                       .summary = "Whether all are true. NULL if none is false and one is NULL.",
                       .example = "SELECT true AND NULL AND false",
                       .result = "false",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .print = PrintConnective,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"or"},
                       .summary = "Whether any is true. NULL if none is true and one is NULL.",
                       .example = "SELECT false OR NULL OR true",
                       .result = "true",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .print = PrintConnective,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"in"},
                       .summary = "Whether the value equals an item of the list. NULL if only a NULL might.",
                       .example = "SELECT 2 IN (1, 2, 3)",
                       .result = "true",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .print = PrintIn,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"between"},
                       .summary = "Whether the value lies between the two bounds, both included.",
                       .example = "SELECT 3 BETWEEN 1 AND 3",
                       .result = "true",
                       .min_arguments = 3,
                       .body = MacroFunction{"_1 >= _2 AND _1 <= _3"}});
  functions.push_back({.names = {"!=", "<>"},
                       .summary = "Whether the two differ. NULL if either is NULL.",
                       .example = "SELECT 1 != 2",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintAs("(NOT ({0} = {1}))"),
                       .body = MacroFunction{"NOT (_1 = _2)"}});
  functions.push_back({.names = {"if"},
                       .summary = "The second argument if the first is true, else the third.",
                       .example = "SELECT if(1 < 2, 'yes', 'no')",
                       .result = "yes",
                       .min_arguments = 3,
                       .print = PrintAs("(IF({*}))"),
                       .body = SpecialForm{}});
  functions.push_back({.names = {"when"},
                       .summary = "The value of the first condition that is true, else that of ELSE, else NULL.",
                       .example = "SELECT CASE WHEN 1 > 2 THEN 'a' WHEN 2 > 1 THEN 'b' END",
                       .result = "b",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .print = PrintCase,
                       .body = SpecialForm{}});
}

void DeclareNullHandling(std::vector<Function>& functions) {
  functions.push_back({.names = {"coalesce"},
                       .summary = "The first argument that is not NULL.",
                       .example = "SELECT coalesce(NULL, 2, 3)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = SpecialForm{}});
  functions.push_back({.names = {"nvl", "ifnull"},
                       .summary = "The first argument, or the second if that is NULL.",
                       .example = "SELECT nvl(NULL, 2)",
                       .result = "2",
                       .min_arguments = 2,
                       .body = MacroFunction{"coalesce(_1, _2)"}});
  functions.push_back({.names = {"nvl2"},
                       .summary = "The second argument if the first is not NULL, else the third.",
                       .example = "SELECT nvl2(NULL, 1, 2)",
                       .result = "2",
                       .min_arguments = 3,
                       .body = MacroFunction{"if(_1 IS NOT NULL, _2, _3)"}});
  functions.push_back({.names = {"nullif"},
                       .summary = "NULL if the two are equal, else the first.",
                       .example = "SELECT nullif(1, 2)",
                       .result = "1",
                       .min_arguments = 2,
                       .body = MacroFunction{"if(_1 = _2, NULL, _1)"}});
  functions.push_back({.names = {"nullifzero"},
                       .summary = "NULL for zero, else the value.",
                       .example = "SELECT nullifzero(5)",
                       .result = "5",
                       .min_arguments = 1,
                       .body = MacroFunction{"nullif(_1, 0)"}});
  functions.push_back({.names = {"zeroifnull"},
                       .summary = "Zero for NULL, else the value.",
                       .example = "SELECT zeroifnull(NULL)",
                       .result = "0",
                       .min_arguments = 1,
                       .body = MacroFunction{"coalesce(_1, 0)"}});
}

void DeclareConditionals(std::vector<Function>& functions) {
  DeclareConditions(functions);
  DeclareNullHandling(functions);
}

void DeclareStructs(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"struct"},
       .summary = "A struct of the arguments. A column or an alias names its field; others are col1, col2...",
       .example = "SELECT struct(1, 2 AS b).b",
       .result = "2",
       .max_arguments = kAnyNumber,
       .body = SpecialForm{}});
  functions.push_back({.names = {"get_array_field"},
                       .summary = "One field, counted from 0, of each struct in an array. Also written array.field.",
                       .example = "SELECT array(named_struct('a', 1), named_struct('a', 2)).a",
                       .result = "[1, 2]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindArrayField}});
}

void DeclareGrouping(std::vector<Function>& functions) {
  functions.push_back({.names = {"grouping"},
                       .summary = "1 in the rows of a grouping set that leaves the key out, else 0.",
                       .example = "SELECT grouping(a) FROM VALUES (1) AS t(a) GROUP BY ROLLUP (a) HAVING a IS NULL",
                       .result = "1",
                       .min_arguments = 1,
                       .body = SpecialForm{}});
  functions.push_back(
      {.names = {"grouping_id"},
       .summary = "The grouping() of all keys as the bits of one number, the first key highest.",
       .example = "SELECT grouping_id() FROM VALUES (1, 2) AS t(a, b) GROUP BY ROLLUP (a, b) HAVING a IS NULL",
       .result = "3",
       .max_arguments = kAnyNumber,
       .body = SpecialForm{}});
}

const FunctionFamily kConditionals{"Conditions and NULLs", DeclareConditionals};
const FunctionFamily kStructs{"Structs", DeclareStructs};
const FunctionFamily kGrouping{"Grouping sets", DeclareGrouping};

}  // namespace
}  // namespace firesteel::core
