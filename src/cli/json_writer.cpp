#include "cli/line_writer.h"
#include "formats/json/encoder.h"

namespace firesteel::core {

/// Each row is written as the struct of its columns. What JSON has no type for is written as a cast prints it.
std::unique_ptr<ResultWriter> NewJsonWriter(const Schema& schema, const QueryContext& query) {
  const auto bind_cast = [&query](const DataType& type) { return BindCastToText(type, query.settings()); };
  const DataType row_type = DataType::Struct(schema);
  const JsonStyle style{.zone = row_type.Contains(TypeId::kVariant) ? SessionTimeZone(query.settings()) : TimeZone(),
                        .bind_keys = bind_cast,
                        .bind_other_values = bind_cast};
  const auto new_formatter = [row_type, style]() -> LineFormatter {
    return [row_type, encoder = JsonEncoder(row_type, style)](const Batch& batch, std::string& out) mutable {
      encoder.Load(Vector::Struct(row_type, batch.size(), {}, batch.columns()));
      TextOutput lines;
      for (size_t row = 0; row < batch.size(); ++row) {
        encoder.Append(row, lines);
        lines.Append('\n');
      }
      out += lines.view();
    };
  };
  return NewLineWriter("", new_formatter, query.threads());
}

}  // namespace firesteel::core
