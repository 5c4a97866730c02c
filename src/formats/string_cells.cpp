#include "formats/string_cells.h"

#include <bit>

#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/string_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The strings of a vector are padded, and so is the output, so whole blocks are loaded and stored.
HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<int8_t, 64> kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);
using Bytes = hn::Vec<decltype(kBytes)>;

HWY_INLINE Bytes Load(const char* text) { return hn::LoadU(kBytes, reinterpret_cast<const int8_t*>(text)); }
HWY_INLINE void Store(Bytes bytes, char* out) { hn::StoreU(bytes, kBytes, reinterpret_cast<int8_t*>(out)); }

/// `count` is at least 1.
HWY_INLINE uint64_t FirstLanes(size_t count) { return ~uint64_t{0} >> (64 - std::min(count, kLanes)); }

/// Which strings are inline is hard to predict.
HWY_INLINE std::string_view ViewWithoutBranch(const StringRef& string) {
  const char* const own = reinterpret_cast<const char*>(&string) + sizeof(uint32_t);
  const char* const other = std::bit_cast<std::array<const char*, 2>>(string)[1];
  return {__builtin_unpredictable(string.is_inline()) ? own : other, string.size()};
}

class Quoter {
 public:
  HWY_INLINE explicit Quoter(const QuotingRules& rules)
      : least_usual_(hn::Set(kBytes, rules.minds_unprintable ? ' ' : INT8_MIN)),
        quotes_(hn::Set(kBytes, rules.quote)),
        escapes_(hn::Set(kBytes, rules.escape)),
        is_odd_start_(rules.is_odd_start.data()),
        quote_(rules.quote),
        escape_(rules.escape),
        always_quotes_(rules.always_quotes),
        minds_last_blank_(rules.minds_last_blank) {
    for (size_t index = 0; index < kCalling; ++index)
      calling_[index] = hn::Set(kBytes, rules.calling_for_quotes[index]);
  }

  /// nullptr if the rules do not cover the text.
  HWY_INLINE char* Write(std::string_view text, char* out) const {
    if (text.empty() || is_odd_start_[static_cast<uint8_t>(text.front())] ||
        (minds_last_blank_ && static_cast<uint8_t>(text.back()) <= ' ')) {
      return nullptr;
    }
    uint64_t calling = always_quotes_ ? 1 : 0;
    uint64_t escaped = 0;
    uint64_t odd = 0;
    for (size_t done = 0; done < text.size(); done += kLanes) {
      const Bytes bytes = Load(text.data() + done);
      const uint64_t valid = FirstLanes(text.size() - done);
      calling |= CallingBits(bytes) & valid;
      escaped |= EscapedBits(bytes) & valid;
      odd |= hn::BitsFromMask(kBytes, hn::Lt(bytes, least_usual_)) & valid;
    }
    if (odd != 0) return nullptr;
    const auto quotes = static_cast<size_t>(calling != 0);
    *out = quote_;
    out = escaped != 0 && quotes != 0 ? CopyEscaped(text, out + 1) : Copy(text, out + quotes);
    *out = quote_;
    return out + quotes;
  }

 private:
  static constexpr size_t kCalling = std::tuple_size_v<decltype(QuotingRules::calling_for_quotes)>;

  HWY_INLINE uint64_t CallingBits(Bytes bytes) const {
    auto found = hn::Eq(bytes, calling_[0]);
    for (size_t index = 1; index < kCalling; ++index) found = hn::Or(found, hn::Eq(bytes, calling_[index]));
    return hn::BitsFromMask(kBytes, found);
  }

  HWY_INLINE uint64_t EscapedBits(Bytes bytes) const {
    return hn::BitsFromMask(kBytes, hn::Or(hn::Eq(bytes, quotes_), hn::Eq(bytes, escapes_)));
  }

  static HWY_INLINE char* Copy(std::string_view text, char* out) {
    HWY_UNROLL(1)
    for (size_t done = 0; done < text.size(); done += kLanes) {
      Store(Load(text.data() + done), out + done);
      HWY_FENCE;  // Or the compiler makes the loop a call to memcpy.
    }
    return out + text.size();
  }

  /// Each escape moves the rest of its block up by one.
  HWY_INLINE char* CopyEscaped(std::string_view text, char* out) const {
    for (size_t done = 0; done < text.size(); done += kLanes) {
      const Bytes bytes = Load(text.data() + done);
      Store(bytes, out + done);
      for (uint64_t marks = EscapedBits(bytes) & FirstLanes(text.size() - done); marks != 0; marks &= marks - 1) {
        const size_t place = done + hwy::Num0BitsBelowLS1Bit_Nonzero64(marks);
        out[place] = escape_;
        Store(Load(text.data() + place), ++out + place);
      }
    }
    return out + text.size();
  }

  Bytes calling_[kCalling];  // NOLINT(*-c-arrays): a template would drop the vector's alignment.
  Bytes least_usual_;
  Bytes quotes_;
  Bytes escapes_;
  const bool* is_odd_start_;
  char quote_;
  char escape_;
  bool always_quotes_;
  bool minds_last_blank_;
};

/// Stops at a string that the rules do not cover or that may not fit in `out`. Returns the number of cells before it.
size_t WriteUsualCells(const StringRef* strings, const uint8_t* nulls, const CellFrame& frame,
                       const QuotingRules& rules, std::span<size_t> ends, TextOutput& out) {
  const Quoter quoter(rules);
  const std::string_view prefix = frame.prefix.view();
  const std::string_view null_cell = frame.null_cell.view();
  const size_t frame_bytes = std::max(prefix.size() + 2, null_cell.size());
  const size_t capacity = out.buffer().size();
  char* next = out.Reserve(0);
  const char* const start = out.view().data();
  size_t row = 0;
  for (; row < ends.size(); ++row) {
    const std::string_view text = ViewWithoutBranch(strings[row]);
    if (static_cast<size_t>(next - start) + frame_bytes + (2 * text.size()) > capacity) break;
    char* const end = nulls != nullptr && nulls[row] != 0 ? CopyPadded(null_cell, next)
                                                          : quoter.Write(text, CopyPadded(prefix, next));
    if (end == nullptr) break;
    next = end;
    ends[row] = static_cast<size_t>(next - start);
  }
  out.Commit(next);
  return row;
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(WriteUsualCells);

CellWriter StringCells(const Vector& strings, const CellFrame& frame, const QuotingRules& rules, AppendString append) {
  return [&frame, &rules, append = std::move(append), flat = strings.Flatten()](size_t row, std::span<size_t> ends,
                                                                                TextOutput& out) {
    constexpr size_t kLeastRoom = size_t{16} << 10U;
    const StringRef* const slots = flat.values<StringRef>();
    while (!ends.empty()) {
      out.Reserve(kLeastRoom + (2 * slots[row].size()));
      const uint8_t* const nulls = flat.nulls() == nullptr ? nullptr : flat.nulls() + row;
      size_t done = HWY_DYNAMIC_DISPATCH(WriteUsualCells)(slots + row, nulls, frame, rules, ends, out);
      if (done < ends.size()) {
        const bool is_null = nulls != nullptr && nulls[done] != 0;
        out.Append((is_null ? frame.null_cell : frame.prefix).view());
        if (!is_null) append(slots[row + done].view(), out);
        ends[done++] = out.size();
      }
      row += done;
      ends = ends.subspan(done);
    }
  };
}

}  // namespace firesteel::core
#endif
