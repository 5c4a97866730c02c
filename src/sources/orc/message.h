#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "sources/orc/varints.h"

namespace firesteel::core::orc_files {

/// The number of the field of a message that is just a list.
inline constexpr uint32_t kOnlyField = 1;

/// Builds a Protobuf message of ORC's metadata. The library does not publish its classes for them.
class Message {
 public:
  const std::string& bytes() const { return bytes_; }

  Message& Number(uint32_t field, uint64_t number) { return Tag(field, kVarint).Varint(number); }
  Message& Signed(uint32_t field, int64_t number) { return Number(field, Zigzag(number)); }
  Message& Nest(uint32_t field, const Message& inner) { return Text(field, inner.bytes_); }

  Message& Text(uint32_t field, std::string_view text) {
    Tag(field, kSized).Varint(text.size()).bytes_ += text;
    return *this;
  }

  Message& Double(uint32_t field, double number) {
    Tag(field, kEightBytes).bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
    return *this;
  }

  Message& Numbers(uint32_t field, std::span<const uint64_t> numbers) {
    Message packed;
    for (const uint64_t number : numbers) packed.Varint(number);
    return numbers.empty() ? *this : Nest(field, packed);
  }

 private:
  enum WireType : uint8_t { kVarint, kEightBytes, kSized };

  Message& Tag(uint32_t field, WireType type) { return Varint((field << 3U) | type); }

  Message& Varint(uint64_t number) {
    char room[kVarintRoom];
    bytes_.append(room, PutVarint(number, room));
    return *this;
  }

  std::string bytes_;
};

}  // namespace firesteel::core::orc_files
