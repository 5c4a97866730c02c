#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "cli/result_writer.h"

namespace firesteel::core {

/// Appends a line for each row. Belongs to one thread at a time.
using LineFormatter = std::function<void(const Batch& batch, std::string& out)>;

/// Writes the header and then the rows. When full batches arrive quickly, it formats several at once.
std::unique_ptr<ResultWriter> NewLineWriter(std::string header, const std::function<LineFormatter()>& new_formatter,
                                            size_t threads);

}  // namespace firesteel::core
