#include "formats/snappy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "formats/snappy_elements.h"
#include "formats/snappy_words.h"

// A block is its size, and then elements that each start with a tag byte: a literal, or a copy of earlier output.
namespace firesteel::core {
namespace {

/// The longest copy, and the longest literal whose size is in its tag.
constexpr size_t kLongestCopy = 64;
constexpr size_t kLongestShortLiteral = 60;
constexpr size_t kQuickBytes = 16;
constexpr size_t kWordBytes = sizeof(uint64_t);
static_assert(kLongestCopy <= MemoryBudget::kPadding);

struct Tag {
  uint8_t size = 0;           ///< 0 for a literal whose size is in the operand.
  uint8_t operand_bytes = 0;  ///< After the tag: a copy's distance, or a long literal's size.
  uint16_t distance = 0;      ///< Added to the operand.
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
  return described;
}

constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags;
  for (size_t tag = 0; tag < tags.size(); ++tag) tags[tag] = Describe(static_cast<uint8_t>(tag));
  return tags;
}();

/// Makes a copy, which repeats its start if it overlaps itself. Overwrites up to kLongestCopy bytes after it.
void Repeat(uint8_t* out, size_t distance, size_t size) {
  const uint8_t* const pattern = out - distance;
  // Each round doubles how much of it is right.
  for (const uint8_t* const end = out + size; out < end; out += out - pattern) std::memmove(out, pattern, kLongestCopy);
}

uint64_t LoadWord(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

/// Adds an element of those found in `in` to the `done` bytes of `out`. Short literals and copies alternate
/// unpredictably, so both take one path, which moves a fixed number of bytes.
[[gnu::always_inline]] inline bool Make(const SnappyElements& elements, size_t element, const uint8_t* in, uint8_t* out,
                                        size_t& done) {
  size_t size = elements.sizes[element];
  const size_t distance = elements.distances[element];
  size_t copied = 0;
  if (__builtin_sub_overflow(done, distance, &copied)) return false;
  const uint8_t* const literal = in + 1 + elements.starts[element];
  const uint8_t* const source = __builtin_unpredictable(distance == 0) ? literal : out + copied;
  if (size <= kQuickBytes) [[likely]] {
    std::memmove(out + done, source, kQuickBytes);
  } else if (size < SnappyElements::kOverlaps) {
    std::memmove(out + done, source, kLongestCopy);
  } else {
    if (distance == 0) return false;
    size -= SnappyElements::kOverlaps;
    Repeat(out + done, distance, size);
  }
  done += size;
  return true;
}

bool MakeAll(const SnappyElements& elements, const uint8_t* in, uint8_t* out, size_t done) {
  const size_t count = elements.count;
  constexpr size_t kUnrolled = 4;  // The compiler unrolls no loop with several exits.
  size_t element = 0;
  for (; element + kUnrolled <= count; element += kUnrolled) {
#pragma unroll
    for (size_t step = 0; step < kUnrolled; ++step) {
      if (!Make(elements, element + step, in, out, done)) return false;
    }
  }
  for (; element < count; ++element) {
    if (!Make(elements, element, in, out, done)) return false;
  }
  return true;
}

/// The same, for sorted 64-bit numbers with repeats, which are mostly copies of the one before. To load bytes that
/// several stores have just written stalls the processor, so the last word of the output is kept in a register.
bool MakeFromLastWord(const SnappyElements& elements, const uint8_t* in, uint8_t* out, size_t done) {
  uint64_t last = LoadWord(out + done - kWordBytes);
  const size_t count = elements.count;
  for (size_t element = 0; element < count; ++element) {
    const size_t distance = elements.distances[element];
    const size_t size = elements.sizes[element];
    if (distance == kWordBytes) {
      std::memcpy(out + done, &last, kWordBytes);
      if (size > kWordBytes) {
        for (size_t offset = 0; offset < kLongestCopy; offset += kWordBytes)
          std::memcpy(out + done + offset, &last, kWordBytes);
      }
      last = std::rotr(last, static_cast<int>(8 * size));
      done += size % SnappyElements::kOverlaps;
    } else if (size < kWordBytes && distance <= done) {
      const uint64_t word = LoadWord(distance == 0 ? in + 1 + elements.starts[element] : out + done - distance);
      std::memcpy(out + done, &word, kWordBytes);
      last = (last >> (8 * size)) | (word << (64 - (8 * size)));
      done += size;
    } else {
      if (!Make(elements, element, in, out, done)) return false;
      last = LoadWord(out + done - kWordBytes);
    }
  }
  return true;
}

class Decompressor {
 public:
  Decompressor(std::string_view elements, Buffer& output)
      : in_(reinterpret_cast<const uint8_t*>(elements.data())),
        in_end_(in_ + elements.size()),
        out_begin_(output.mutable_data<uint8_t>()),
        out_(out_begin_),
        out_end_(out_ + output.size()) {}

  bool Run() {
    SnappyElements elements;
    while (in_ != in_end_) {
      if (!RunWords()) return false;
      if (const auto left = static_cast<size_t>(in_end_ - in_); left > SnappyElements::kOverreadBytes) {
        elements.Find(in_, left - SnappyElements::kOverreadBytes);
        if (!RunElements(elements)) return false;
      }
      if (in_ != in_end_ && !RunAnyElement()) return false;
    }
    return out_ == out_end_;
  }

 private:
  /// Goes on for as long as other elements are rare. Where there are no words, it tries ever more seldom.
  bool RunWords() {
    constexpr size_t kBytesWorthTrying = 256;
    constexpr size_t kMostMisses = 3;
    if (in_ < next_try_) return true;
    const uint8_t* const start = in_;
    for (size_t misses = 0; misses < kMostMisses && in_ != in_end_;) {
      const SnappyProgress progress = DecodeSnappyWords({in_, in_end_}, {out_begin_, out_end_}, out_ - out_begin_);
      in_ += progress.read;
      out_ += progress.written;
      misses = progress.read < kBytesWorthTrying && !progress.may_go_on ? misses + 1 : 0;
      if (!progress.may_go_on && in_ != in_end_ && !RunAnyElement()) return false;
    }
    pause_ = std::cmp_less(in_ - start, kMostMisses * kBytesWorthTrying) ? (2 * pause_) + kBytesWorthTrying : 0;
    next_try_ = in_ + std::min<size_t>(pause_, in_end_ - in_);
    return true;
  }

  bool RunElements(const SnappyElements& elements) {
    if (elements.output_bytes > static_cast<size_t>(out_end_ - out_)) return false;
    const auto done = static_cast<size_t>(out_ - out_begin_);
    const bool are_sorted_numbers = done >= kWordBytes && elements.word_copies > elements.count / 4;
    const auto make = are_sorted_numbers ? MakeFromLastWord : MakeAll;
    if (!make(elements, in_, out_begin_, done)) return false;
    in_ += elements.end;
    out_ += elements.output_bytes;
    return true;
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
    Repeat(out_, distance, size);
    out_ += size;
    return true;
  }

  const uint8_t* in_;
  const uint8_t* const in_end_;
  uint8_t* const out_begin_;
  uint8_t* out_;
  uint8_t* const out_end_;
  const uint8_t* next_try_ = in_;  ///< For words.
  size_t pause_ = 0;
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

std::optional<std::string_view> StoredSnappyBytes(std::string_view block) {
  const std::optional<size_t> size = TakeSize(block);
  if (!size.has_value() || block.empty() || !IsLiteral(block.front())) return std::nullopt;
  const Tag& tag = kTags[static_cast<uint8_t>(block.front())];
  if (block.size() != 1 + tag.operand_bytes + *size) return std::nullopt;
  uint32_t operand = 0;
  std::memcpy(&operand, block.data() + 1, tag.operand_bytes);
  const size_t literal_size = tag.size > 0 ? tag.size : size_t{operand} + 1;
  return literal_size == *size ? std::optional(block.substr(1 + tag.operand_bytes)) : std::nullopt;
}

std::optional<Buffer> DecompressSnappy(std::string_view block) {
  const std::optional<size_t> size = TakeSize(block);
  // The most that an element gives is 64 bytes for its three.
  if (!size.has_value() || *size > block.size() * kLongestCopy / 3) return std::nullopt;
  Buffer output = Buffer::Allocate(*size);
  return Decompressor(block, output).Run() ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace firesteel::core
