#include "exec/sort_digits.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>

#include "base/threads.h"
#include "column/ordered_bits.h"

namespace firesteel::core {
namespace {

constexpr size_t kChunkRows = 8192;
constexpr size_t kWordBits = 64;

constexpr size_t DivideRoundingUp(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

Vector WithoutWidening(const Vector& key) { return key.encoding() == Encoding::kNarrow ? key.base() : key; }

bool IsPackable(const Vector& key) {
  const DataType type = WithoutWidening(key).type();
  return !type.IsNested() && ByteWidth(type.physical()) <= sizeof(uint64_t);
}

using ForEachChunk = std::function<void(const std::function<void(size_t first_row, size_t count)>& work)>;

/// Numbers that sort as `key` does, if it is text of a few bytes, as codes and flags are. Otherwise `key` itself.
Vector ShortTextAsNumbers(const Vector& key, const ForEachChunk& for_each_chunk) {
  constexpr size_t kSizeBits = 3;
  constexpr size_t kMostBytes = 7;
  if (key.type().physical() != PhysicalType::kString || key.type().IsCollated()) return key;
  const Vector flat = key.Flatten();
  const StringRef* strings = flat.values<StringRef>();
  std::atomic<uint32_t> sizes_seen = 1;  // A bit for the longest text of each chunk.
  for_each_chunk([&](size_t first_row, size_t count) {
    if (sizes_seen >> (kMostBytes + 1) != 0) return;
    size_t longest = 0;
    for (const StringRef& text : std::span(strings + first_row, count)) longest = std::max(longest, text.size());
    sizes_seen |= 1U << std::min(longest, kMostBytes + 1);
  });
  const size_t longest = std::bit_width(sizes_seen.load()) - 1;
  if (longest > kMostBytes) return key;

  Buffer numbers = Buffer::Allocate<uint64_t>(flat.size());
  for_each_chunk([&, shift = kWordBits - (8 * std::max<size_t>(1, longest))](size_t first_row, size_t count) {
    for (size_t row = first_row; row < first_row + count; ++row) {
      uint64_t bytes = 0;
      std::memcpy(&bytes, strings[row].view().data(), sizeof(bytes));  // Short text is padded with zeros.
      numbers.mutable_data<uint64_t>()[row] = (std::byteswap(bytes) >> shift << kSizeBits) | strings[row].size();
    }
  });
  return Vector::Flat(TypeId::kLong, flat.size(), std::move(numbers), flat.null_buffer());
}

/// Calls `visit(row, code, is_null)` for some rows of a packable key. Codes are ordered as the values are.
template <typename Visitor>
void ForEachCode(const Vector& key, size_t first_row, size_t count, const Visitor& visit) {
  const Vector flat = WithoutWidening(key).Slice(first_row, count).Flatten();
  const uint8_t* nulls = flat.nulls();
  VisitScalarType(flat.type().physical(), [&]<typename T> {
    if constexpr (sizeof(T) <= sizeof(uint64_t)) {
      const T* values = flat.values<T>();
      for (size_t row = 0; row < count; ++row) {
        visit(row, uint64_t{OrderedBits(values[row])}, nulls != nullptr && nulls[row] != 0);
      }
    }
  });
}

/// What a key's codes have in common.
struct CodeRange {
  uint64_t min = ~uint64_t{0};
  uint64_t max = 0;
  uint64_t set_in_any = 0;
  uint64_t set_in_all = ~uint64_t{0};
  bool has_nulls = false;

  static CodeRange Of(const Vector& key, size_t first_row, size_t count) {
    CodeRange range;
    ForEachCode(key, first_row, count, [&](size_t /*row*/, uint64_t code, bool is_null) {
      range.Include(is_null ? CodeRange{.has_nulls = true} : CodeRange{code, code, code, code});
    });
    return range;
  }

  void Include(const CodeRange& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    set_in_any |= other.set_in_any;
    set_in_all &= other.set_in_all;
    has_nulls |= other.has_nulls;
  }

  /// Low bits that never vary, as in doubles that hold whole numbers.
  size_t IdleBits() const { return min < max ? std::countr_zero(set_in_any ^ set_in_all) : 0; }
  size_t ValueBits() const { return min < max ? std::bit_width((max - min) >> IdleBits()) : 0; }
  size_t NullBits() const { return has_nulls ? 1 : 0; }
};

}  // namespace

struct SortDigits::PackedKey {
  Vector values;
  SortDirection direction;
  CodeRange range;
  size_t offset;  ///< Of its first bit among those of all keys.
};

SortDigits::SortDigits(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t rows,
                       size_t threads, const QueryContext& context)
    : digit_bits_((kWordBits - std::bit_width(rows | 1U)) / 8 * 8), row_mask_(~uint64_t{0} >> digit_bits_) {
  const size_t chunks = DivideRoundingUp(rows, kChunkRows);
  const auto for_each_chunk = [&](const std::function<void(size_t first_row, size_t count)>& work) {
    ParallelFor(threads, chunks, [&](size_t chunk) {
      context.ThrowIfCancelled();
      work(chunk * kChunkRows, std::min(kChunkRows, rows - (chunk * kChunkRows)));
    });
  };

  std::vector<PackedKey> packed_keys;
  size_t packed_bits = 0;
  for (size_t index = 0; index < keys.size(); ++index) {
    const Vector key = ShortTextAsNumbers(keys[index], for_each_chunk);
    if (!IsPackable(key)) break;
    std::vector<CodeRange> ranges(chunks);
    for_each_chunk(
        [&](size_t first_row, size_t count) { ranges[first_row / kChunkRows] = CodeRange::Of(key, first_row, count); });
    CodeRange range;
    for (const CodeRange& part : ranges) range.Include(part);
    packed_keys.push_back({.values = key, .direction = directions[index], .range = range, .offset = packed_bits});
    packed_bits += range.NullBits() + range.ValueBits();
  }

  const std::span<const Vector> other_keys = keys.subspan(packed_keys.size());
  packed_.resize(std::max<size_t>(1, DivideRoundingUp(packed_bits, digit_bits_)));
  for (BudgetVector<uint64_t>& entries : packed_) entries.resize(rows);
  if (!other_keys.empty()) encoded_.resize(chunks);

  for_each_chunk([&](size_t first_row, size_t count) {
    for (BudgetVector<uint64_t>& entries : packed_)
      std::iota(&entries[first_row], &entries[first_row] + count, first_row);
    for (const PackedKey& key : packed_keys) Pack(key, first_row, count);
    if (other_keys.empty()) return;
    std::vector<Vector> slices;
    for (const Vector& key : other_keys) slices.push_back(key.Slice(first_row, count));
    encoded_[first_row / kChunkRows] = EncodedKeys(slices, count, directions.subspan(packed_keys.size()));
  });
}

bool SortDigits::HasDigit(size_t level, uint64_t entry) const {
  return level < packed_.size() || (!encoded_.empty() && EncodedOffset(level) < EncodedKeyOf(entry).size());
}

void SortDigits::Load(size_t level, std::span<uint64_t> entries) const {
  if (level < packed_.size()) {
    for (uint64_t& entry : entries) entry = packed_[level][entry & row_mask_];
    return;
  }
  const size_t offset = EncodedOffset(level);
  for (uint64_t& entry : entries) {
    // No key is a prefix of another, so each has bytes left if the first has.
    const std::string_view key = EncodedKeyOf(entry);
    uint64_t bytes = 0;
    std::memcpy(&bytes, key.data() + offset, sizeof(bytes));
    const size_t bits_past_end = kWordBits - (8 * std::min(key.size() - offset, sizeof(bytes)));
    entry = (std::byteswap(bytes) >> bits_past_end << bits_past_end & ~row_mask_) | (entry & row_mask_);
  }
}

void SortDigits::Pack(const PackedKey& key, size_t first_row, size_t count) {
  const CodeRange range = key.range;
  const SortDirection direction = key.direction;
  BudgetVector<uint64_t> buffer(count);
  uint64_t* codes = buffer.data();
  if (range.has_nulls) {
    ForEachCode(key.values, first_row, count, [=](size_t row, uint64_t /*code*/, bool is_null) {
      codes[row] = is_null == direction.nulls_first ? 0 : 1;
    });
    Deposit(buffer, first_row, key.offset, 1);
  }
  if (range.ValueBits() == 0) return;
  ForEachCode(key.values, first_row, count, [=, idle = range.IdleBits()](size_t row, uint64_t code, bool is_null) {
    codes[row] = is_null ? 0 : (direction.ascending ? code - range.min : range.max - code) >> idle;
  });
  Deposit(buffer, first_row, key.offset + range.NullBits(), range.ValueBits());
}

/// Writes codes of `width` bits at the bit `offset` of their rows' keys, across as many digits as that takes.
void SortDigits::Deposit(std::span<const uint64_t> codes, size_t first_row, size_t offset, size_t width) {
  const uint64_t digit_mask = ~row_mask_;
  for (size_t level = offset / digit_bits_; level * digit_bits_ < offset + width; ++level) {
    const size_t start = level * digit_bits_;
    const size_t left = kWordBits - width + (start > offset ? start - offset : 0);
    const size_t right = offset > start ? offset - start : 0;
    uint64_t* entries = &packed_[level][first_row];
    for (size_t row = 0; row < codes.size(); ++row) entries[row] |= codes[row] << left >> right & digit_mask;
  }
}

std::string_view SortDigits::EncodedKeyOf(uint64_t entry) const {
  const size_t row = entry & row_mask_;
  return encoded_[row / kChunkRows][row % kChunkRows];
}

}  // namespace firesteel::core
