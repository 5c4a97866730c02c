#include <dlfcn.h>

#include <filesystem>

#include "sources/format_module.h"
#include "sources/module_loading.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotLoad{"CANNOT_LOAD_FORMAT", "58030"};

template <const std::string_view& kModule>
const FormatModule& Loaded() {
  static const FormatModule& module = *static_cast<const FormatModule*>(LoadFromModule(kModule, "kFiresteelFormat"));
  return module;
}

template <const std::string_view& kModule, auto kFunction, typename... Arguments>
auto Call(Arguments... arguments) {
  return (Loaded<kModule>().*kFunction)(std::forward<Arguments>(arguments)...);
}

/// Makes a module readable and writable without loading it.
template <const std::string_view& kModule>
struct LazyFormat {
  FileFormat reading{kModule, Call<kModule, &FormatModule::inspect, FileRead&, bool, QueryContext&>,
                     Call<kModule, &FormatModule::scan, const FileRead&, std::span<const size_t>, QueryContext&>};
  DataSinkFormat writing{
      kModule, Call<kModule, &FormatModule::prepare, const Schema&, const std::vector<Option>&, const Settings&>};
};

constexpr std::string_view kParquet = "parquet";
constexpr std::string_view kOrc = "orc";
constexpr std::string_view kAvro = "avro";

const LazyFormat<kParquet> kParquetFormat;
const LazyFormat<kOrc> kOrcFormat;
const LazyFormat<kAvro> kAvroFormat;

}  // namespace

/// Modules lie beside this library.
const void* LoadFromModule(std::string_view name, const char* symbol) {
  Dl_info self{};
  Check(dladdr(&kCannotLoad, &self) != 0, "the library knows its own path");
  const auto path = std::filesystem::path(self.dli_fname).replace_filename(Format("libfiresteel_{}.so", name));
  void* const library = dlopen(path.c_str(), RTLD_LAZY);
  const void* const found = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (found == nullptr) Fail(kCannotLoad, "The {} format could not be loaded: {}", name, dlerror());
  return found;
}

}  // namespace firesteel::core
