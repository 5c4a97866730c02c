#include "sources/orc/run_streams.h"

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <span>

#include "sources/orc/varints.h"

namespace firesteel::core::orc_files {
namespace {

constexpr size_t kShortestRun = 3;
constexpr size_t kLongestRun = 512;
constexpr size_t kHeaderBytes = 2;

enum class RunKind : uint8_t { kDirect = 1, kDeltas = 3 };

/// The least width that holds `bits`, of those that fit bytes evenly: they compress and decode best.
size_t WidthFor(uint64_t bits) {
  const auto needed = static_cast<size_t>(std::bit_width(bits));
  return needed <= 8 ? std::bit_ceil(needed) : (needed + 7) / 8 * 8;
}

/// A width of 0 stands for deltas that are all alike.
char* PutHeader(RunKind kind, size_t width, size_t count, char* out) {
  const size_t code = width > 24 ? 23 + (width / 8) : std::max<size_t>(width, 1) - 1;
  *out++ = static_cast<char>((static_cast<size_t>(kind) << 6U) | (code << 1U) | ((count - 1) >> 8U));
  *out++ = static_cast<char>(count - 1);
  return out;
}

/// The highest bit first. Writes up to eight bytes past the end that it gives.
char* PutPacked(std::span<const uint64_t> numbers, size_t width, char* out) {
  const size_t in_word = 64 / width;
  char* const end = out + (((numbers.size() * width) + 7) / 8);
  if (width >= 8) {
    for (const uint64_t number : numbers) {
      const uint64_t word = std::byteswap(number << (64 - width));
      std::memcpy(out, &word, sizeof(word));
      out += width / 8;
    }
    return end;
  }
  for (size_t done = 0; done < numbers.size(); done += in_word, out += sizeof(uint64_t)) {
    const size_t count = std::min(in_word, numbers.size() - done);
    uint64_t word = 0;
    for (const uint64_t number : numbers.subspan(done, count)) word = (word << width) | number;
    word = std::byteswap(word << (64 - (count * width)));
    std::memcpy(out, &word, sizeof(word));
  }
  return end;
}

uint64_t Stored(int64_t value, Sign sign) {
  return sign == Sign::kSigned ? Zigzag(value) : static_cast<uint64_t>(value);
}

char* PutDirect(std::span<const int64_t> values, Sign sign, char* out) {
  std::array<uint64_t, kLongestRun> numbers;
  uint64_t bits = 0;
  for (size_t index = 0; index < values.size(); ++index) bits |= numbers[index] = Stored(values[index], sign);
  const size_t width = WidthFor(bits);
  return PutPacked({numbers.data(), values.size()}, width, PutHeader(RunKind::kDirect, width, values.size(), out));
}

/// For values that only rise or only fall. The first two differ, unless all are alike.
char* PutDeltas(std::span<const int64_t> values, Sign sign, char* out) {
  if (values.size() < kShortestRun) return PutDirect(values, sign, out);
  const int64_t first_delta = values[1] - values[0];
  std::array<uint64_t, kLongestRun> steps;
  uint64_t bits = 0;
  uint64_t unevenness = 0;
  for (size_t index = 2; index < values.size(); ++index) {
    const int64_t delta = values[index] - values[index - 1];
    bits |= steps[index - 2] = static_cast<uint64_t>(first_delta < 0 ? -delta : delta);
    unevenness |= static_cast<uint64_t>(delta ^ first_delta);
  }
  const size_t width = unevenness == 0 ? 0 : std::max<size_t>(WidthFor(bits), 2);  // A width of 1 has the code of 0.
  out = PutHeader(RunKind::kDeltas, width, values.size(), out);
  out = PutVarint(Zigzag(first_delta), PutVarint(Stored(values[0], sign), out));
  return width == 0 ? out : PutPacked({steps.data(), values.size() - 2}, width, out);
}

bool SuitsDeltas(std::span<const int64_t> values) {
  const auto [least, greatest] = std::minmax(values.front(), values.back());
  if (!FitsInt64(Int128{greatest} - least)) return false;
  return values.front() <= values.back() ? std::ranges::is_sorted(values)
                                         : std::ranges::is_sorted(values, std::greater());
}

char* PutIntegers(std::span<const int64_t> values, Sign sign, char* out) {
  if (!SuitsDeltas(values)) return PutDirect(values, sign, out);
  if (values.front() == values.back()) return PutDeltas(values, sign, out);
  // The first delta tells the direction, so repeats of the first value get a run of their own.
  size_t repeats = 0;
  while (values[repeats + 1] == values.front()) ++repeats;
  if (repeats > 0) out = PutDeltas(values.first(repeats), sign, out);
  return PutDeltas(values.subspan(repeats), sign, out);
}

void AppendByteRuns(std::string_view bytes, Stream& stream) {
  constexpr size_t kMostLiterals = 128;
  constexpr size_t kMostRepeats = 130;
  const auto run_starts_at = [&](size_t place) {
    return place + kShortestRun <= bytes.size() && bytes[place] == bytes[place + 1] && bytes[place] == bytes[place + 2];
  };
  while (!bytes.empty()) {
    char* out = stream.Reserve(1 + kMostLiterals);
    size_t count = 1;
    if (run_starts_at(0)) {
      while (count < std::min(bytes.size(), kMostRepeats) && bytes[count] == bytes.front()) ++count;
      *out++ = static_cast<char>(count - kShortestRun);
      *out++ = bytes.front();
    } else {
      while (count < std::min(bytes.size(), kMostLiterals) && !run_starts_at(count)) ++count;
      *out++ = static_cast<char>(-count);
      out = std::copy_n(bytes.data(), count, out);
    }
    stream.Commit(out);
    bytes.remove_prefix(count);
  }
}

}  // namespace

void IntegerStream::Encode(BudgetVector<int64_t>& values) {
  constexpr size_t kRoomForTwoStarts = 2 * (kHeaderBytes + (2 * kVarintRoom));
  if (values.empty()) return;
  Commit(PutIntegers(values, sign_, Reserve(kRoomForTwoStarts + (values.size() * sizeof(int64_t)))));
  values.clear();
}

void ByteStream::Encode(BudgetVector<char>& values) {
  AppendByteRuns({values.data(), values.size()}, *this);
  values.clear();
}

void BitStream::StartGroup() {
  RunStream::StartGroup();
  NoteSkipped(pending());
}

void BitStream::Finish() {
  Add((8 - (pending() % 8)) % 8, [](size_t) { return 0; });
  RunStream::Finish();
}

void BitStream::Encode(BudgetVector<uint8_t>& values) {
  constexpr uint64_t kGatherInTopByte = 0x8040201008040201;  // The first of eight values becomes the highest bit.
  const size_t count = values.size() / 8;
  uint8_t* const bytes = values.data();
  for (size_t index = 0; index < count; ++index) {
    uint64_t eight = 0;
    std::memcpy(&eight, bytes + (8 * index), sizeof(eight));
    bytes[index] = static_cast<uint8_t>((eight * kGatherInTopByte) >> 56U);
  }
  AppendByteRuns({reinterpret_cast<const char*>(bytes), count}, *this);
  values.erase(values.begin(), values.begin() + static_cast<ptrdiff_t>(8 * count));
}

}  // namespace firesteel::core::orc_files
