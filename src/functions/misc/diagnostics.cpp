#include "functions/call_printers.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kRaisedByUser{"USER_RAISED_EXCEPTION", "P0001", ErrorKind::kRuntime};

[[noreturn]] void Raise(const Vector& messages, size_t row) {
  const Value message = messages.GetValue(row);
  Fail(kRaisedByUser, "{}", message.is_null() ? "null" : message.AsString());
}

ScalarBinding BindTypeOf(const BindRequest& request) {
  const auto kernel = [name = Value::String(request.arguments[0].type.ToString())](const KernelInput& input) {
    return Vector::Constant(name, input.rows);
  };
  return {.signature = {{}, TypeId::kString, false}, .kernel = kernel};
}

/// A user-defined type is only a column's metadata, which no function's result keeps.
ScalarBinding BindUnwrap(const BindRequest& request) {
  return {.signature = {{}, request.arguments[0].type, request.arguments[0].nullable},
          .kernel = [](const KernelInput& input) { return input.arguments[0]; },
          .propagates_null = true};
}

ScalarBinding BindRaiseError(const BindRequest& request) {
  const auto kernel = [](const KernelInput& input) {
    if (input.rows > 0) Raise(input.arguments[0], 0);
    return Vector::Null(TypeId::kNull, 0);
  };
  return {.signature = {{ExpectType(request, 0, TypeId::kString)}, TypeId::kNull, true}, .kernel = kernel};
}

ScalarBinding BindAssertTrue(const BindRequest& request) {
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kBoolean)};
  if (request.arguments.size() > 1) types.push_back(ExpectType(request, 1, TypeId::kString));
  const auto kernel = [](const KernelInput& input) {
    const VectorReader<int8_t> conditions(input.arguments[0]);
    for (size_t row = 0; row < input.rows; ++row) {
      if (!conditions.IsNull(row) && conditions[row] != 0) continue;
      if (input.arguments.size() > 1) Raise(input.arguments[1], row);
      Fail(kRaisedByUser, "The condition of assert_true is not true!");
    }
    return Vector::Null(TypeId::kNull, input.rows);
  };
  return {.signature = {std::move(types), TypeId::kNull, true}, .kernel = kernel};
}

std::string PrintAssertTrue(std::string_view name, std::span<const std::string> arguments) {
  return PrintAs(arguments.size() == 1 ? "assert_true({0}, '{0}' is not true!)" : "assert_true({*})")(name, arguments);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"typeof"},
                       .summary = "The name of the argument's type.",
                       .example = "SELECT typeof(1.5)",
                       .result = "decimal(2,1)",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindTypeOf}});
  functions.push_back({.names = {"unwrap_udt"},
                       .summary = "A value of a user-defined type, such as a vector, as the type that stores it.",
                       .example = "SELECT unwrap_udt(array(1, 2))",
                       .result = "[1, 2]",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindUnwrap}});
  functions.push_back({.names = {"raise_error"},
                       .summary = "Ends the query with this message.",
                       .example = "SELECT if(1 < 2, 'fine', raise_error('out of order'))",
                       .result = "fine",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindRaiseError}});
  functions.push_back(
      {.names = {"assert_true"},
       .summary = "assert_true(condition[, message]): NULL if the condition is true; else ends the query.",
       .example = "SELECT assert_true(1 < 2)",
       .result = "NULL",
       .min_arguments = 1,
       .max_arguments = 2,
       .print = PrintAssertTrue,
       .body = ScalarFunction{BindAssertTrue}});
}

const FunctionFamily kDiagnostics{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
