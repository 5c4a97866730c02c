#include "formats/text_cells.h"

#include <algorithm>

#include "formats/decimals.h"
#include "formats/digit_words.h"
#include "formats/numbers.h"

namespace firesteel::core {
namespace {

/// `write` is like the Write functions of numbers.h.
template <typename T, typename Write>
CellWriter ShortCells(const Vector& values, const CellFrame& frame, Write write) {
  return [write, &frame, flat = values.Flatten()](size_t first_row, std::span<size_t> ends, TextOutput& out) {
    const T* const slots = flat.values<T>() + first_row;
    const uint8_t* const nulls = flat.nulls();
    const std::string_view prefix = frame.prefix.view();
    const std::string_view null_cell = frame.null_cell.view();
    char* next = out.Reserve(ends.size() * std::max(prefix.size() + kMaxWrittenSize, null_cell.size()));
    const char* const start = out.view().data();
    for (size_t row = 0; row < ends.size(); ++row) {
      const bool is_null = nulls != nullptr && nulls[first_row + row] != 0;
      next = is_null ? CopyPadded(null_cell, next) : write(slots[row], CopyPadded(prefix, next));
      ends[row] = static_cast<size_t>(next - start);
    }
    out.Commit(next);
  };
}

CellWriter DecimalCells(const Vector& values, const CellFrame& frame) {
  const auto write = [scale = values.type().scale()](Int128 value, char* out) {
    return WriteJavaDecimal(value, scale, out);
  };
  return values.type().physical() == PhysicalType::kInt64 ? ShortCells<int64_t>(values, frame, write)
                                                          : ShortCells<Int128>(values, frame, write);
}

/// `ends` has the start of the first cell, and then the ends of all, one column after another.
void JoinBlock(const char* cells, std::span<const size_t> ends, size_t rows, const RowFrame& frame, TextOutput& out,
               size_t* row_ends) {
  const std::optional<char> opening = frame.opening;
  const std::string_view closing = frame.closing.view();
  char* next = out.Reserve(ends.back() + (rows * (closing.size() + 1)));
  const char* const start = out.view().data();
  for (size_t row = 0; row < rows; ++row) {
    char* const first = next;
    for (size_t cell = row; cell + 1 < ends.size(); cell += rows) {
      next = CopyPadded({cells + ends[cell], ends[cell + 1] - ends[cell]}, next);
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
  if (type.Is(TypeId::kDouble)) return ShortCells<double>(values, frame, WriteDouble);
  if (type.Is(TypeId::kFloat)) return ShortCells<float>(values, frame, WriteFloat);
  if (type.Is(TypeId::kDecimal)) return DecimalCells(values, frame);
  if (!type.IsIntegral()) return std::nullopt;
  const auto write = [](int64_t value, char* out) { return WriteSigned(value, out); };
  return VisitIntegerType(type.physical(), [&]<typename T> { return ShortCells<T>(values, frame, write); });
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
  // The cells of a block of rows stay in the cache until they are joined. An odd number spreads the columns over it.
  constexpr size_t kCellsInBlock = 8192;
  constexpr size_t kLeastRows = 32;
  const size_t block_rows = std::clamp(kCellsInBlock / (columns.size() + 1), kLeastRows, kMostCellRows - 1) | 1U;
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
    JoinBlock(cells.view().data(), ends, count, frame, out, row_ends.empty() ? nullptr : &row_ends[first]);
  }
}

}  // namespace firesteel::core
