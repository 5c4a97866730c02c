#include "functions/call_printers.h"
#include "functions/current_database.h"

namespace firesteel::core {
namespace {

ScalarBinding BindText(std::string text) {
  const auto kernel = [value = Value::String(std::move(text))](const KernelInput& input) {
    return Vector::Constant(value, input.rows);
  };
  return {.signature = {{}, TypeId::kString, false}, .kernel = kernel};
}

ScalarBinding BindCurrentDatabase(const BindRequest& request) {
  return BindText(request.settings.Get(kCurrentDatabase));
}
ScalarBinding BindCurrentCatalog(const BindRequest& /*request*/) { return BindText(std::string(kCatalogName)); }

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"current_schema", "current_database"},
                       .summary = "The database in which tables are looked for.",
                       .example = "SELECT current_schema()",
                       .result = "default",
                       .print = PrintAs("current_schema()"),
                       .body = ScalarFunction{BindCurrentDatabase}});
  functions.push_back({.names = {"current_catalog"},
                       .summary = "The name of the catalog.",
                       .example = "SELECT current_catalog()",
                       .result = "spark_catalog",
                       .body = ScalarFunction{BindCurrentCatalog}});
}

const FunctionFamily kCatalogNames{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
