#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "column/vector_builder.h"
#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/windows/window_kernel.h"

// Window functions that give the value of another row.
namespace firesteel::core {
namespace {

/// For each row, the value that is `offset` on from its place in `origins` if that lies in the row's range, else its
/// fallback.
Vector ValuesOfOtherRows(const WindowInput& input, const Surroundings& around, std::span<const uint32_t> origins,
                         int64_t offset, const RowRanges& ranges, const Vector& fallbacks) {
  std::optional<CountedVector> own_values;
  const CountedValues& values =
      around.values != nullptr ? *around.values : own_values.emplace(input.arguments[0], input.ignore_nulls);
  const auto count_before = [&values](std::span<const uint32_t> places) {
    BudgetVector<uint32_t> counts(places.begin(), places.end());
    values.CountBefore(counts);
    return counts;
  };
  const BudgetVector<uint32_t> firsts = count_before(ranges.begin);
  const BudgetVector<uint32_t> ends = count_before(ranges.end);
  const BudgetVector<uint32_t> numbers = count_before(origins);

  const Vector flat_fallbacks = fallbacks.is_constant() ? fallbacks.base() : fallbacks;
  const auto fallback_count = static_cast<uint32_t>(flat_fallbacks.size());
  BudgetVector<uint32_t> sources(input.rows);
  BudgetVector<uint32_t> picked(input.rows);
  uint32_t picked_count = 0;
  for (uint32_t row = 0; row < input.rows; ++row) {
    const int64_t number = numbers[row] + offset;
    const bool is_in_range = number >= firsts[row] && number < ends[row];
    sources[row] = is_in_range ? fallback_count + picked_count : std::min(row, fallback_count - 1);
    picked[picked_count] = static_cast<uint32_t>(number);
    picked_count += is_in_range ? 1 : 0;
  }
  picked.resize(picked_count);
  const std::array parts{flat_fallbacks, values.At(Selection(std::move(picked)))};
  return Concatenate(input.arguments[0].type(), parts).Select(Selection(std::move(sources)));
}

Vector Shift(const WindowInput& input, const Surroundings& around, int64_t offset) {
  if (offset == 0) return input.arguments[0];
  // lead() counts on from the place after its row.
  const uint32_t skipped = offset > 0 ? 1 : 0;
  BudgetVector<uint32_t> origins(input.rows);
  std::iota(origins.begin(), origins.end(), around.first_row + skipped);
  return ValuesOfOtherRows(input, around, origins, offset - skipped, input.partitions, input.arguments[2]);
}

Vector NthValue(const WindowInput& input, const Surroundings& around, int64_t nth) {
  return ValuesOfOtherRows(input, around, input.frames.begin, nth - 1, input.frames,
                           Vector::Null(input.arguments[0].type(), input.rows));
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
          .kernel = WindowKernel{std::bind_back(Shift, offset)}};
}

WindowBinding BindNthValue(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  return {.signature = {.argument_types = {type, ExpectType(request, 1, DataType(TypeId::kInt))}, .result_type = type},
          .kernel = WindowKernel{std::bind_back(NthValue, ExpectPositiveConstant(request, 1))}};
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
