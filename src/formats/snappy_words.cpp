#include "formats/snappy_words.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/snappy_words.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The work is cut into loops with short chains of dependent instructions, so that the processor overlaps their turns.
HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using ByteLanes = hn::CappedTag<uint8_t, 64>;
using StepLanes = hn::Repartition<uint32_t, ByteLanes>;
using Bytes = hn::Vec<ByteLanes>;
using Numbers = hn::Vec<StepLanes>;
constexpr ByteLanes kBytes;
constexpr StepLanes kSteps;
constexpr size_t kWordBytes = sizeof(uint64_t);
constexpr size_t kVector = hn::MaxLanes(kBytes);
/// A step takes at most eight bytes, so one that starts in a window lies in the vector that starts there.
constexpr size_t kWindow = kVector - 8;
constexpr size_t kStepsInWindow = hn::MaxLanes(kSteps);
constexpr size_t kMostWindows = 32;
constexpr size_t kMostSteps = kMostWindows * kStepsInWindow;

Bytes All(size_t byte) { return hn::Set(kBytes, static_cast<uint8_t>(byte)); }
Numbers Each(size_t number) { return hn::Set(kSteps, static_cast<uint32_t>(number)); }
Bytes At(Bytes table, Bytes places) {
  return hn::TableLookupLanes(table, hn::IndicesFromVec(kBytes, hn::And(places, All(kVector - 1))));
}

/// What each byte of a window would mean if a step started there.
struct Guesses {
  Bytes copies;  ///< The place after its literal.
  Bytes sizes;
  Bytes after;  ///< The place of the next step; its own, if it is none.
};

Guesses Guess(Bytes tags) {
  const Bytes lanes = hn::Iota(kBytes, 0);
  const Bytes kinds = hn::And(tags, All(3));
  const Bytes high = hn::ShiftRight<2>(tags);
  const auto is_short_literal = hn::Eq(hn::And(tags, All(12)), tags);
  const Bytes literal_sizes = hn::IfThenElseZero(is_short_literal, hn::Add(high, All(1)));
  const Bytes copies = hn::IfThenElse(is_short_literal, hn::Add(high, hn::Add(lanes, All(2))), lanes);
  const Bytes copy_sizes = hn::IfThenElse(hn::Eq(kinds, All(1)), hn::Add(hn::And(high, All(7)), All(4)),
                                          hn::IfThenElse(hn::Eq(kinds, All(2)), hn::Add(high, All(1)), All(64)));
  const Bytes both_sizes = hn::Add(literal_sizes, At(copy_sizes, copies));
  const auto has_copy = hn::Le(both_sizes, All(kWordBytes));
  return {copies, hn::IfThenElse(has_copy, both_sizes, literal_sizes),
          hn::IfThenElse(has_copy, At(hn::Add(kinds, hn::Add(lanes, All(1))), copies), copies)};
}

/// Four lanes for each step: those of step n make n jumps, one power of two at a time. Jumps end beyond the window.
Bytes Starts(Bytes jumps, size_t entry) {
  Bytes starts = All(entry);
#pragma unroll
  for (size_t lane = 4; lane < kVector; lane *= 2) {
    starts = hn::IfThenElse(hn::TestBit(hn::Iota(kBytes, 0), All(lane)), At(jumps, starts), starts);
    jumps = At(jumps, jumps);
  }
  return starts;
}

/// Where a window's last step leads, or else the place of the first that cannot be made here.
size_t Exit(Bytes jumps, size_t entry) {
#pragma unroll
  for (size_t made = 1; made < kStepsInWindow; made *= 2) jumps = At(jumps, jumps);
  std::array<uint8_t, kVector> exits;
  hn::StoreU(jumps, kBytes, exits.data());
  return exits[entry];
}

/// The steps of one window.
struct Steps {
  Numbers distances;  ///< 0 for a lone literal.
  Numbers sizes;
  Numbers literals;
  Numbers literal_masks;
  hn::Mask<StepLanes> exist;
  hn::Mask<StepLanes> overlap;  ///< Their copies read what they themselves make.
};

Steps Describe(Bytes bytes, const Guesses& guesses, Bytes starts) {
  const auto as_numbers = [](Bytes lanes) { return hn::BitCast(kSteps, lanes); };
  const Bytes byte_in_step = hn::And(hn::Iota(kBytes, 0), All(3));
  const Bytes copies = At(guesses.copies, starts);
  const Bytes after = At(guesses.after, starts);
  const Numbers sizes = hn::And(as_numbers(At(guesses.sizes, starts)), Each(0xFF));
  const Bytes copy_places = hn::Add(copies, byte_in_step);
  const Numbers copy = as_numbers(hn::IfThenElseZero(hn::Lt(copy_places, after), At(bytes, copy_places)));
  const Numbers in_tag = hn::IfThenElseZero(hn::TestBit(copy, Each(1)), hn::ShiftLeft<3>(hn::And(copy, Each(0xE0))));
  const Numbers distances = hn::Or(hn::ShiftRight<8>(copy), in_tag);
  const Bytes literal_places = hn::Add(starts, hn::Add(byte_in_step, All(1)));
  const auto is_literal = hn::Lt(literal_places, copies);
  const auto exist =
      hn::And(hn::Lt(as_numbers(starts), as_numbers(All(kWindow))), hn::Ne(as_numbers(after), as_numbers(starts)));
  return {.distances = distances,
          .sizes = sizes,
          .literals = as_numbers(hn::IfThenElseZero(is_literal, At(bytes, literal_places))),
          .literal_masks = as_numbers(hn::VecFromMask(kBytes, is_literal)),
          .exist = exist,
          .overlap = hn::And(hn::And(exist, hn::Ne(copy, Each(0))), hn::Lt(distances, sizes))};
}

