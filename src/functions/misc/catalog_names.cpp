#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/spark_version.h"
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

ScalarBinding BindUser(const BindRequest& /*request*/) {
  if (const char* name = std::getenv("SPARK_USER")) return BindText(name);
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &found);
  return BindText(found != nullptr ? found->pw_name : Format("{}", geteuid()));
}

ScalarBinding BindVersion(const BindRequest& /*request*/) { return BindText(Format("{} firesteel", kSparkVersion)); }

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
  functions.push_back({.names = {"current_user", "session_user", "user"},
                       .summary = "The variable SPARK_USER, or else the name of the user who runs the engine.",
                       .example = "SELECT length(current_user()) > 0",
                       .result = "true",
                       .body = ScalarFunction{BindUser}});
  functions.push_back(
      {.names = {"version"},
       .summary = "The release of Spark whose answers Firesteel gives, and a word for Spark's revision.",
       .example = "SELECT version()",
       .result = "4.1.2 firesteel",
       .body = ScalarFunction{BindVersion}});
}

const FunctionFamily kCatalogNames{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
