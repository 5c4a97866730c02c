#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "formats/text_cells.h"

namespace firesteel::core {

/// How a format writes most strings: as they are, or between quotes with `escape` before each quote and each escape.
struct QuotingRules {
  char quote = '"';
  char escape = '"';
  bool always_quotes = false;
  std::array<char, 5> calling_for_quotes{};  ///< To name fewer bytes, repeat one.

  // The strings that these rules do not cover, besides the empty one.
  std::array<bool, 256> is_odd_start{};
  bool minds_last_blank = false;
  bool minds_unprintable = false;  ///< Control characters, and all that is not ASCII.
};

using AppendString = std::function<void(std::string_view text, TextOutput& out)>;

/// `append` writes the strings that the rules do not cover. `frame` and `rules` outlive the writer.
CellWriter StringCells(const Vector& strings, const CellFrame& frame, const QuotingRules& rules, AppendString append);

}  // namespace firesteel::core
