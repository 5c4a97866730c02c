#include <dlfcn.h>

#include <filesystem>

#include "sources/format_module.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotLoad{"CANNOT_LOAD_FORMAT", "58030"};

/// Modules lie beside this library.
const FormatModule& Load(std::string_view name) {
  Dl_info self{};
  Check(dladdr(&kCannotLoad, &self) != 0, "the library knows its own path");
  const auto path = std::filesystem::path(self.dli_fname).replace_filename(Format("libfiresteel_{}.so", name));
  void* const library = dlopen(path.c_str(), RTLD_LAZY);
  const void* const module = library != nullptr ? dlsym(library, "kFiresteelFormat") : nullptr;
  if (module == nullptr) Fail(kCannotLoad, "The {} format could not be loaded: {}", name, dlerror());
  return *static_cast<const FormatModule*>(module);
}

const FormatModule& Parquet() {
  static const FormatModule& module = Load("parquet");
  return module;
}

template <const FormatModule& (*kModule)(), auto kFunction, typename... Arguments>
auto Call(Arguments... arguments) {
  return (kModule().*kFunction)(std::forward<Arguments>(arguments)...);
}

const FileFormat kReading("parquet", Call<Parquet, &FormatModule::inspect, FileRead&, bool, QueryContext&>,
                          Call<Parquet, &FormatModule::scan, const FileRead&, std::span<const size_t>, QueryContext&>);
const DataSinkFormat kWriting(
    "parquet", Call<Parquet, &FormatModule::prepare, const Schema&, const std::vector<Option>&, const Settings&>);

}  // namespace
}  // namespace firesteel::core
