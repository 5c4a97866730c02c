#include <array>
#include <string>
#include <vector>

#include "column/vector_builder.h"
#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/windows/kept_rows.h"

// Window functions that give the value of another row.
namespace firesteel::core {
namespace {

/// The rows that an offset counts, numbered from zero: all of them, or those whose value is not NULL.
class CountedRows {
 public:
  CountedRows(const Vector& values, bool ignore_nulls) : all_(!ignore_nulls || !values.MayHaveNulls()) {
    if (all_) return;
    rows_ = RowsWithoutNulls({&values, 1});
    counts_ = CountKeptBefore(rows_, values.size());
  }

  int64_t CountBefore(uint32_t row) const { return all_ ? row : counts_[row]; }
  uint32_t RowOf(int64_t number) const { return all_ ? static_cast<uint32_t>(number) : rows_[number]; }

 private:
  bool all_;
  Selection rows_;
  BudgetVector<uint32_t> counts_;
};

/// For each row, the value of the counted row `number_for(row)` if that lies in the row's range, else its fallback.
template <typename NumberFor>
Vector ValuesOfOtherRows(const Vector& values, const CountedRows& counted, const RowRanges& ranges,
                         const Vector& fallbacks, const NumberFor& number_for) {
  const auto rows = static_cast<uint32_t>(values.size());
  const bool one_fallback = fallbacks.is_constant();
  BudgetVector<uint32_t> sources(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    const int64_t number = number_for(row);
    if (number >= counted.CountBefore(ranges.begin[row]) && number < counted.CountBefore(ranges.end[row])) {
      sources[row] = counted.RowOf(number);
    } else {
      sources[row] = one_fallback ? rows : rows + row;
    }
  }
  const std::array parts{values, one_fallback ? fallbacks.base() : fallbacks};
  return Concatenate(values.type(), parts).Select(Selection(std::move(sources)));
}

Vector Shift(const WindowInput& input, int64_t offset) {
  if (offset == 0) return input.arguments[0];
  const CountedRows counted(input.arguments[0], input.ignore_nulls);
  return ValuesOfOtherRows(input.arguments[0], counted, input.partitions, input.arguments[2], [&](uint32_t row) {
    return offset < 0 ? counted.CountBefore(row) + offset : counted.CountBefore(row + 1) + offset - 1;
  });
}

Vector NthValue(const WindowInput& input, int64_t nth) {
  const Vector& values = input.arguments[0];
  const CountedRows counted(values, input.ignore_nulls);
  return ValuesOfOtherRows(values, counted, input.frames, Vector::Null(values.type(), input.rows),
                           [&](uint32_t row) { return counted.CountBefore(input.frames.begin[row]) + nth - 1; });
}

/// kDirection is 1 for lead() and -1 for lag().
template <int64_t kDirection>
WindowBinding BindShift(const BindRequest& request) {
  const Argument& value = request.arguments[0];
  const Argument& fallback = request.arguments[2];
  const DataType type = value.type == fallback.type || fallback.type.Is(TypeId::kNull)
                            ? value.type
                            : ExpectType(request, 2, value.type.AsNullable());
  const DataType offset_type = ExpectType(request, 1, DataType(TypeId::kInt));
  const int64_t offset = kDirection * ExpectConstantValue(request, 1, offset_type).AsInt64();
  return {.signature = {.argument_types = {type, offset_type, type},
                        .result_type = type,
                        .nullable = value.nullable || fallback.nullable},
          .kernel = [offset](const WindowInput& input) { return Shift(input, offset); }};
}

WindowBinding BindNthValue(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  return {
      .signature = {.argument_types = {type, ExpectType(request, 1, DataType(TypeId::kInt))}, .result_type = type},
      .kernel = [nth = ExpectPositiveConstant(request, 1)](const WindowInput& input) { return NthValue(input, nth); }};
}

std::string OneRowFrame(std::string_view offset) {
  return Format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", offset);
}

std::string LeadFrame(std::span<const std::string> arguments) { return OneRowFrame(arguments[1]); }

std::string LagFrame(std::span<const std::string> arguments) {
  const std::string& offset = arguments[1];
  if (offset == "0") return OneRowFrame(offset);
  return OneRowFrame(offset.starts_with('-') ? offset.substr(1) : "-" + offset);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"lag"},
       .summary = "The value n rows earlier in the partition, or the third argument if there is none.",
       .example = "SELECT lag(x) OVER (ORDER BY x) FROM VALUES (5), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "5",
       .min_arguments = 1,
       .max_arguments = 3,
       .defaults = {"1", "NULL"},
       .body = WindowFunction{.bind = BindShift<-1>, .fixed_frame = LagFrame, .accepts_ignore_nulls = true}});
  functions.push_back(
      {.names = {"lead"},
       .summary = "The value n rows later in the partition, or the third argument if there is none.",
       .example = "SELECT lead(x) OVER (ORDER BY x) FROM VALUES (5), (7) AS t(x) ORDER BY x LIMIT 1",
       .result = "7",
       .min_arguments = 1,
       .max_arguments = 3,
       .defaults = {"1", "NULL"},
       .body = WindowFunction{.bind = BindShift<1>, .fixed_frame = LeadFrame, .accepts_ignore_nulls = true}});
  functions.push_back(
      {.names = {"nth_value"},
       .summary = "The value in the nth row of the frame, counting from 1.",
       .example = "SELECT nth_value(x, 2) OVER (ORDER BY x) FROM VALUES (5), (6), (7) AS t(x) ORDER BY x DESC LIMIT 1",
       .result = "6",
       .min_arguments = 2,
       .body = WindowFunction{.bind = BindNthValue, .accepts_ignore_nulls = true}});
}

const FunctionFamily kOffsets{"Window", Declare};

}  // namespace
}  // namespace firesteel::core
