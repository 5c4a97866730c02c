#include "sources/csv/column_parser.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "formats/intervals.h"
#include "sources/csv/iso_times.h"
#include "sources/csv/short_numbers.h"
#include "sources/csv/values.h"

namespace firesteel::core::csv {
namespace {

/// A column is converted in two passes. A quick one takes the usual spelling of a value and declines the rest, which
/// an exact one then reads.
template <typename T>
class TwoPasses {
 public:
  TwoPasses(const FieldColumn& fields, const ReadOptions& options, RowList& misfits)
      : fields_(fields), options_(options), misfits_(misfits), values_(Buffer::Allocate<T>(fields.size)) {}

  T* values() { return values_.mutable_data<T>(); }
  RowList& declined() { return declined_; }
  void set_bounds(Bounds bounds) { bounds_ = bounds; }

  void DeclineAll() {
    declined_.resize(fields_.size);
    std::ranges::iota(declined_, 0);
  }

  /// `parse` must decline the empty text.
  template <typename Parse>
  void ParseQuickly(Parse parse) {
    const char* const text = fields_.text->data();
    const uint32_t* fence = fields_.fences;
    const size_t stride = fields_.stride;
    const size_t rows = fields_.size;
    T* const slots = values();
    for (size_t row = 0; row < rows; ++row, fence += stride) {
      if (const auto value = parse(std::string_view(text + fence[0] + 1, text + fence[1]))) [[likely]] {
        slots[row] = static_cast<T>(*value);
      } else {
        declined_.push_back(static_cast<uint32_t>(row));
      }
    }
  }

  template <typename Parse>
  Vector Finish(const DataType& type, Parse parse) {
    for (const uint32_t row : declined_) {
      values()[row] = T{};
      if (fields_.IsNull(row)) {
        SetNull(row);
        continue;
      }
      // Spark makes a NULL of " 1". With no mode set, the value is kept.
      const std::string_view text = fields_[row];
      auto value = parse(text);
      const bool forgives_spaces = !value && options_.mode == Mode::kStrict;
      if (forgives_spaces) value = parse(Trim(text));
      if (value) {
        Set(row, static_cast<T>(*value));
        continue;
      }
      SetNull(row);
      if (!forgives_spaces || !Trim(text).empty()) misfits_.push_back(row);
    }
    if (bounds_ && bounds_->min > bounds_->max) bounds_.reset();
    return Vector::Flat(type, fields_.size, std::move(values_), std::move(nulls_), bounds_);
  }

 private:
  void Set(uint32_t row, T value) {
    values()[row] = value;
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t)) {
      if (bounds_) bounds_ = {std::min<int64_t>(bounds_->min, value), std::max<int64_t>(bounds_->max, value)};
    }
  }

  void SetNull(uint32_t row) {
    if (!nulls_.exists()) nulls_ = Buffer::Zeroed(fields_.size);
    nulls_.mutable_data()[row] = 1;
  }

  const FieldColumn& fields_;
  const ReadOptions& options_;
  RowList& misfits_;
  Buffer values_;
  Buffer nulls_;
  RowList declined_;
  std::optional<Bounds> bounds_;
};

class ColumnParser {
 public:
  ColumnParser(const FieldColumn& fields, const DataType& type, const ReadOptions& options, RowList& misfits)
      : fields_(fields), type_(type), options_(options), misfits_(misfits) {}

  template <typename T>
  Vector Integers() const {
    TwoPasses<T> passes = Start<T>();
    passes.set_bounds(ParseShortIntegers(fields_, passes.values(), passes.declined()));
    return passes.Finish(type_, [](std::string_view text) {
      const std::optional<int64_t> value = ParseInteger(text);
      return value && std::in_range<T>(*value) ? value : std::nullopt;
    });
  }

