#pragma once

#include <thread>

#include "base/query_context.h"

namespace firesteel::core {

/// If standard error is a terminal, draws the progress of a query there once it has run for a while. The bar is erased
/// when the thread is stopped and joined, as by its destructor. `query` outlives the thread.
std::jthread StartProgressBar(const QueryContext& query);

}  // namespace firesteel::core