/// Sorted numbers each copy the one before, so each would wait for its store. They can as well copy its source.
Numbers ShortenChains(const Steps& steps) {
  Numbers distances = steps.distances;
  const auto copy_last_word = hn::Eq(distances, Each(kWordBytes));
  if (hn::CountTrue(kSteps, copy_last_word) < kStepsInWindow / 2) return distances;
  const auto can_skip = hn::And(hn::Eq(hn::Slide1Up(kSteps, steps.sizes), Each(kWordBytes)),
                                hn::Le(hn::Slide1Up(kSteps, steps.literal_masks), steps.literal_masks));
  Numbers goes_on = hn::VecFromMask(kSteps, hn::And(copy_last_word, can_skip));
#pragma unroll
  for (size_t back = 1; back < kStepsInWindow; back *= 2) {
    distances = hn::Add(distances, hn::And(goes_on, hn::SlideUpLanes(kSteps, distances, back)));
    goes_on = hn::And(goes_on, hn::SlideUpLanes(kSteps, goes_on, back));
  }
  return distances;
}

class Words {
 public:
  /// Gives the bytes that the steps take.
  size_t Find(const uint8_t* in, size_t windows) {
    const auto load = [in](size_t window) { return hn::LoadU(kBytes, in + (window * kWindow)); };
    for (size_t window = 0; window < windows; ++window) guesses_[window] = Guess(load(window));
    const size_t end = Follow(windows);
    size_t count = 0;
    for (size_t window = 0; window * kWindow < end && window < windows; ++window) {
      const Steps steps = Describe(load(window), guesses_[window], starts_[window]);
      hn::StoreU(ShortenChains(steps), kSteps, &distances_[count]);
      hn::StoreU(steps.sizes, kSteps, &sizes_[count]);
      hn::StoreU(steps.literals, kSteps, &literals_[count]);
      hn::StoreU(steps.literal_masks, kSteps, &literal_masks_[count]);
      if (const intptr_t first = hn::FindFirstTrue(kSteps, steps.overlap); first >= 0) [[unlikely]] {
        count_ = count + first;
        return (window * kWindow) + hn::ExtractLane(starts_[window], 4 * first);
      }
      count += hn::CountTrue(kSteps, steps.exist);
    }
    count_ = count;
    return end;
  }

  /// Whether every step reads only what `done` bytes and the steps before it have made.
  bool ReadWithin(size_t done) const {
    if (done > UINT16_MAX) return true;
    for (size_t step = 0; step < count_; done += sizes_[step++]) {
      if (distances_[step] > done) return false;
    }
    return true;
  }

  /// Gives the bytes made.
  size_t Make(uint8_t* const first) const {
    const size_t count = count_;
    uint8_t* out = first;
#pragma unroll 4
    for (size_t step = 0; step < count; ++step) {
      uint64_t word = 0;
      std::memcpy(&word, out - distances_[step], kWordBytes);
      word = (word & ~uint64_t{literal_masks_[step]}) | literals_[step];
      std::memcpy(out, &word, kWordBytes);
      out += sizes_[step];
    }
    return out - first;
  }

 private:
  /// Notes where the steps start, and gives where they end. Only `entry` depends on the window before.
  size_t Follow(size_t windows) {
    const Bytes lanes = hn::Iota(kBytes, 0);
    size_t entry = 0;
    for (size_t window = 0; window < windows; ++window, entry -= kWindow) {
      const Bytes jumps = hn::IfThenElse(hn::Lt(lanes, All(kWindow)), guesses_[window].after, lanes);
      starts_[window] = Starts(jumps, entry);
      entry = Exit(jumps, entry);
      if (entry < kWindow) return (window * kWindow) + entry;
    }
    return (windows * kWindow) + entry;
  }

  std::array<Guesses, kMostWindows> guesses_;
  std::array<Bytes, kMostWindows> starts_;
  size_t count_ = 0;
  std::array<uint32_t, kMostSteps> distances_;
  std::array<uint32_t, kMostSteps> sizes_;
  std::array<uint32_t, kMostSteps> literals_;
  std::array<uint32_t, kMostSteps> literal_masks_;
};

SnappyProgress DecodeWords(std::span<const uint8_t> in, std::span<uint8_t> out, size_t done) {
  if (in.size() < kVector) return {};
  const size_t room = (out.size() - done) / (kStepsInWindow * kWordBytes);
  const size_t windows = std::min({kMostWindows, ((in.size() - kVector) / kWindow) + 1, room});
  Words words;
  const size_t read = words.Find(in.data(), windows);
  if (!words.ReadWithin(done)) return {};
  return {
      .read = read, .written = words.Make(out.data() + done), .may_go_on = windows > 0 && read >= windows * kWindow};
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(DecodeWords);

SnappyProgress DecodeSnappyWords(std::span<const uint8_t> in, std::span<uint8_t> out, size_t done) {
  return HWY_DYNAMIC_DISPATCH(DecodeWords)(in, out, done);
}

}  // namespace firesteel::core
#endif
