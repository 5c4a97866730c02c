#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logic/result_text.h"
#include "plan/data_source.h"

// Reading a file that may hold anything. Whatever a user should never see aborts the process.
namespace firesteel::core::fuzz {

[[noreturn]] void Abort(std::string_view fault);

/// Replaces the one file of this process, and gives its path.
std::string Store(std::string_view bytes, std::string_view extension);

struct Outcome {
  std::optional<std::string> error;
  std::vector<std::string> lines;  ///< The heading and the first few thousand rows.
};

Outcome ReadFile(const ReadRequest& request, const Settings& settings);

/// Reads the rows that pass a filter, so that the scan skips others.
void ReadFiltered(const ReadRequest& request, std::string_view filter);

}  // namespace firesteel::core::fuzz
