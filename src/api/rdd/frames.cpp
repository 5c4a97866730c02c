#include <utility>

#include "api/internals.h"
#include "api/rdd/context_state.h"
#include "api/rdd/records.h"
#include "column/vector_builder.h"
#include "firesteel/functions.h"
#include "firesteel/spark_context.h"
#include "formats/type_strings.h"
#include "rdd/rdd_frames.h"

// Rows as blocks of C++ elements: a cell is what Codec writes for a number, a string or an optional of one.
namespace firesteel {
namespace {

using core::PhysicalType;

constexpr core::ErrorClass kCannotConvert{"CANNOT_UP_CAST_DATATYPE", "42846", core::ErrorKind::kAnalysis};

/// Every cell is written as an optional.
core::Buffer EncodeRows(const core::Batch& rows, const core::Schema& /*schema*/) {
  std::vector<core::Vector> columns;
  for (const core::Vector& column : rows.columns()) columns.push_back(column.Flatten());
  Writer out;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const core::Vector& column : columns) {
      const bool has_value = column.nulls() == nullptr || column.nulls()[row] == 0;
      encode(out, has_value);
      if (!has_value) continue;
      if (column.type().physical() == PhysicalType::kString) {
        encode(out, column.values<core::StringRef>()[row].view());
      } else {
        const size_t width = ByteWidth(column.type().physical());
        out.write(column.values<char>() + (row * width), width);
      }
    }
  }
  return core::CopyToBuffer(out.view());
}

template <typename T>
void AppendNumber(Reader& in, core::VectorBuilder& column) {
  T number;
  decode(in, number);
  column.Append(number);
}

void AppendCell(Reader& in, bool is_optional, core::VectorBuilder& column) {
  if (is_optional && in.read(1).front() == 0) return column.AppendNull();
  switch (column.type().physical()) {
    case PhysicalType::kInt8:
      return AppendNumber<int8_t>(in, column);
    case PhysicalType::kInt16:
      return AppendNumber<int16_t>(in, column);
    case PhysicalType::kInt32:
      return AppendNumber<int32_t>(in, column);
    case PhysicalType::kInt64:
      return AppendNumber<int64_t>(in, column);
    case PhysicalType::kFloat:
      return AppendNumber<float>(in, column);
    case PhysicalType::kDouble:
      return AppendNumber<double>(in, column);
    default:
      return column.AppendString(in.read(in.readSize()));
  }
}

/// Only the cells of nullable columns are optionals.
core::Flow DecodeRows(const core::Buffer& block, const core::Schema& schema, const core::BatchCallback& emit) {
  for (Reader in(core::ViewOf(block)); !in.empty();) {
    std::vector<core::VectorBuilder> builders;
    for (const core::Field& field : schema) builders.emplace_back(field.type, core::kBatchRows);
    size_t rows = 0;
    for (; rows < core::kBatchRows && !in.empty(); ++rows) {
      for (size_t i = 0; i < schema.size(); ++i) AppendCell(in, schema[i].nullable, builders[i]);
    }
    std::vector<core::Vector> columns;
    for (const core::VectorBuilder& builder : builders) columns.push_back(builder.Finish());
    if (emit({std::move(columns), rows}) == core::Flow::kEnough) return core::Flow::kEnough;
  }
  return core::Flow::kMore;
}

const core::RowFormat kElements("native", EncodeRows, DecodeRows);

/// As in Spark's Dataset.as(): to a wider number, or to text.
bool Widens(const core::DataType& from, const core::DataType& to) {
  if (from == to || from.Is(core::TypeId::kNull)) return true;
  if (to.Is(core::TypeId::kString)) return !from.IsNested();
  if (from.IsIntegral()) return to.IsNumeric() && to.id() > from.id();
  return from.IsNumeric() && to.Is(core::TypeId::kDouble);
}

std::string PositionalName(size_t column) { return core::Format("_{}", column + 1); }

}  // namespace

detail::Lineage SparkContext::fromFrame(const DataFrame& frame, const std::vector<detail::ColumnType>& types) const {
  const std::vector<core::Attribute>& given = Internals::Unwrap(frame).analyzed->output();
  if (given.size() != types.size()) {
    Raise(kCannotConvert, "The DataFrame has {} columns, but an element takes {}.", given.size(), types.size());
  }
  std::vector<std::string> names;
  std::vector<Column> casts;
  for (size_t i = 0; i < types.size(); ++i) {
    if (!Widens(given[i].type, core::ParseType(types[i].sql))) {
      Raise(kCannotConvert, "The column {} of type {} cannot be read as {} without loss. Cast it first.",
            core::QuoteName(given[i].name), given[i].type.ToString(), types[i].sql);
    }
    casts.push_back(functions::col(names.emplace_back(PositionalName(i))).cast(std::string(types[i].sql)));
  }
  const DataFrame converted = frame.toDF(names).select(casts);
  const FrameState& state = Internals::Unwrap(converted);
  const core::RddPtr rows = Guarded([&] {
    return core::MakePlanRdd(*state_->scheduler, state.analyzed, kElements, detail::LabelsOfThisThread(),
                             *state.session->NewQuery());
  });
  return {state_, {rows}, static_cast<int>(rows->partitions())};
}

DataFrame detail::Lineage::toFrame(const std::vector<ColumnType>& types, const std::vector<std::string>& names) const {
  if (!names.empty() && names.size() != types.size()) {
    Raise(kInvalidArgument, "An element has {} columns, but {} names were given.", types.size(), names.size());
  }
  core::Schema schema;
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string usual = types.size() == 1 ? "value" : PositionalName(i);
    schema.push_back({names.empty() ? usual : names[i], core::ParseType(types[i].sql), types[i].nullable});
  }
  const core::TablePtr table = core::MakeRddTable(context->scheduler, inputs.front(), std::move(schema), kElements);
  return Internals::NewFrame(context->session, core::MakePlan(core::UnresolvedTable{table}));
}

}  // namespace firesteel
