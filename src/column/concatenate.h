#pragma once

#include <span>

#include "column/batch.h"

namespace firesteel::core {

/// All rows of `batches`, in order, in one batch of flat vectors that keeps nothing else alive.
Batch ConcatenateBatches(const Schema& schema, std::span<const Batch> batches);

}  // namespace firesteel::core
