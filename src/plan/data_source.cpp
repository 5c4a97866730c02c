#include "plan/data_source.h"

#include <map>

#include "plan/format_names.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownFormat{"DATA_SOURCE_NOT_FOUND", "42K02"};

std::map<std::string_view, DataSourceFormat::Open>& Formats() {
  static std::map<std::string_view, DataSourceFormat::Open> formats;
  return formats;
}

}  // namespace

DataSourceFormat::DataSourceFormat(std::string_view name, Open open) { Formats().emplace(name, open); }

TablePtr OpenDataSource(const ReadRequest& request, QueryContext& context) {
  const auto found = Formats().find(ShortFormatName(request.format));
  if (found != Formats().end()) return found->second(request, context);

  std::vector<std::string> names;
  for (const auto& [name, open] : Formats()) names.emplace_back(name);
  Fail(kUnknownFormat, "Firesteel cannot read the format {}. It reads: {}.", QuoteName(request.format),
       JoinText(names, ", "));
}

}  // namespace firesteel::core