  template <typename T, auto kRead>
  Vector Fractions() const {
    TwoPasses<T> passes = Start<T>();
    const auto is_number = [](const std::string& word) { return !word.empty() && IsDigit(word.back()); };
    if (is_number(options_.nan_value) || is_number(options_.positive_infinity) ||
        is_number(options_.negative_infinity)) {
      passes.DeclineAll();
    } else {
      ParseShortFractions(fields_, passes.values(), passes.declined());
    }
    return passes.Finish(type_, [&](std::string_view text) { return kRead(text, options_); });
  }

  Vector Decimals() const {
    const auto read = [&](std::string_view text) { return ReadDecimal(text, type_, options_); };
    TwoPasses<int64_t> passes = Start<int64_t>();
    passes.set_bounds(ParseShortDecimals(fields_, type_, passes.values(), passes.declined()));
    if (type_.physical() == PhysicalType::kInt64) return passes.Finish(type_, read);
    if (std::ranges::all_of(passes.declined(), [&](uint32_t row) { return fields_.IsNull(row); })) {
      return Vector::Narrow(type_, passes.Finish(TypeId::kLong, read));
    }
    TwoPasses<Int128> wide = Start<Int128>();
    std::copy_n(passes.values(), fields_.size, wide.values());
    wide.declined() = std::move(passes.declined());
    return wide.Finish(type_, read);
  }

  Vector Booleans() const {
    TwoPasses<int8_t> passes = Start<int8_t>();
    passes.ParseQuickly([](std::string_view text) -> std::optional<bool> {
      // Setting this bit makes a letter lower case, and makes no other byte a letter.
      constexpr uint64_t kLowerCase = 0x2020'2020'2020'2020;
      constexpr uint64_t kTrue = 0x6575'7274;
      constexpr uint64_t kFalse = 0x65'736C'6166;
      uint64_t word = 0;
      std::memcpy(&word, text.data(), sizeof(word));
      word |= kLowerCase;
      const bool is_true = (text.size() == 4) & ((word & 0xFFFF'FFFF) == kTrue);
      const bool is_false = (text.size() == 5) & ((word & 0xFF'FFFF'FFFF) == kFalse);
      return is_true != is_false ? std::optional(is_true) : std::nullopt;
    });
    return passes.Finish(type_, ReadBoolean);
  }

  Vector Dates() const {
    TwoPasses<int32_t> passes = Start<int32_t>();
    if (!options_.date_format.pattern || options_.date_format.text == "yyyy-MM-dd") {
      passes.ParseQuickly(
          [](std::string_view text) { return text.size() == kIsoDateSize ? ReadIsoDate(text.data()) : std::nullopt; });
    } else {
      passes.DeclineAll();
    }
    return passes.Finish(type_, [&](std::string_view text) { return ReadDate(text, options_); });
  }

  Vector Timestamps() const {
    TwoPasses<int64_t> passes = Start<int64_t>();
    const bool has_zone = type_.Is(TypeId::kTimestamp);
    const TimeFormat& format = has_zone ? options_.timestamp_format : options_.timestamp_ntz_format;
    const bool has_plain_pattern = format.text == "yyyy-MM-dd HH:mm:ss";
    const TimeZone& zone = options_.zone;
    const bool is_utc = !has_zone || zone.id() == "UTC";
    if (format.pattern && !has_plain_pattern) {
      passes.DeclineAll();
    } else {
      passes.ParseQuickly([&](std::string_view text) -> std::optional<int64_t> {
        if (has_plain_pattern && (text.size() != kIsoSecondsSize || text[kIsoDateSize] != ' ')) return std::nullopt;
        const bool names_utc = has_zone && text.ends_with('Z');
        const std::optional<int64_t> local = ParseIsoLocalTime(text.substr(0, text.size() - (names_utc ? 1 : 0)));
        return !local || is_utc || names_utc ? local : zone.ToInstant(*local);
      });
    }
    const auto read = has_zone ? ReadTimestamp : ReadTimestampNtz;
    return passes.Finish(type_, [&](std::string_view text) { return read(text, options_); });
  }

  template <typename T>
  Vector Intervals() const {
    TwoPasses<T> passes = Start<T>();
    passes.DeclineAll();
    return passes.Finish(type_, [&](std::string_view text) { return ParseInterval(Trim(text), type_); });
  }

  /// Long strings point into the chunk, which they keep alive.
  Vector Strings() const {
    const size_t rows = fields_.size;
    Buffer values = Buffer::Allocate<StringRef>(rows);
    Buffer nulls = Buffer::Allocate(rows);
    auto* const slots = values.mutable_data<StringRef>();
    auto* const is_null = nulls.mutable_data<uint8_t>();
    const char* const text = fields_.text->data();
    const uint32_t* fence = fields_.fences;
    const size_t stride = fields_.stride;
    uint32_t longest = 0;
    for (size_t row = 0; row < rows; ++row, fence += stride) {
      const uint32_t size = fence[1] - fence[0] - 1;
      slots[row] = MakeString(text + fence[0] + 1, size);
      is_null[row] = static_cast<uint8_t>(size == 0);
      longest = std::max(longest, size);
    }
    if (fields_.nulls != nullptr) std::copy_n(fields_.nulls, rows, is_null);
    if (std::memchr(is_null, 1, rows) == nullptr) nulls = {};
    std::vector<Buffer> heap;
    if (longest > StringRef::kInlineSize) heap.push_back(*fields_.text);
    return Vector::Strings(type_, rows, std::move(values), std::move(nulls), std::move(heap));
  }

 private:
  /// As StringRef::FromPadded, but without a branch: lengths in a column of text are hard to predict.
  static StringRef MakeString(const char* text, uint32_t size) {
    static constexpr auto kKeptBytes = [] {
      std::array<std::array<uint64_t, 2>, StringRef::kInlineSize + 2> masks{};
      for (size_t kept = 0; kept <= StringRef::kInlineSize; ++kept) {
        const UInt128 mask = ((UInt128{1} << (8 * kept)) - 1) << 32U;
        masks[kept] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64U)};
      }
      masks.back() = {masks[StringRef::kPrefixSize][0], 0};
      return masks;
    }();
    std::array<uint64_t, 2> words{};
    std::memcpy(words.data(), text - sizeof(uint32_t), sizeof(words));
    const auto& mask = kKeptBytes[std::min<size_t>(size, StringRef::kInlineSize + 1)];
    const uint64_t pointer = reinterpret_cast<uintptr_t>(text) & -static_cast<uint64_t>(size > StringRef::kInlineSize);
    return std::bit_cast<StringRef>(std::array{(words[0] & mask[0]) | size, (words[1] & mask[1]) | pointer});
  }

