#include "sources/orc/summary.h"

#include "column/compare.h"
#include "formats/calendar.h"
#include "formats/decimals.h"
#include "formats/julian_calendar.h"

namespace firesteel::core::orc_files {
namespace {

/// The fields that the statistics of most types start with.
enum BoundsField : uint8_t { kLeast = 1, kGreatest, kSum };

/// A longer string is not noted itself, but as a bound that is cut short.
constexpr size_t kLongestBound = 1024;

bool ContinuesCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80U; }

std::string_view CutBelow(std::string_view text) {
  size_t size = kLongestBound;
  while (size > 0 && ContinuesCharacter(text[size])) --size;
  return text.substr(0, size);
}

/// Raises the last character whose last byte can be raised without spoiling its UTF-8.
std::optional<std::string> CutAbove(std::string_view text) {
  for (size_t size = kLongestBound; size > 0; --size) {
    const auto last = static_cast<uint8_t>(text[size - 1]);
    if (ContinuesCharacter(text[size]) || last == 0x7FU || last >= 0xBFU) continue;
    return std::string(text.substr(0, size - 1)) + static_cast<char>(last + 1);
  }
  return std::nullopt;
}

std::string DecimalText(Int128 unscaled, int scale) {
  char room[kMaxWrittenSize];
  return {room, WriteDecimal(unscaled, scale, room)};
}

}  // namespace

void Summary::Integers::Add(const Integers& other) {
  least = std::min(least, other.least);
  greatest = std::max(greatest, other.greatest);
  overflows = __builtin_add_overflow(sum, other.sum, &sum) || overflows || other.overflows;
}

void Summary::AddStringBounds(std::span<const StringRef> strings) {
  if (strings.empty()) return;
  const StringRef* least = strings.data();
  const StringRef* greatest = strings.data();
  for (const StringRef& text : strings) {
    if (SlotLess(text, *least)) least = &text;
    if (SlotLess(*greatest, text)) greatest = &text;
  }
  WidenStrings(least->view().substr(0, kLongestBound + 1), greatest->view().substr(0, kLongestBound + 1));
}

void Summary::WidenStrings(std::string_view least, std::string_view greatest) {
  if (!strings_.has_value()) strings_ = Strings{.least = std::string(least), .greatest = std::string(greatest)};
  if (least < strings_->least) strings_->least = least;
  if (greatest > strings_->greatest) strings_->greatest = greatest;
}

void Summary::Add(const Summary& other) {
  count_ += other.count_;
  has_null_ |= other.has_null_;
  integers_.Add(other.integers_);
  floats_.Add(other.floats_);
  if (other.strings_.has_value()) WidenStrings(other.strings_->least, other.strings_->greatest);
}

Message Summary::Encode(const orc::Type& type) const {
  enum Field : uint8_t {
    kCount = 1,
    kIntegers,
    kFloats,
    kStrings,
    kBooleans,
    kDecimals,
    kDates,
    kBinaries,
    kTimestamps,
    kHasNull,
    kLists = 12
  };
  const uint64_t sum[] = {static_cast<uint64_t>(integers_.sum)};
  Message noted;
  noted.Number(kCount, count_).Number(kHasNull, has_null_ ? 1 : 0);
  switch (type.getKind()) {
    case orc::STRUCT:
      return noted;
    case orc::LIST:
    case orc::MAP:
      return noted.Nest(kLists, EncodeLists());
    case orc::BOOLEAN:
      return noted.Nest(kBooleans, Message().Numbers(kOnlyField, sum));
    case orc::FLOAT:
    case orc::DOUBLE:
      return noted.Nest(kFloats, EncodeFloats());
    case orc::DECIMAL:
      return noted.Nest(kDecimals, EncodeDecimals(static_cast<int>(type.getScale())));
    case orc::DATE:
      return noted.Nest(kDates, EncodeIntegers(/*has_sum=*/false));
    case orc::TIMESTAMP:
      return noted.Nest(kTimestamps, EncodeTimestamps());
    case orc::BINARY:
      return noted.Nest(kBinaries, Message().Signed(kOnlyField, static_cast<int64_t>(integers_.sum)));
    case orc::STRING: {
      const std::optional<Message> strings = EncodeStrings();
      return strings.has_value() ? noted.Nest(kStrings, *strings) : noted;
    }
    default:
      return noted.Nest(kIntegers, EncodeIntegers(/*has_sum=*/FitsInt64(integers_.sum)));
  }
}

