#include "formats/json/grid.h"

#include <cstring>

#include "base/simd_targets.h"
#include "formats/json/escapes.h"
#include "formats/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/grid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint8_t, 64> kLong;
constexpr hn::CappedTag<uint8_t, MemberLead::kHeadBytes> kShort;
constexpr size_t kShortBytes = MemberLead::kHeadBytes;
constexpr uint32_t kFirstPlace = 64;

template <typename Tag>
HWY_INLINE auto LoadBytes(Tag tag, const char* text) {
  return hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text));
}

HWY_INLINE size_t FirstBit(uint64_t bits) { return hwy::Num0BitsBelowLS1Bit_Nonzero64(bits); }

HWY_INLINE bool StartsWith(const char* text, const char* end, const MemberLead& lead) {
  uint64_t same = 0;
  for (size_t lane = 0; lane < kShortBytes; lane += hn::MaxLanes(kShort)) {
    const auto is_same = hn::Eq(LoadBytes(kShort, text + lane), LoadBytes(kShort, lead.head.data() + lane));
    same |= hn::BitsFromMask(kShort, is_same) << lane;
  }
  if ((~same & lead.head_mask) != 0) return false;
  const size_t size = lead.text.size();
  // With a blank after it, it is only the start of a longer lead.
  return (HWY_LIKELY(size <= kShortBytes) || std::string_view(text, end).starts_with(lead.text)) && text[size] != ' ';
}

/// A bit for each of the next bytes that is not a digit. All later bits are set.
HWY_INLINE uint64_t NonDigits(const char* text) {
  uint64_t bits = ~uint64_t{0} << kShortBytes;
  for (size_t lane = 0; lane < kShortBytes; lane += hn::MaxLanes(kShort)) {
    const auto values = hn::Sub(LoadBytes(kShort, text + lane), hn::Set(kShort, '0'));
    bits |= hn::BitsFromMask(kShort, hn::Gt(values, hn::Set(kShort, 9))) << lane;
  }
  return bits;
}

/// The next quote, backslash or control character. With kCopies, the text before it goes to `out`, which advances.
template <bool kCopies>
HWY_INLINE const char* FindStringStop(const char* next, char*& out) {
  while (true) {
    const auto bytes = LoadBytes(kLong, next);
    const auto marks = hn::Or(hn::Eq(bytes, hn::Set(kLong, '"')), hn::Eq(bytes, hn::Set(kLong, '\\')));
    const uint64_t stops = hn::BitsFromMask(kLong, hn::Or(marks, hn::Lt(bytes, hn::Set(kLong, ' '))));
    if constexpr (kCopies) hn::StoreU(bytes, kLong, reinterpret_cast<uint8_t*>(out));
    if (stops != 0) {
      if constexpr (kCopies) out += FirstBit(stops);
      return next + FirstBit(stops);
    }
    next += hn::MaxLanes(kLong);
    if constexpr (kCopies) out += hn::MaxLanes(kLong);
  }
}

/// A value and the place after it, which is nullptr if the value could not be read.
struct Found {
  const char* after = nullptr;
  JsonCell cell{};
};

class Scanner {
 public:
  explicit Scanner(const JsonGrid::Work& work) : work_(work), text_(work.text.data()) {}

  HWY_INLINE bool ReadAll() const {
    JsonCell* row = work_.cells;
    for (const std::string_view record : work_.records) {
      if (record.empty()) continue;
      if (!ReadObject(record.data(), record.data() + record.size(), row)) return false;
      row += work_.width;
    }
    return true;
  }

 private:
  /// Loads may reach past `end`, so each step is checked against it afterwards.
  HWY_INLINE bool ReadObject(const char* next, const char* end, JsonCell* row) const {
    for (MemberLead* lead = &work_.leads.start();;) {
      if (HWY_LIKELY(StartsWith(next, end, *lead->next))) {
        lead = lead->next;
      } else if (lead = work_.leads.Follow(*lead, {next, end}); lead == nullptr) {
        return false;
      }
      next += lead->text.size();
      const uint32_t field = lead->field;
      if (field == MemberLead::kEnd) return next == end || (next < end && IsBlank(next, end));
      if (next >= end) return false;
      const Found value = ReadValue(next, end);
      next = value.after;
      if (next == nullptr || next >= end) return false;
      if (field == MemberLead::kOtherKey) {
        work_.has_other_keys = true;
        continue;
      }
      if (row[field].tag != static_cast<uint32_t>(CellKind::kAbsent)) return false;
      row[field] = value.cell;
      work_.kinds[field] |= CellKinds(value.cell.kind());
    }
  }

  static bool IsBlank(const char* begin, const char* end) {
    return std::string_view(begin, end).find_first_not_of(" \t\r") == std::string_view::npos;
  }

  HWY_INLINE JsonCell Cell(const char* begin, const char* end, CellKind kind) const {
    return {static_cast<uint32_t>(begin - text_ - 1), static_cast<uint32_t>(end - text_), static_cast<uint32_t>(kind)};
  }

