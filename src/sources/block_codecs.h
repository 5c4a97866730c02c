#pragma once

#include <memory>
#include <string>

#include "sources/compression.h"

// Snappy and LZ4 as Hadoop frames them. A block is its plain size, and then chunks that add up to that size, each after
// its stored size. Sizes have four bytes, the highest first.
namespace firesteel::core {

std::unique_ptr<Transcoder> NewBlockCompressor(Codec codec);
std::unique_ptr<Transcoder> NewBlockDecompressor(Codec codec, const std::string& path);

}  // namespace firesteel::core
