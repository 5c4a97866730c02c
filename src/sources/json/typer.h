#pragma once

#include <memory>
#include <string_view>

#include "formats/json/options.h"
#include "sources/record_scan.h"

namespace firesteel::core::json {

/// Files that were joined end to end may have a mark on any line.
inline std::string_view WithoutByteOrderMark(std::string_view record) {
  return record.starts_with(kByteOrderMark) ? record.substr(kByteOrderMark.size()) : record;
}

/// For a document that is neither an object nor an array of objects.
Misfit ExplainNonRecord(const JsonNode& root);

std::unique_ptr<RecordTyper> NewTyper(const JsonReadOptions& options, bool tries_grid);

}  // namespace firesteel::core::json