  /// What follows a number or a word is checked as part of the next lead.
  HWY_INLINE Found ReadValue(const char* begin, const char* end) const {
    const char first = *begin;
    Found found;
    if (first == '"') {
      char* unused = nullptr;
      const char* const stop = FindStringStop<false>(begin + 1, unused);
      found = *stop == '"' ? Found{stop + 1, Cell(begin + 1, stop, CellKind::kString)} : Unescape(begin + 1, end);
    } else if (IsDigit(first) || first == '-') {
      found = ReadNumber(begin);
    } else if (std::memcmp(begin, "null", 4) == 0) {
      found = {begin + 4, Cell(begin, begin, CellKind::kNull)};
    } else if (std::memcmp(begin, "true", 4) == 0) {
      found = {begin + 4, Cell(begin, begin + 4, CellKind::kTrue)};
    } else if (std::memcmp(begin, "false", 5) == 0) {
      found = {begin + 5, Cell(begin, begin + 5, CellKind::kFalse)};
    }
    return HWY_LIKELY(found.after != nullptr) ? found : ReadOnTape(begin, end);
  }

  HWY_INLINE Found ReadNumber(const char* begin) const {
    constexpr size_t kMostIntegerBytes = 18;
    const auto sign = static_cast<size_t>(*begin == '-');
    const uint64_t stops = NonDigits(begin) & ~uint64_t{sign};
    const size_t whole = FirstBit(stops);
    const bool has_point = begin[whole] == '.';
    const size_t size = has_point ? FirstBit(stops & (stops - 1)) : whole;
    // Only 0, 0.5 and -0.5 start with a zero.
    const bool has_odd_zero = (begin[sign] == '0') & (whole != 1 + (has_point ? sign : 0));
    const bool is_odd = has_odd_zero | (whole == sign) | (size == whole + 1) | ((begin[size] | ' ') == 'e') |
                        (size > (has_point ? kShortBytes - 1 : kMostIntegerBytes));
    if (HWY_UNLIKELY(is_odd)) return {};
    return {begin + size, Cell(begin, begin + size, has_point ? CellKind::kFraction : CellKind::kInteger)};
  }

  /// A string only shrinks, so it can take the same place in the second buffer.
  HWY_INLINE Found Unescape(const char* begin, const char* end) const {
    if (!work_.unescaped.exists()) work_.unescaped = Buffer::Allocate(work_.text.size());
    char* const copy = work_.unescaped.mutable_data() + (begin - text_);
    char* out = copy;
    const char* next = FindStringStop<true>(begin, out);
    while (*next != '"') {
      next = *next == '\\' && next < end ? ReadStandardEscape(next, end, out) : nullptr;
      if (next == nullptr) return {};
      next = FindStringStop<true>(next, out);
    }
    return {next + 1, Cell(begin, begin + (out - copy), CellKind::kUnescaped)};
  }

  HWY_INLINE Found ReadOnTape(const char* begin, const char* end) const {
    const JsonTape::Member member = work_.tape.AddMember({begin, end});
    return {
        member.after,
        {kFirstPlace, kFirstPlace + 1, static_cast<uint32_t>(CellKind::kOnTape) + static_cast<uint32_t>(member.place)}};
  }

  const JsonGrid::Work work_;
  const char* const text_;
};

bool ReadRecords(const JsonGrid::Work& work) {
  std::fill_n(work.cells, work.records.size() * work.width,
              JsonCell{kFirstPlace, kFirstPlace + 1, static_cast<uint32_t>(CellKind::kAbsent)});
  return Scanner(work).ReadAll();
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(ReadRecords);

bool JsonGrid::Read(const Buffer& text, std::span<const std::string_view> records) {
  // Records that have few of very many fields would leave nearly all cells empty.
  const auto bytes = static_cast<size_t>(records.back().data() + records.back().size() - records.front().data());
  if (records.size() * width_ > bytes + width_) return false;

  text_ = &text;
  tape_.Clear();
  if (!unescaped_.IsUnshared() || unescaped_.size() < text.size()) unescaped_ = {};
  cells_.resize(records.size() * width_);
  kinds_.assign(width_, 0);
  has_other_keys_ = false;
  record_of_row_.resize(records.size());
  size_t rows = 0;
  for (uint32_t record = 0; record < records.size(); ++record) {
    if (!records[record].empty()) record_of_row_[rows++] = record;
  }
  record_of_row_.resize(rows);
  return rows > 0 && HWY_DYNAMIC_DISPATCH(ReadRecords)({text, records, width_, leads_, tape_, unescaped_, cells_.data(),
                                                        kinds_.data(), has_other_keys_});
}

csv::FieldColumn JsonGrid::Column(size_t field) const {
  constexpr size_t kWordsInCell = sizeof(JsonCell) / sizeof(uint32_t);
  return {.text = text_, .fences = &cells_[field].before, .stride = kWordsInCell * width_, .size = rows()};
}

const JsonNode* JsonGrid::NodeOf(const JsonCell& cell, JsonNode& room) const {
  constexpr auto kKinds =
      std::to_array({JsonKind::kNull, JsonKind::kNull, JsonKind::kTrue, JsonKind::kFalse, JsonKind::kInteger,
                     JsonKind::kFraction, JsonKind::kString, JsonKind::kString});
  const CellKind kind = cell.kind();
  if (kind == CellKind::kAbsent) return nullptr;
  if (kind == CellKind::kOnTape) return &tape_[cell.tag - static_cast<uint32_t>(kind)];
  room.bytes = (kind == CellKind::kUnescaped ? unescaped_ : *text_).data() + cell.before + 1;
  room.size = cell.end - cell.before - 1;
  room.kind = kKinds[cell.tag];
  return &room;
}

}  // namespace firesteel::core
#endif
