#include "plan/memory_table.h"

#include <algorithm>
#include <utility>

#include "column/batch_codec.h"
#include "column/concatenate.h"
#include "column/vector_builder.h"
#include "plan/node_definition.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

struct SavedRows {
  static constexpr std::string_view kName = "SavedRows";
  Schema schema;
  std::string rows;  ///< From EncodeBatch.
  uint32_t partitions = 1;
};

class MemoryTable final : public Table {
 public:
  MemoryTable(Schema schema, Batch rows, uint32_t partitions)
      : schema_(std::move(schema)), rows_(std::move(rows)), partitions_(partitions) {}

  const Schema& schema() const override { return schema_; }
  std::string Describe() const override { return Format("{} {}", rows_.size(), rows_.size() == 1 ? "row" : "rows"); }
  TableSize Size() const override { return {static_cast<double>(rows_.size()), rows_.EstimateBytes()}; }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    std::vector<Vector> columns;
    for (const size_t ordinal : ordinals) columns.push_back(rows_.column(ordinal));
    const size_t row_bytes = Size().bytes / std::max<size_t>(rows_.size(), 1);
    return MakeRowSource(
        rows_.size(), partitions_,
        [selected = Batch(std::move(columns), rows_.size()), row_bytes, &context](uint64_t first, size_t count) {
          context.CompleteWork(count * row_bytes);
          return selected.Slice(first, count);
        });
  }

  Payload Save() const override {
    const Buffer bytes = EncodeBatch(rows_);
    return Payload::Of(SavedRows{.schema = schema_, .rows = {bytes.data(), bytes.size()}, .partitions = partitions_});
  }

 private:
  Schema schema_;
  Batch rows_;
  uint32_t partitions_;
};

const TableLoader kLoader(KindOf<SavedRows>(), [](const Payload& payload) {
  const auto& saved = *payload.As<SavedRows>();
  return MakeMemoryTable(saved.schema, {DecodeBatch(saved.schema, saved.rows)}, saved.partitions);
});

}  // namespace

TablePtr MakeMemoryTable(Schema schema, const std::vector<Batch>& batches, uint32_t partitions) {
  Batch rows = ConcatenateBatches(schema, batches);
  return std::make_shared<MemoryTable>(std::move(schema), std::move(rows), partitions);
}

TablePtr MakeValuesTable(Schema schema, const std::vector<std::vector<Value>>& rows, uint32_t partitions) {
  std::vector<Vector> columns;
  for (size_t i = 0; i < schema.size(); ++i) {
    VectorBuilder builder(schema[i].type, rows.size());
    for (const std::vector<Value>& row : rows) builder.AppendValue(row.at(i));
    columns.push_back(builder.Finish());
  }
  return std::make_shared<MemoryTable>(std::move(schema), Batch(std::move(columns), rows.size()), partitions);
}

bool IsMemoryTable(const Table& table) { return dynamic_cast<const MemoryTable*>(&table) != nullptr; }

TablePtr MakeOneRowTable() { return std::make_shared<MemoryTable>(Schema(), Batch({}, 1), 1); }

bool IsOneRowTable(const Table& table) {
  return dynamic_cast<const MemoryTable*>(&table) != nullptr && table.schema().empty() && table.Size().rows == 1;
}

}  // namespace firesteel::core
