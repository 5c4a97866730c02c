#include "plan/data_sink.h"

#include <map>

#include "plan/format_names.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownFormat{"DATA_SOURCE_NOT_FOUND", "42K02"};

std::map<std::string_view, DataSinkFormat::Prepare>& Formats() {
  static std::map<std::string_view, DataSinkFormat::Prepare> formats;
  return formats;
}

}  // namespace

DataSinkFormat::DataSinkFormat(std::string_view name, Prepare prepare) { Formats().emplace(name, prepare); }

DataSinkFormat::Prepare FindDataSink(std::string_view format) {
  const auto found = Formats().find(ShortFormatName(format));
  if (found != Formats().end()) return found->second;

  std::vector<std::string> names;
  for (const auto& [name, prepare] : Formats()) names.emplace_back(name);
  Fail(kUnknownFormat, "Firesteel cannot write the format {}. It writes: {}.", QuoteName(format),
       JoinText(names, ", "));
}

}  // namespace firesteel::core
