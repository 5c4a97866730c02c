#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firesteel::core {

/// The 32-bit MurmurHash3 as Spark has it: each byte after the last whole word is mixed in as a signed word.
inline uint32_t SparkMurmur3(std::string_view bytes, uint32_t seed) {
  uint32_t hash = seed;
  const auto mix = [&hash](uint32_t word) {
    hash ^= std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
    hash = (std::rotl(hash, 13) * 5) + 0xE6546B64U;
  };
  const size_t tail = bytes.size() - (bytes.size() % sizeof(uint32_t));
  for (size_t offset = 0; offset < tail; offset += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof(word));
    mix(word);
  }
  for (const char byte : bytes.substr(tail)) mix(static_cast<uint32_t>(static_cast<int8_t>(byte)));

  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16U)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13U)) * 0xC2B2AE35U;
  return hash ^ (hash >> 16U);
}

/// The bytes of a number as it is in memory, lowest first.
template <typename T>
std::string_view BytesOf(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof(T)};
}

}  // namespace firesteel::core
