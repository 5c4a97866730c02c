#include <numeric>

#include "column/nested.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kStackTypesDiffer{"DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

/// For each element of compact lists, its place in its list.
Vector ElementPositions(const Vector& lists) {
  const size_t count = lists.child().size();
  Buffer positions = Buffer::Allocate<int32_t>(count);
  for (const ListEntry& entry : std::span(lists.values<ListEntry>(), lists.size())) {
    int32_t* first = positions.mutable_data<int32_t>() + entry.offset;
    std::iota(first, first + entry.size, 0);
  }
  return Vector::Flat(TypeId::kInt, count, std::move(positions));
}

/// A row for each element: its position if asked for, then the element itself or each of its fields.
GeneratorBinding BindElements(const DataType& list, bool with_position, bool spreads_fields) {
  Schema columns;
  if (with_position) columns.push_back({"pos", TypeId::kInt, false});
  const Field& element = list.fields().front();
  if (spreads_fields) {
    for (Field field : element.type.fields()) {
      field.nullable = field.nullable || (list.Is(TypeId::kArray) && list.contains_null());
      columns.push_back(std::move(field));
    }
  } else {
    columns.push_back({"col", element.type, list.contains_null()});
  }
  const auto kernel = [with_position, spreads_fields](const KernelInput& input) {
    const Vector lists = CompactLists(input.arguments[0]);
    const Vector& elements = lists.child();
    GeneratedRows rows{.input_rows = ElementOwners(lists)};
    if (with_position) rows.columns.push_back(ElementPositions(lists));
    if (!spreads_fields) {
      rows.columns.push_back(elements);
      return rows;
    }
    for (size_t field = 0; field < elements.type().fields().size(); ++field) {
      rows.columns.push_back(StructField(elements, field));
    }
    return rows;
  };
  return {.signature = {{}, DataType::Struct(std::move(columns)), false}, .kernel = kernel};
}

GeneratorBinding BindExplode(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kArray) && !type.Is(TypeId::kMap)) FailArgumentType(request, 0, "ARRAY or MAP");
  return BindElements(type, request.name.starts_with("pos"), type.Is(TypeId::kMap));
}

GeneratorBinding BindInline(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kArray) || !type.element().Is(TypeId::kStruct)) FailArgumentType(request, 0, "ARRAY<STRUCT>");
  return BindElements(type, false, true);
}

/// The type of the arguments `first`, `first + width`, ..., which fill one column.
DataType StackedType(std::span<const Argument> values, size_t first, size_t width) {
  DataType type;
  for (size_t index = first; index < values.size(); index += width) {
    const DataType& next = values[index].type;
    if (next.Is(TypeId::kNull) || next == type) continue;
    if (!type.Is(TypeId::kNull) && !next.SameAs(type)) {
      Fail(kStackTypesDiffer, "Column {} of stack is given both {} and {}. Cast its values to one type.", first,
           type.ToSql(), next.ToSql());
    }
    type = type.Is(TypeId::kNull) ? next : type.AsNullable();
  }
  return type;
}

GeneratedRows Stack(const KernelInput& input, size_t height, const Schema& columns) {
  CheckElementCount(input.rows * height);
  const std::span<const Vector> values = input.arguments.subspan(1);
  BudgetVector<uint32_t> input_rows(input.rows * height);
  for (size_t row = 0; row < input_rows.size(); ++row) input_rows[row] = static_cast<uint32_t>(row / height);

  GeneratedRows rows{.input_rows = Selection(std::move(input_rows))};
  for (size_t column = 0; column < columns.size(); ++column) {
    VectorBuilder builder(columns[column].type, input.rows * height);
    for (size_t row = 0; row < input.rows * height; ++row) {
      const size_t index = ((row % height) * columns.size()) + column;
      if (index < values.size()) {
        builder.AppendRow(values[index], row / height);
      } else {
        builder.AppendNull();
      }
    }
    rows.columns.push_back(builder.Finish());
  }
  return rows;
}

GeneratorBinding BindStack(const BindRequest& request) {
  if (!request.arguments[0].type.Is(TypeId::kInt)) FailArgumentType(request, 0, "INT");
  const Value count = ExpectConstant(request, 0, TypeId::kInt);
  if (count.is_null() || count.AsInt64() < 1) Fail(kArgumentOutOfRange, "stack must make at least one row.");
  const auto height = static_cast<size_t>(count.AsInt64());
  const std::span<const Argument> values = request.arguments.subspan(1);
  const size_t width = (values.size() + height - 1) / height;

  Schema columns;
  for (size_t column = 0; column < width; ++column) {
    columns.push_back({Format("col{}", column), StackedType(values, column, width)});
  }
  std::vector<DataType> types{TypeId::kInt};
  for (size_t index = 0; index < values.size(); ++index) types.push_back(columns[index % width].type);
  return {.signature = {std::move(types), DataType::Struct(columns), false},
          .kernel = [height, columns](const KernelInput& input) { return Stack(input, height, columns); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"explode"},
                       .summary = "A row for each element of an array, or for each key and value of a map.",
                       .example = "SELECT sum(col) FROM (SELECT explode(array(1, 2)))",
                       .result = "3",
                       .min_arguments = 1,
                       .parameters = {"collection"},
                       .body = GeneratorFunction{BindExplode}});
  functions.push_back({.names = {"explode_outer"},
                       .summary = "As explode, with one row of NULLs for an empty or NULL collection.",
                       .example = "SELECT explode_outer(CAST(array() AS ARRAY<INT>))",
                       .result = "NULL",
                       .min_arguments = 1,
                       .parameters = {"collection"},
                       .body = GeneratorFunction{.bind = BindExplode, .outer = true}});
  functions.push_back({.names = {"posexplode"},
                       .summary = "As explode, after a column with each position, counted from 0.",
                       .example = "SELECT max(pos) FROM (SELECT posexplode(array('a', 'b')))",
                       .result = "1",
                       .min_arguments = 1,
                       .parameters = {"collection"},
                       .body = GeneratorFunction{BindExplode}});
  functions.push_back({.names = {"posexplode_outer"},
                       .summary = "As posexplode, with one row of NULLs for an empty or NULL collection.",
                       .example = "SELECT pos FROM (SELECT posexplode_outer(CAST(array() AS ARRAY<INT>)))",
                       .result = "NULL",
                       .min_arguments = 1,
                       .parameters = {"collection"},
                       .body = GeneratorFunction{.bind = BindExplode, .outer = true}});
  functions.push_back({.names = {"inline"},
                       .summary = "A row for each struct of an array, with a column for each field.",
                       .example = "SELECT inline(array(named_struct('a', 7)))",
                       .result = "7",
                       .min_arguments = 1,
                       .parameters = {"input"},
                       .body = GeneratorFunction{BindInline}});
  functions.push_back({.names = {"inline_outer"},
                       .summary = "As inline, with one row of NULLs for an empty or NULL array.",
                       .example = "SELECT inline_outer(CAST(NULL AS ARRAY<STRUCT<a: INT>>))",
                       .result = "NULL",
                       .min_arguments = 1,
                       .parameters = {"input"},
                       .body = GeneratorFunction{.bind = BindInline, .outer = true}});
  functions.push_back({.names = {"stack"},
                       .summary = "stack(n, values...) lays the values out in n rows.",
                       .example = "SELECT sum(col1) FROM (SELECT stack(2, 'a', 1, 'b', 2))",
                       .result = "3",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = GeneratorFunction{BindStack}});
}

const FunctionFamily kGenerators{"Generators", Declare};

}  // namespace
}  // namespace firesteel::core
