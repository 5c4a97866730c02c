#pragma once

#include <cstdint>
#include <span>

#include "base/memory.h"

// Levels, dictionary indices and booleans, as pages store them. Each number has `width` bits, from 1 to 16.
namespace firesteel::core::parquet_files {

using PageBytes = BudgetVector<char>;

/// Makes `bytes` longer, and gives the start of the new part, which is padded.
inline char* Extend(PageBytes& bytes, size_t more) {
  bytes.resize(bytes.size() + more);
  return bytes.data() + bytes.size() - more;
}

/// One after another, and then zeros up to a multiple of eight numbers.
void AppendPacked(std::span<const uint16_t> numbers, size_t width, PageBytes& out);

/// As runs of one number, and packed runs.
void AppendRuns(std::span<const uint16_t> numbers, size_t width, PageBytes& out);

}  // namespace firesteel::core::parquet_files
