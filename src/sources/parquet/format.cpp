#include "sources/parquet/format.h"

#include <parquet/file_reader.h>

#include <algorithm>

#include "sources/parquet/file_schema.h"
#include "sources/parquet/library.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::parquet_files {
namespace {

struct Footer {
  Schema schema;
  double rows = 0;
};

Footer ReadFooter(const ListedFile& file, const ReadOptions& options, bool wants_schema) {
  return NamingFile(file, [&] {
    const std::shared_ptr<pq::FileMetaData> footer = OpenParquet(file).reader->metadata();
    return Footer{.schema = wants_schema ? SchemaOfFile(*footer, options, file.path) : Schema(),
                  .rows = static_cast<double>(footer->num_rows())};
  });
}

void Inspect(FileRead& read, bool has_schema, QueryContext& context) {
  const ReadOptions options(read.options, context.settings());
  if (!has_schema) {
    read.schema = InferFromStoredSchemas(
        "Parquet", read.files, options.merges_schemas, context,
        [&](const ListedFile& file) { return ReadFooter(file, options, /*wants_schema=*/true).schema; });
  }
  if (read.files.empty() || read.files.front().size == 0) return;
  const ListedFile& largest = read.files.front();
  const double rows = ReadFooter(largest, options, /*wants_schema=*/false).rows;
  read.bytes_per_record = static_cast<double>(largest.size) / std::max(1.0, rows);
}

}  // namespace

extern "C" const FormatModule kFiresteelFormat{.inspect = Inspect, .scan = OpenScan, .prepare = PrepareWrite};

}  // namespace firesteel::core::parquet_files
