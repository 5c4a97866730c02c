#include "formats/text_cells.h"

#include <algorithm>

#include "formats/decimals.h"
#include "formats/number_slots.h"
#include "formats/numbers.h"

namespace firesteel::core {
namespace {

static_assert(kMostCellRows <= NumberSlots::kMostRows);

/// `write_usual(values, slots)` is a SIMD writer, and `write`, like those of numbers.h, takes the values that it
/// leaves.
template <typename T, typename WriteUsual, typename Write>
CellWriter ShortCells(const Vector& values, const CellFrame& frame, WriteUsual write_usual, Write write) {
  return [=, &frame, flat = values.Flatten()](size_t first_row, std::span<size_t> ends, TextOutput& out) {
    const std::span<const T> numbers(flat.values<T>() + first_row, ends.size());
    const uint8_t* const nulls = flat.nulls() == nullptr ? nullptr : flat.nulls() + first_row;
    const std::string_view prefix = frame.prefix.view();
    const std::string_view null_cell = frame.null_cell.view();
    NumberSlots slots;  // NOLINT(*-member-init): filled at once.
    write_usual(numbers, slots);
    char* next = out.Reserve(ends.size() * std::max(prefix.size() + kMaxWrittenSize, null_cell.size()));
    const char* const start = out.view().data();
    for (size_t row = 0; row < ends.size(); ++row) {
      if (nulls != nullptr && nulls[row] != 0) {
        next = CopyPadded(null_cell, next);
      } else {
        const std::string_view usual = slots[row];
        next = CopyPadded(prefix, next);
        std::memcpy(next, usual.data(), NumberSlots::kSlotBytes);
        next = usual.empty() ? write(numbers[row], next) : next + usual.size();
      }
      ends[row] = static_cast<size_t>(next - start);
    }
    out.Commit(next);
  };
}

constexpr auto kWriteNone = [](const auto& /*values*/, NumberSlots& slots) { slots.begins = slots.sizes = {}; };

/// An integer is a decimal with a scale of 0.
CellWriter DecimalCells(const Vector& values, int scale, const CellFrame& frame) {
  const auto write = [scale](Int128 value, char* out) {
    return scale == 0 && FitsInt64(value) ? WriteInteger(static_cast<int64_t>(value), out)
                                          : WriteJavaDecimal(value, scale, out);
  };
  const auto write_usual = [scale](auto numbers, NumberSlots& slots) {
    scale <= kMostSlotScale ? WriteNumberSlots(numbers, scale, slots) : kWriteNone(numbers, slots);
  };
  if (values.encoding() == Encoding::kNarrow) return ShortCells<int64_t>(values.base(), frame, write_usual, write);
  const PhysicalType physical = values.type().physical();
  if (physical == PhysicalType::kInt128) return ShortCells<Int128>(values, frame, kWriteNone, write);
  if (physical == PhysicalType::kInt64) return ShortCells<int64_t>(values, frame, write_usual, write);
  if (physical == PhysicalType::kInt32) return ShortCells<int32_t>(values, frame, write_usual, write);
  return physical == PhysicalType::kInt16 ? ShortCells<int16_t>(values, frame, kWriteNone, WriteInteger)
                                          : ShortCells<int8_t>(values, frame, kWriteNone, WriteInteger);
}

/// `ends` has the start of the first cell, and then the ends of all, one column after another.
template <size_t kUsualBytes>
void JoinBlock(const char* cells, std::span<const size_t> ends, size_t rows, const RowFrame& frame, TextOutput& out,
               size_t* row_ends) {
  const std::optional<char> opening = frame.opening;
  const std::string_view closing = frame.closing.view();
  char* next = out.Reserve(ends.back() + (rows * (closing.size() + 1)));
  const char* const start = out.view().data();
  for (size_t row = 0; row < rows; ++row) {
    char* const first = next;
    for (size_t cell = row; cell + 1 < ends.size(); cell += rows) {
      next = CopyPadded<kUsualBytes>({cells + ends[cell], ends[cell + 1] - ends[cell]}, next);
    }
    if (opening) {
      *first = *opening;
      next = std::max(next, first + 1);
    }
    next = CopyPadded(closing, next);
    if (row_ends != nullptr) row_ends[row] = static_cast<size_t>(next - start);
  }
  out.Commit(next);
}

}  // namespace

std::optional<CellWriter> NumberCells(const Vector& values, const CellFrame& frame) {
  const DataType& type = values.type();
  const auto write_doubles = [](std::span<const double> numbers, NumberSlots& slots) {
    WriteNumberSlots(numbers, slots);
  };
  if (type.Is(TypeId::kDouble)) return ShortCells<double>(values, frame, write_doubles, WriteDouble);
  if (type.Is(TypeId::kFloat)) return ShortCells<float>(values, frame, kWriteNone, WriteFloat);
  if (type.Is(TypeId::kDecimal)) return DecimalCells(values, type.scale(), frame);
  return type.IsIntegral() ? std::optional(DecimalCells(values, 0, frame)) : std::nullopt;
}

CellWriter AnyCells(const Vector& values, const CellFrame& frame, std::function<void(size_t, TextOutput&)> append) {
  return [values, &frame, append = std::move(append)](size_t row, std::span<size_t> ends, TextOutput& out) {
    for (size_t& end : ends) {
      const bool is_null = values.IsNull(row);
      out.Append((is_null ? frame.null_cell : frame.prefix).view());
      if (!is_null) append(row, out);
      end = out.size();
      ++row;
    }
  };
}

void JoinCells(std::span<const CellWriter> columns, size_t rows, const RowFrame& frame, TextOutput& out,
               std::span<size_t> row_ends) {
  // The cells of a block of rows stay in the cache until they are joined. An odd number of eights spreads the columns
  // over it.
  constexpr size_t kCellsInBlock = 8192;
  constexpr size_t kLeastRows = 32;
  constexpr size_t kMostGuessedBytes = size_t{1} << 20U;
  constexpr size_t kShortCellBytes = 20;
  const size_t block_rows =
      std::clamp(kCellsInBlock / (columns.size() + 1), kLeastRows, kMostCellRows - 1) / 8 * 8 | 8U;
  TextOutput cells;
  BudgetVector<size_t> ends;
  for (size_t first = 0; first < rows; first += block_rows) {
    const size_t count = std::min(block_rows, rows - first);
    cells.Truncate(0);
    ends.resize(1 + (count * columns.size()));
    ends[0] = 0;
    for (size_t column = 0; column < columns.size(); ++column) {
      columns[column](first, std::span(ends).subspan(1 + (column * count), count), cells);
    }
    // Room for the rest, if it is like this block, spares copying as the text grows.
    const size_t expected = (cells.size() + (count * frame.closing.view().size())) * (rows + (rows / 8)) / count;
    if (first == 0) out.Reserve(std::min(expected, kMostGuessedBytes));
    const auto join = cells.size() <= kShortCellBytes * ends.size() ? JoinBlock<32> : JoinBlock<64>;
    join(cells.view().data(), ends, count, frame, out, row_ends.empty() ? nullptr : &row_ends[first]);
  }
}

}  // namespace firesteel::core
