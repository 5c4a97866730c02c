#include "catalog/python_sources.h"

#include "catalog/formats.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFormatExists{"DATA_SOURCE_ALREADY_EXISTS", "42710", ErrorKind::kAnalysis};

std::string StoredName(std::string_view format) { return Format("{}{}", kPythonSourcePrefix, format); }

}  // namespace

void RegisterPythonSource(Catalog& catalog, const PythonFunction& source) {
  if (IsSparkFormat(source.name)) {
    Fail(kFormatExists, "{} is a built-in format. Give the data source another name.", QuoteName(source.name));
  }
  catalog.table_functions().Register(StoredName(source.name), MakeUnresolved(UnresolvedPythonCall{.function = source}));
}

std::optional<PythonFunction> FindPythonSource(const Catalog& catalog, std::string_view format) {
  const ExprPtr call = catalog.table_functions().Find(StoredName(format));
  const auto* python = call == nullptr ? nullptr : call->As<UnresolvedPythonCall>();
  if (python == nullptr) return std::nullopt;
  return python->function;
}

}  // namespace firesteel::core
