#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/text_output.h"

// Writes records of text a column at a time, which keeps each loop to one type, and then joins the cells into rows.
namespace firesteel::core {

/// Both texts must be padded. Up to kUsualBytes, the size decides no branch.
template <size_t kUsualBytes = 16>
[[gnu::always_inline]] inline char* CopyPadded(std::string_view text, char* out) {
  constexpr size_t kStep = MemoryBudget::kPadding;
  std::memcpy(out, text.data(), kUsualBytes);
#pragma clang loop unroll(disable)
  for (size_t done = kUsualBytes; done < text.size(); done += kStep) std::memcpy(out + done, text.data() + done, kStep);
  return out + text.size();
}

/// A text that is written again and again.
class PaddedText {
 public:
  PaddedText() : PaddedText("") {}
  explicit PaddedText(std::string_view text) : padded_(text) { padded_.append(MemoryBudget::kPadding, '\0'); }

  std::string_view view() const { return {padded_.data(), padded_.size() - MemoryBudget::kPadding}; }

 private:
  std::string padded_;
};

/// What is the same in all cells of a column.
struct CellFrame {
  PaddedText prefix;     ///< Comes before each value.
  PaddedText null_cell;  ///< The whole cell of a NULL.
};

/// Appends the cells of the rows from `first_row` on, and sets each of `ends` to the size of `out` after one. There are
/// at most kMostCellRows.
using CellWriter = std::function<void(size_t first_row, std::span<size_t> ends, TextOutput& out)>;

inline constexpr size_t kMostCellRows = 256;

// In the functions below, `frame` outlives the writer.

/// Integers, decimals and floating-point numbers as Java prints them. Nothing for another type.
std::optional<CellWriter> NumberCells(const Vector& values, const CellFrame& frame);

/// The slow way, for any type: `append(row, out)` writes a value that is not NULL.
CellWriter AnyCells(const Vector& values, const CellFrame& frame, std::function<void(size_t, TextOutput&)> append);

struct RowFrame {
  std::optional<char> opening;  ///< Takes the place of a row's first byte, if its cells have one.
  PaddedText closing;
};

/// Unless it is empty, `row_ends` receives the size of `out` after each row.
void JoinCells(std::span<const CellWriter> columns, size_t rows, const RowFrame& frame, TextOutput& out,
               std::span<size_t> row_ends = {});

}  // namespace firesteel::core
