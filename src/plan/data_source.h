#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "plan/table.h"

namespace firesteel::core {

struct Option {
  std::string key;  ///< Compared without case. The last of a key counts.
  std::string value;
};

/// What `spark.read` and `USING format OPTIONS (...)` say.
struct ReadRequest {
  std::string format;
  std::vector<std::string> paths;  ///< The option `path` adds one.
  std::vector<Option> options;
  std::optional<Schema> schema;
};

/// A constant of this type adds a format at start-up.
class DataSourceFormat {
 public:
  /// Lists the files, and infers the schema if none is given. A bad path or option is an error here.
  using Open = TablePtr (*)(const ReadRequest& request, QueryContext& context);
  DataSourceFormat(std::string_view name, Open open);
};

TablePtr OpenDataSource(const ReadRequest& request, QueryContext& context);

}  // namespace firesteel::core
