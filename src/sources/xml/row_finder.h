#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/memory.h"
#include "formats/option_map.h"

namespace firesteel::core::xml {

/// Throws if the option is not set.
std::string RequireRowTag(const OptionMap& options);

/// A RecordSplitter that finds the outermost elements of one name. It only matches tags, and leaves it to the parser to
/// judge each record. If a file ends inside any element, its rest is a last, malformed record.
class RowFinder {
 public:
  RowFinder(std::string row_tag, bool ignores_prefixes)
      : row_tag_(std::move(row_tag)), ignores_prefixes_(ignores_prefixes) {}

  size_t operator()(std::string_view text, bool ends_file, BudgetVector<std::string_view>& records);

 private:
  bool IsRowTag(std::string_view name) const;

  std::string row_tag_;
  bool ignores_prefixes_;
  ptrdiff_t open_around_rows_ = 0;
};

}  // namespace firesteel::core::xml
