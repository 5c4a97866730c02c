#include "sources/avro/format.h"

#include <algorithm>

#include "formats/option_map.h"
#include "sources/avro/container.h"
#include "sources/avro/schema.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::avro_files {
namespace {

Schema ColumnsOf(const Node& record) { return {record.type.fields().begin(), record.type.fields().end()}; }

/// Judges by the first block.
double BytesPerRecord(const ListedFile& listed, const QueryContext& context) {
  const Container file(listed, context);
  ByteWriter buffer;
  const std::optional<Block> block = file.BlockAfter(file.FindMarker(0, listed.size, buffer), buffer);
  if (!block.has_value() || block->rows == 0) return static_cast<double>(listed.size);
  return static_cast<double>(block->bytes.size() + kMarkerBytes) / static_cast<double>(block->rows);
}

void Inspect(FileRead& read, bool has_schema, QueryContext& context) {
  const OptionMap options(read.options);
  options.Refuse("avroSchemaUrl");
  options.Refuse("positionalFieldMatching", "false");
  options.Refuse("enableStableIdentifiersForUnionType", "false");
  options.Refuse("recursiveFieldMaxDepth", "-1");
  std::vector<ListedFile> files = read.files;
  std::erase_if(files, [&](const ListedFile& file) { return file.size == 0 || !IsWanted(file, read.options); });
  const std::optional<Node> given = options.Find("avroSchema").transform(ParseGivenSchema);
  if (!has_schema && given.has_value()) {
    read.schema = ColumnsOf(*given);
    CheckDistinctNames(read.schema, context.settings());
  } else if (!has_schema) {
    read.schema = InferFromStoredSchemas(kFormat, files, /*merges=*/false, context, [&](const ListedFile& file) {
      return NamingFile(kFormat, file,
                        [&] { return ColumnsOf(ParseStoredSchema(*Container(file, context).FindNote(kSchemaKey))); });
    });
  }
  if (files.empty()) return;
  read.bytes_per_record = NamingFile(kFormat, files.front(), [&] { return BytesPerRecord(files.front(), context); });
}

}  // namespace

bool IsWanted(const ListedFile& file, std::span<const Option> options) {
  return file.path.ends_with(".avro") || OptionMap(options).FindBoolean("ignoreExtension").value_or(true);
}

extern "C" const FormatModule kFiresteelFormat{.inspect = Inspect, .scan = OpenScan, .prepare = PrepareWrite};

}  // namespace firesteel::core::avro_files
