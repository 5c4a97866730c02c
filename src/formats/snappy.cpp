#include "formats/snappy.h"

#include <array>
#include <cstdint>
#include <cstring>

// A block is its size, and then elements that each start with a tag byte: a literal, or a copy of earlier output.
namespace firesteel::core {
namespace {

/// The longest copy, and the longest literal whose size is in its tag.
constexpr size_t kLongestCopy = 64;
constexpr size_t kLongestShortLiteral = 60;
constexpr size_t kQuickBytes = 16;
static_assert(kLongestCopy <= MemoryBudget::kPadding);

struct Tag {
  uint8_t size = 0;           ///< 0 for a literal whose size is in the operand.
  uint8_t operand_bytes = 0;  ///< After the tag: a copy's distance, or a long literal's size.
  uint16_t distance = 0;      ///< Added to the operand.
  uint32_t operand_mask = 0;
};

constexpr bool IsLiteral(uint8_t tag) { return tag % 4 == 0; }

constexpr Tag Describe(uint8_t tag) {
  const auto high = static_cast<uint8_t>(tag / 4);
  Tag described{.size = static_cast<uint8_t>(high + 1), .operand_bytes = std::array<uint8_t, 4>{0, 1, 2, 4}[tag % 4]};
  if (IsLiteral(tag) && high >= kLongestShortLiteral) {
    described = {.operand_bytes = static_cast<uint8_t>(high - kLongestShortLiteral + 1)};
  } else if (tag % 4 == 1) {
    described.size = (high % 8) + 4;
    described.distance = (high / 8) << 8U;
  }
  described.operand_mask = static_cast<uint32_t>((uint64_t{1} << (8U * described.operand_bytes)) - 1);
  return described;
}

constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags;
  for (size_t tag = 0; tag < tags.size(); ++tag) tags[tag] = Describe(static_cast<uint8_t>(tag));
  return tags;
}();

class Decompressor {
 public:
  Decompressor(std::string_view elements, Buffer& output)
      : in_(reinterpret_cast<const uint8_t*>(elements.data())),
        in_end_(in_ + elements.size()),
        out_begin_(output.mutable_data<uint8_t>()),
        out_(out_begin_),
        out_end_(out_ + output.size()) {}

  bool Run() {
    while (in_ != in_end_) {
      RunQuickElements();
      if (out_ > out_end_ || (in_ != in_end_ && !RunAnyElement())) return false;
    }
    return out_ == out_end_;
  }

 private:
  /// Short literals and copies alternate unpredictably, so both take one path, which moves a fixed number of bytes.
  void RunQuickElements() {
    const uint8_t* in = in_;
    uint8_t* out = out_;
    const uint8_t* const in_end = in_end_;
    const uint8_t* const out_begin = out_begin_;
    const uint8_t* const out_end = out_end_;
    while (in_end - in > static_cast<ptrdiff_t>(kQuickBytes) && out < out_end) {
      const size_t byte = in[0];
      const Tag& tag = kTags[byte];
      uint32_t operand = 0;
      std::memcpy(&operand, in + 1, sizeof(operand));
      const size_t size = tag.size;
      const size_t distance = size_t{operand & tag.operand_mask} + tag.distance;
      const bool is_literal = IsLiteral(byte);
      const size_t least_distance = __builtin_unpredictable(is_literal) ? 0 : size;
      if (size - 1 >= kQuickBytes || byte % 4 == 3) break;
      if (distance < least_distance || distance > static_cast<size_t>(out - out_begin)) break;
      std::memmove(out, __builtin_unpredictable(is_literal) ? in + 1 : out - distance, kQuickBytes);
      out += size;
      // Computed from the byte, since the next element would have to wait for a load from the table.
      in += 1 + (__builtin_unpredictable(is_literal) ? (byte / 4) + 1 : byte % 4);
    }
    in_ = in;
    out_ = out;
  }

  bool RunAnyElement() {
    const uint8_t byte = *in_++;
    const Tag& tag = kTags[byte];
    if (tag.operand_bytes > in_end_ - in_) return false;
    size_t operand = 0;
    for (size_t index = 0; index < tag.operand_bytes; ++index) operand |= size_t{*in_++} << (8 * index);
    const size_t size = tag.size > 0 ? tag.size : operand + 1;
    if (size > static_cast<size_t>(out_end_ - out_)) return false;
    return IsLiteral(byte) ? AddLiteral(size) : AddCopy(operand + tag.distance, size);
  }

  bool AddLiteral(size_t size) {
    if (size > static_cast<size_t>(in_end_ - in_)) return false;
    std::memcpy(out_, in_, size);
    in_ += size;
    out_ += size;
    return true;
  }

  bool AddCopy(size_t distance, size_t size) {
    if (distance == 0 || distance > static_cast<size_t>(out_ - out_begin_)) return false;
    const uint8_t* const pattern = out_ - distance;
    uint8_t* const end = out_ + size;
    // A copy that overlaps itself repeats its start. Each round doubles how much of it is right.
    for (uint8_t* out = out_; out < end; out += out - pattern) std::memmove(out, pattern, kLongestCopy);
    out_ = end;
    return true;
  }

  const uint8_t* in_;
  const uint8_t* const in_end_;
  uint8_t* const out_begin_;
  uint8_t* out_;
  uint8_t* const out_end_;
};

std::optional<size_t> TakeSize(std::string_view& block) {
  size_t size = 0;
  for (size_t shift = 0; shift <= 28 && !block.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(block.front());
    block.remove_prefix(1);
    size |= size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return size;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Buffer> DecompressSnappy(std::string_view block) {
  const std::optional<size_t> size = TakeSize(block);
  // The most that an element gives is 64 bytes for its three.
  if (!size.has_value() || *size > block.size() * kLongestCopy / 3) return std::nullopt;
  Buffer output = Buffer::Allocate(*size);
  return Decompressor(block, output).Run() ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace firesteel::core
