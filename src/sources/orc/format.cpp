#include "sources/orc/format.h"

#include <algorithm>

#include "formats/option_map.h"
#include "sources/module_support.h"
#include "sources/orc/library.h"
#include "sources/orc/types.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::orc_files {
namespace {

Schema SchemaOf(const ListedFile& file) {
  return NamingFile(kFormat, file, [&] {
    const DataType type = ToSparkType(OpenOrc(file, OpenInputFile(file))->getType());
    return Schema(type.fields().begin(), type.fields().end());
  });
}

void Inspect(FileRead& read, bool has_schema, QueryContext& context) {
  const OptionMap options(read.options);
  if (has_schema) {
    ToOrcType(read.schema);  // Throws for a type that no file can have.
  } else {
    const bool merges = options.FindBoolean("mergeSchema")
                            .value_or(SettingFlag(context.settings(), "spark.sql.orc.mergeSchema", "false"));
    read.schema = InferFromStoredSchemas(kFormat, read.files, merges, context, SchemaOf);
  }
  if (read.files.empty() || read.files.front().size == 0) return;
  const ListedFile& largest = read.files.front();
  const uint64_t rows =
      NamingFile(kFormat, largest, [&] { return OpenOrc(largest, OpenInputFile(largest))->getNumberOfRows(); });
  read.bytes_per_record = static_cast<double>(largest.size) / std::max(1.0, static_cast<double>(rows));
}

}  // namespace

extern "C" const FormatModule kFiresteelFormat{.inspect = Inspect, .scan = OpenScan, .prepare = PrepareWrite};

}  // namespace firesteel::core::orc_files
