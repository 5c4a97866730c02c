#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "base/int128.h"

// Parquet and Avro store a decimal's unscaled value in two's complement, the highest byte first.
namespace firesteel::core {

inline int BytesForDigits(int precision) {
  return static_cast<int>(std::ceil(((precision * std::log2(10.0)) + 1) / 8));
}

inline Int128 FromBigEndian(std::string_view bytes) {
  if (bytes.empty()) return 0;
  bytes.remove_prefix(bytes.size() - std::min(bytes.size(), sizeof(Int128)));  // These only repeat the sign.
  if (bytes.size() <= sizeof(int64_t)) {  // Quicker than a copy of unknown size and a load that waits for it.
    auto number = static_cast<uint64_t>(static_cast<int8_t>(bytes.front()));
    for (const char byte : bytes.substr(1)) number = (number << 8U) | static_cast<uint8_t>(byte);
    return static_cast<int64_t>(number);
  }
  UInt128 word = 0;
  std::memcpy(&word, bytes.data(), bytes.size());
  return static_cast<Int128>(std::byteswap(word)) >> (8 * (sizeof(Int128) - bytes.size()));
}

}  // namespace firesteel::core
