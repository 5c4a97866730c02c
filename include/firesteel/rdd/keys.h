#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "firesteel/codec.h"

// Shuffles hash, compare and sort keys as bytes, so that one compiled copy of each serves every type.
namespace firesteel::detail {

/// Equal keys give equal bytes. They last until `key` or `scratch` changes.
template <typename K>
std::string_view keyBytes(const K& key, Writer& scratch) {
  if constexpr (Text<K>) {
    return key;
  } else if constexpr (Number<K>) {
    return {reinterpret_cast<const char*>(&key), sizeof(K)};
  } else {
    scratch.clear();
    encode(scratch, key);
    return scratch.view();
  }
}

template <typename K>
void readKey(std::string_view bytes, K& key) {
  if constexpr (Text<K>) {
    key = bytes;
  } else {
    Reader in(bytes);
    decode(in, key);
  }
}

template <std::unsigned_integral Bits>
void writeBigEndian(Writer& out, Bits bits) {
  char bytes[sizeof(Bits)];
  for (size_t i = 0; i < sizeof(Bits); ++i) bytes[i] = static_cast<char>(bits >> (8 * (sizeof(Bits) - 1 - i)));
  out.write(bytes, sizeof(Bits));
}

/// Bytes that sort as the keys do: text by its bytes, NaN last, no value first, and the rest member by member.
template <typename K>
void writeOrdered(Writer& out, const K& key) {
  if constexpr (std::is_enum_v<K>) {
    writeOrdered(out, static_cast<std::underlying_type_t<K>>(key));
  } else if constexpr (std::same_as<K, bool>) {
    encode(out, key);
  } else if constexpr (std::is_integral_v<K>) {
    using Bits = std::make_unsigned_t<K>;
    writeBigEndian(out, static_cast<Bits>(static_cast<Bits>(key) ^ static_cast<Bits>(std::numeric_limits<K>::min())));
  } else if constexpr (std::is_floating_point_v<K>) {
    constexpr uint64_t kSign = uint64_t{1} << 63U;
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(key));
    writeBigEndian(out, std::isnan(key) ? ~uint64_t{0} : (bits & kSign) != 0 ? ~bits : bits | kSign);
  } else if constexpr (Text<K>) {
    for (const char letter : key) {
      encode(out, letter);
      if (letter == 0) encode(out, '\1');
    }
    encode(out, uint16_t{0});
  } else if constexpr (kIsOptional<K>) {
    encode(out, key.has_value());
    if (key.has_value()) writeOrdered(out, *key);
  } else if constexpr (Record<K>) {
    forEachField(key, [&](const auto& field) { writeOrdered(out, field); });
  } else {
    static_assert(requires { key.begin(); }, "Sort by numbers, strings, or tuples, structs or vectors of those.");
    for (const auto& item : key) {
      encode(out, true);
      writeOrdered(out, item);
    }
    encode(out, false);
  }
}

template <typename K>
std::string_view sortKeyBytes(const K& key, Writer& scratch) {
  if constexpr (Text<K>) {
    return key;
  } else {
    scratch.clear();
    writeOrdered(scratch, key);
    return scratch.view();
  }
}

}  // namespace firesteel::detail
