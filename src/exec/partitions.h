#pragma once

#include <cstdint>

#include "exec/pipeline.h"

namespace firesteel::core {

inline uint32_t PartitionCount(const Stream& stream) {
  uint32_t count = 0;
  for (const Branch& branch : stream.branches) count += branch.source->PartitionCount();
  return count;
}

}  // namespace firesteel::core
