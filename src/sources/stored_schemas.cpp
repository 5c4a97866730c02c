#include "sources/stored_schemas.h"

#include <algorithm>

#include "base/threads.h"
#include "formats/type_strings.h"
#include "sources/file_table.h"
#include "sources/module_support.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotMerge{"CANNOT_MERGE_SCHEMAS", "42KD9"};

class SchemaMerger {
 public:
  SchemaMerger(const Settings& settings, const ListedFile& file)
      : is_case_sensitive_(settings.Get(kCaseSensitive)), file_(file) {}

  /// Fields that only the file has go last.
  Schema Merge(std::span<const Field> so_far, std::span<const Field> of_file) const {
    Schema merged(so_far.begin(), so_far.end());
    if (std::ranges::equal(so_far, of_file)) return merged;
    for (const Field& field : of_file) {
      const auto known = std::ranges::find_if(merged, [&](const Field& other) {
        return is_case_sensitive_ ? other.name == field.name : EqualsIgnoreCase(other.name, field.name);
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

  bool is_case_sensitive_;
  const ListedFile& file_;
};

}  // namespace

DataType WithNotedType(const DataType& plain, std::string_view note) {
  if (!plain.IsIntegral() || !(note.starts_with("interval ") || note.starts_with("time"))) return plain;
  try {
    const DataType noted = ParseType(note);
    return noted.physical() == plain.physical() && !noted.Is(TypeId::kTimestamp) ? noted : plain;
  } catch (const QueryError& error) {
    FailCorrupt(Format("a column is noted as {}. {}", QuoteName(note), error.message()));
  }
}

Schema InferFromStoredSchemas(std::string_view format, std::vector<ListedFile> files, bool merges,
                              QueryContext& context, const std::function<Schema(const ListedFile&)>& schema_of) {
  std::erase_if(files, [](const ListedFile& file) { return file.size == 0; });
  if (files.empty()) FailNothingToInferFrom(format);
  std::ranges::sort(files, {}, &ListedFile::path);
  std::vector<Schema> schemas(files.size());
  const auto read = [&](size_t file) {
    context.ThrowIfCancelled();
    schemas[file] = schema_of(files[file]);
    CheckDistinctNames(schemas[file], context.settings());
  };
  if (merges) ParallelFor(context.threads(), files.size(), read);
  Schema schema;
  for (size_t file = 0; file < files.size() && (merges || schema.empty()); ++file) {
    if (!merges) read(file);
    schema =
        schema.empty() ? schemas[file] : SchemaMerger(context.settings(), files[file]).Merge(schema, schemas[file]);
  }
  return schema;
}

}  // namespace firesteel::core
