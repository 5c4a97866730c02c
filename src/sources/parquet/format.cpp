#include "sources/parquet/format.h"

#include <parquet/file_reader.h>

#include <algorithm>

#include "base/threads.h"
#include "sources/parquet/file_schema.h"
#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr ErrorClass kCannotMerge{"CANNOT_MERGE_SCHEMAS", "42KD9"};

class SchemaMerger {
 public:
  SchemaMerger(const ReadOptions& options, const ListedFile& file) : options_(options), file_(file) {}

  /// Fields that only the file has go last.
  Schema Merge(std::span<const Field> so_far, std::span<const Field> of_file) const {
    Schema merged(so_far.begin(), so_far.end());
    if (std::ranges::equal(so_far, of_file)) return merged;
    for (const Field& field : of_file) {
      const auto known = std::ranges::find_if(merged, [&](const Field& other) {
        return options_.is_case_sensitive ? other.name == field.name : EqualsIgnoreCase(other.name, field.name);
      });
      if (known == merged.end()) {
        merged.push_back(field);
      } else {
        known->type = Merge(field.name, known->type, field.type);
      }
    }
    return merged;
  }

 private:
  DataType Merge(const std::string& name, const DataType& left, const DataType& right) const {
    if (left == right) return left;
    if (left.id() == right.id()) {
      if (left.Is(TypeId::kStruct)) return DataType::Struct(Merge(left.fields(), right.fields()));
      if (left.Is(TypeId::kArray)) return DataType::Array(Merge(name, left.element(), right.element()));
      if (left.Is(TypeId::kMap)) {
        return DataType::Map(Merge(name, left.key(), right.key()), Merge(name, left.value(), right.value()));
      }
      if (left.Is(TypeId::kDecimal) && left.scale() == right.scale()) {
        return left.precision() > right.precision() ? left : right;
      }
    }
    Fail(kCannotMerge, "The column {} is {} in {}, but {} in other files. Give a schema with a type that holds both.",
         QuoteName(name), right.ToSql(), file_.path, left.ToSql());
  }

  const ReadOptions& options_;
  const ListedFile& file_;
};

struct Footer {
  Schema schema;
  double rows = 0;
};

Footer ReadFooter(const ListedFile& file, const ReadOptions& options, bool wants_schema) {
  return NamingFile(file, [&] {
    const std::shared_ptr<pq::FileMetaData> footer = OpenParquet(file)->metadata();
    return Footer{.schema = wants_schema ? SchemaOfFile(*footer, options, file.path) : Schema(),
                  .rows = static_cast<double>(footer->num_rows())};
  });
}

/// As in Spark, the file whose path sorts first speaks for all, unless schemas are merged.
Schema InferSchema(std::vector<ListedFile> files, const ReadOptions& options, QueryContext& context) {
  std::erase_if(files, [](const ListedFile& file) { return file.size == 0; });
  if (files.empty()) FailNothingToInferFrom("Parquet");
  std::ranges::sort(files, {}, &ListedFile::path);
  std::vector<Schema> schemas(options.merges_schemas ? files.size() : 1);
  ParallelFor(context.threads(), schemas.size(), [&](size_t file) {
    context.ThrowIfCancelled();
    schemas[file] = ReadFooter(files[file], options, /*wants_schema=*/true).schema;
    CheckDistinctNames(schemas[file], context.settings());
  });
  for (size_t file = 1; file < schemas.size(); ++file) {
    schemas.front() = SchemaMerger(options, files[file]).Merge(schemas.front(), schemas[file]);
  }
  return schemas.front();
}

void Inspect(FileRead& read, bool has_schema, QueryContext& context) {
  const ReadOptions options(read.options, context.settings());
  if (!has_schema) read.schema = InferSchema(read.files, options, context);
  if (read.files.empty() || read.files.front().size == 0) return;
  const ListedFile& largest = read.files.front();
  const double rows = ReadFooter(largest, options, /*wants_schema=*/false).rows;
  read.bytes_per_record = static_cast<double>(largest.size) / std::max(1.0, rows);
}

}  // namespace

extern "C" const FormatModule kFiresteelFormat{.inspect = Inspect, .scan = OpenScan, .prepare = PrepareWrite};

}  // namespace firesteel::core::parquet_files
