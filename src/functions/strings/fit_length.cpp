#include "column/vector_builder.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooLong{"EXCEED_LIMIT_LENGTH", "54006", ErrorKind::kRuntime};

std::string_view CutSpaces(std::string_view text, size_t limit) {
  if (text.size() <= limit) return text;
  const size_t end = SkipCharacters(text, 0, limit);
  if (text.find_first_not_of(' ', end) != std::string_view::npos) {
    Fail(kTooLong, "A value of {} characters is too long for a column of {}.", CountCharacters(text), limit);
  }
  return text.substr(0, end);
}

ScalarBinding BindFitLength(const BindRequest& request) {
  const Value length = ExpectConstant(request, 1, TypeId::kInt);
  if (length.is_null() || length.AsInt64() < 0) FailArgumentType(request, 1, "a length of at least 0");
  const auto kernel = [limit = static_cast<size_t>(length.AsInt64())](const KernelInput& input) {
    const VectorReader<StringRef> texts(input.arguments[0]);
    VectorBuilder fitted(TypeId::kString, input.rows);
    for (size_t row = 0; row < input.rows; ++row) {
      if (texts.IsNull(row)) {
        fitted.AppendNull();
      } else {
        fitted.AppendString(CutSpaces(texts[row].view(), limit));
      }
    }
    return fitted.Finish();
  };
  return {.signature = {{ExpectType(request, 0, TypeId::kString), TypeId::kInt}, TypeId::kString, AnyNullable(request)},
          .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"fit_length"},
                       .summary = "fit_length(text, n): what a VARCHAR(n) column stores. Only spaces may be cut off.",
                       .example = "SELECT fit_length('ab  ', 2)",
                       .result = "ab",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindFitLength}});
}

const FunctionFamily kFitLength{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
