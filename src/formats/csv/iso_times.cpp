#include "formats/csv/iso_times.h"

#include "base/simd_targets.h"
#include "formats/calendar.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/iso_times.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "formats/csv/field_words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::csv::HWY_NAMESPACE {
namespace {

constexpr size_t kDateSize = 10;
constexpr size_t kFractionDigits = 6;

/// Three numbers of two digits, as in "12-34-56".
struct Pairs {
  Words first;
  Words second;
  Words third;
  Words junk;  ///< Not zero if the text is anything else.
};

HWY_INLINE Pairs ReadPairs(Words word, uint8_t separator) {
  constexpr uint64_t kSeparatorPlaces = 0x0000'0100'0001'0000;
  const Words digits = hn::Xor(word, All(kZeros ^ (kSeparatorPlaces * (separator ^ '0'))));
  const Words pairs = hn::Add(hn::Add(hn::ShiftLeft<3>(digits), hn::ShiftLeft<1>(digits)), hn::ShiftRight<8>(digits));
  return {.first = hn::And(pairs, All(0xFF)),
          .second = hn::And(hn::ShiftRight<24>(pairs), All(0xFF)),
          .third = hn::And(hn::ShiftRight<48>(pairs), All(0xFF)),
          .junk = Excess(digits, All(kNines ^ (kSeparatorPlaces * 9)))};
}

struct Dates {
  Words days;  ///< From 0000-03-01 of the era before, so never negative.
  Flags is_valid;
};

constexpr int64_t kEpochDay = kDaysBeforeEpoch + kDaysPerEra;

/// As ToDays, with multiplications for its divisions. February 29 is declined.
HWY_INLINE Dates ReadDates(const Group& group) {
  constexpr uint64_t kDaysOver28 = 0x3BB'EECC;  // Two bits for each month, from month 0.
  const Pairs pairs = ReadPairs(group.WordsFrom(2), '-');
  const Words century = hn::ShiftLeft<48>(hn::Xor(group.WordsFrom(0), All(kZeros)));
  const Words month = pairs.second;
  const Words day_index = hn::Sub(pairs.third, All(1));
  const Words extra_days = hn::Shr(All(kDaysOver28), hn::ShiftLeft<1>(hn::And(month, All(15))));
  const Flags exists = hn::And(hn::Lt(hn::Sub(month, All(1)), All(kMonthsPerYear)),
                               hn::Lt(day_index, hn::Add(hn::And(extra_days, All(3)), All(28))));

  const Flags is_early = hn::Lt(month, All(3));
  const Words civil_year = hn::Add(Multiply32(CombineDigits(century), All(100)), pairs.first);
  const Words year = hn::Add(civil_year, hn::IfThenElse(is_early, All(399), All(400)));
  const Words from_march = hn::IfThenElse(is_early, hn::Add(month, All(9)), hn::Sub(month, All(3)));
  const Words day_of_year = hn::Add(hn::ShiftRight<5>(hn::Add(Multiply32(from_march, All(979)), All(15))), day_index);
  const Words centuries = hn::ShiftRight<19>(Multiply32(year, All(5243)));
  const Words leap_days = hn::Add(hn::Sub(hn::ShiftRight<2>(year), centuries), hn::ShiftRight<2>(centuries));
  return {.days = hn::Add(hn::Add(Multiply32(year, All(365)), leap_days), day_of_year),
          .is_valid = hn::AndNot(IsSet(hn::Or(pairs.junk, Excess(century, All(kNines)))), exists)};
}

void ParseDates(const FieldColumn& fields, int32_t* days, RowList& declined) {
  const hn::Rebind<uint32_t, WordTag> narrow;
  Decliner decliner(fields, declined);
  PaddedFences room{};
  for (GroupCursor rows(fields); rows.HasMore(); rows.Advance()) {
    const Group& group = rows.PaddedGroup(room);
    const Dates dates = ReadDates(group);
    const Flags accepted = hn::And(dates.is_valid, hn::Eq(group.Sizes(), All(kDateSize)));
    const Words values = hn::IfThenElseZero(accepted, hn::Sub(dates.days, All(kEpochDay)));
    hn::StoreU(hn::TruncateTo(narrow, values), narrow, reinterpret_cast<uint32_t*>(days) + rows.row());
    decliner.KeepOnly(accepted, rows.row());
  }
  decliner.Finish();
}

/// The microseconds after the seconds. `size` counts the point and the digits, and may be 0.
HWY_INLINE Words ReadFraction(const Group& group, Words size, Flags& is_valid) {
  constexpr uint64_t kPointAndZeros = kZeros ^ ('.' ^ '0');
  const Words unused = hn::Sub(All(kWordBytes), hn::Min(size, All(kFractionDigits + 1)));
  const Words text = hn::And(hn::Xor(group.WordsFrom(kIsoSecondsSize), All(kPointAndZeros)), BytesBefore(unused));
  const Flags has_size = hn::AndNot(hn::Eq(size, All(1)), hn::Lt(size, All(kFractionDigits + 2)));
  is_valid = hn::And(is_valid, hn::AndNot(IsSet(Excess(text, All(kNines ^ 9))), has_size));
  return CombineDigits(hn::ShiftLeft<8>(text));
}

void ParseTimes(const FieldColumn& fields, const TimeSpelling& spelling, int64_t* micros, RowList& declined) {
  uint64_t suffix = 0;
  std::ranges::copy(spelling.suffix, reinterpret_cast<char*>(&suffix) + kWordBytes - spelling.suffix.size());
  const Words suffix_size = All(spelling.suffix.size());
  const Words other_separator = All(spelling.is_plain ? ' ' : 'T');
  const Words fraction_limit = All(spelling.is_plain ? 1 : kWordBytes);
  Decliner decliner(fields, declined);
  PaddedFences room{};
  for (GroupCursor rows(fields); rows.HasMore(); rows.Advance()) {
    const Group& group = rows.PaddedGroup(room);
    const Dates dates = ReadDates(group);
    const Pairs time = ReadPairs(group.WordsFrom(kDateSize + 1), ':');
    const Words separator = hn::And(group.WordsFrom(kDateSize), All(0xFF));
    const Words fraction_size = hn::Sub(hn::Sub(group.Sizes(), suffix_size), All(kIsoSecondsSize));

    Flags accepted = hn::AndNot(IsSet(time.junk), hn::And(dates.is_valid, hn::Lt(fraction_size, fraction_limit)));
    accepted = hn::And(accepted, hn::Or(hn::Eq(separator, All(' ')), hn::Eq(separator, other_separator)));
    accepted =
        hn::And(accepted, hn::And(hn::Lt(time.first, All(24)), hn::Lt(hn::Max(time.second, time.third), All(60))));
    if (suffix != 0) {
      accepted =
          hn::And(accepted, hn::Eq(hn::AndNot(BytesBefore(suffix_size), group.WordsBefore(kWordBytes)), All(suffix)));
    }
    const Words hours = hn::Add(Multiply32(dates.days, All(24)), time.first);
    const Words seconds = hn::Add(Multiply32(time.second, All(60)), time.third);
    Words value = hn::Add(Multiply32(hours, All(kMicrosPerHour)), Multiply32(seconds, All(kMicrosPerSecond)));
    if (!hn::AllFalse(kWords, IsSet(fraction_size)))
      value = hn::Add(value, ReadFraction(group, fraction_size, accepted));
    value = hn::IfThenElseZero(accepted, hn::Sub(value, All(kEpochDay * kMicrosPerDay)));
    hn::StoreU(hn::BitCast(kLongs, value), kLongs, micros + rows.row());
    decliner.KeepOnly(accepted, rows.row());
  }
  decliner.Finish();
}

}  // namespace
}  // namespace firesteel::core::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::csv {

HWY_EXPORT(ParseDates);
HWY_EXPORT(ParseTimes);

void ParseIsoDates(const FieldColumn& fields, int32_t* days, RowList& declined) {
  HWY_DYNAMIC_DISPATCH(ParseDates)(fields, days, declined);
}

void ParseIsoTimes(const FieldColumn& fields, const TimeSpelling& spelling, int64_t* micros, RowList& declined) {
  HWY_DYNAMIC_DISPATCH(ParseTimes)(fields, spelling, micros, declined);
}

}  // namespace firesteel::core::csv
#endif
