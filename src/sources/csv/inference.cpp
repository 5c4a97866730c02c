#include "sources/csv/inference.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/threads.h"
#include "formats/csv/type_rules.h"

namespace firesteel::core::csv {
namespace {

/// Stops early once every column is a string.
void WidenToFit(FileSet& files, const TypeRules& rules, std::atomic<size_t>& next_morsel,
                std::vector<DataType>& types) {
  FileSet::Reader reader(files);
  std::vector<size_t> open_columns(types.size());
  std::ranges::iota(open_columns, 0);
  for (size_t morsel = next_morsel++; morsel < files.morsels().size(); morsel = next_morsel++) {
    reader.Read(morsel, open_columns, [&](Records& records) {
      while (records.Next()) {
        for (size_t index = 0; index < open_columns.size(); ++index) {
          DataType& type = types[open_columns[index]];
          if (!type.Is(TypeId::kString)) type = rules.Widen(type, records.Column(index));
        }
      }
      return Flow::kMore;
    });
    std::erase_if(open_columns, [&](size_t column) { return types[column].Is(TypeId::kString); });
    if (open_columns.empty()) next_morsel = files.morsels().size();
  }
}

}  // namespace

std::vector<DataType> InferTypes(FileSet& files, size_t column_count, QueryContext& context) {
  const TypeRules rules(files.options());
  const size_t workers = std::clamp<size_t>(files.morsels().size(), 1, context.threads());
  std::vector<std::vector<DataType>> found(workers, std::vector<DataType>(column_count));
  std::atomic<size_t> next_morsel = 0;
  RunInParallel(workers, [&](size_t worker) { WidenToFit(files, rules, next_morsel, found[worker]); });

  std::vector<DataType> types(column_count);
  for (size_t column = 0; column < column_count; ++column) {
    for (const std::vector<DataType>& some : found) types[column] = rules.Unite(types[column], some[column]);
    if (types[column].Is(TypeId::kNull)) types[column] = TypeId::kString;
  }
  return types;
}

}  // namespace firesteel::core::csv