Message Summary::EncodeIntegers(bool has_sum) const {
  Message noted;
  if (has_sum) noted.Signed(kSum, static_cast<int64_t>(integers_.sum));
  if (count_ == 0) return noted;
  noted.Signed(kLeast, static_cast<int64_t>(integers_.least));
  return noted.Signed(kGreatest, static_cast<int64_t>(integers_.greatest));
}

Message Summary::EncodeFloats() const {
  Message noted;
  noted.Double(kSum, floats_.sum);
  if (count_ == 0) return noted;
  if (floats_.least > floats_.greatest)
    return noted.Double(kLeast, floats_.sum).Double(kGreatest, floats_.sum);  // NaN.
  // Readers differ on whether the two zeros are equal, so a bound of zero takes in both.
  noted.Double(kLeast, floats_.least == 0 ? -0.0 : floats_.least);
  return noted.Double(kGreatest, floats_.greatest == 0 ? 0.0 : floats_.greatest);
}

Message Summary::EncodeDecimals(int scale) const {
  Message noted;
  if (!integers_.overflows && FitsPrecision(integers_.sum, DataType::kMaxPrecision)) {
    noted.Text(kSum, DecimalText(integers_.sum, scale));
  }
  if (count_ == 0) return noted;
  return noted.Text(kLeast, DecimalText(integers_.least, scale))
      .Text(kGreatest, DecimalText(integers_.greatest, scale));
}

/// The integers are wall clocks in milliseconds. Readers take the greatest to last until the next one.
Message Summary::EncodeTimestamps() const {
  enum Field : uint8_t { kLeastClock = 3, kGreatestClock };
  // Java's offsets of zones before 1900 are not everyone's, so such bounds leave a day to spare.
  const auto spare = [](Int128 clock) {
    return clock * kMicrosPerMilli < kFirstAgreedInstant + kMicrosPerDay ? kMicrosPerDay / kMicrosPerMilli : 0;
  };
  Message noted;
  if (count_ == 0) return noted;
  noted.Signed(kLeastClock, static_cast<int64_t>(integers_.least - spare(integers_.least)));
  return noted.Signed(kGreatestClock, static_cast<int64_t>(integers_.greatest + spare(integers_.greatest)));
}

Message Summary::EncodeLists() const {
  Message noted;
  noted.Number(kSum, static_cast<uint64_t>(integers_.sum));
  if (count_ == 0) return noted;
  noted.Number(kLeast, static_cast<uint64_t>(integers_.least));
  return noted.Number(kGreatest, static_cast<uint64_t>(integers_.greatest));
}

std::optional<Message> Summary::EncodeStrings() const {
  enum Field : uint8_t { kLowerBound = 4, kUpperBound };
  Message noted;
  noted.Signed(kSum, static_cast<int64_t>(integers_.sum));
  if (!strings_.has_value()) return noted;
  const auto& [least, greatest] = *strings_;
  if (least.size() <= kLongestBound) {
    noted.Text(kLeast, least);
  } else {
    noted.Text(kLowerBound, CutBelow(least));
  }
  if (greatest.size() <= kLongestBound) return noted.Text(kGreatest, greatest);
  return CutAbove(greatest).transform([&](const std::string& bound) { return noted.Text(kUpperBound, bound); });
}

}  // namespace firesteel::core::orc_files