  template <typename T>
  TwoPasses<T> Start() const {
    return {fields_, options_, misfits_};
  }

  const FieldColumn& fields_;
  const DataType& type_;
  const ReadOptions& options_;
  RowList& misfits_;
};

}  // namespace

bool IsCsvType(const DataType& type) {
  return !type.IsNested() && !type.Is(TypeId::kNull) && !type.Is(TypeId::kCalendarInterval);
}

Vector ParseColumn(const FieldColumn& fields, const DataType& type, const ReadOptions& options, RowList& misfits) {
  const ColumnParser parser(fields, type, options, misfits);
  if (type.IsIntegral()) return VisitIntegerType(type.physical(), [&]<typename T> { return parser.Integers<T>(); });
  switch (type.id()) {
    case TypeId::kBoolean:
      return parser.Booleans();
    case TypeId::kFloat:
      return parser.Fractions<float, ReadFloat>();
    case TypeId::kDouble:
      return parser.Fractions<double, ReadDouble>();
    case TypeId::kDecimal:
      return parser.Decimals();
    case TypeId::kDate:
      return parser.Dates();
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return parser.Timestamps();
    case TypeId::kYearMonthInterval:
      return parser.Intervals<int32_t>();
    case TypeId::kDayTimeInterval:
      return parser.Intervals<int64_t>();
    default:
      return parser.Strings();
  }
}

}  // namespace firesteel::core::csv
