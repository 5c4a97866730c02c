#include "formats/csv/column_parser.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "formats/csv/iso_times.h"
#include "formats/csv/short_numbers.h"
#include "formats/csv/string_slots.h"
#include "formats/intervals.h"
#include "formats/record_values.h"

namespace firesteel::core::csv {
namespace {

void ListAllRows(const FieldColumn& fields, RowList& rows) {
  rows.resize(fields.size);
  std::ranges::iota(rows, 0);
}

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

  void DeclineAll() { ListAllRows(fields_, declined_); }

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
      const bool forgives_spaces = !value && options_.mode == ParseMode::kStrict;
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

/// The "Z" or "+01:00" that ends a timestamp, or nothing.
std::string_view OffsetSuffix(std::string_view text) {
  const std::string_view suffix = text.substr(std::min(text.find_first_of("Z+-", kIsoSecondsSize), text.size()));
  const bool is_offset =
      suffix == "Z" || (suffix.size() > 1 && suffix.size() <= sizeof(uint64_t) && IsDigit(suffix[1]));
  return is_offset && TimeZone::Find(suffix) ? suffix : "";
}

/// The wall clocks lie within the years 0 to 9999.
void ToInstants(const TimeZone& zone, std::span<int64_t> times) {
  if (zone.id() == "UTC" || zone.id() == "Etc/UTC") return;
  for (int64_t& time : times) {
    const int32_t offset = zone.OffsetAt(time - kMicrosPerDay);
    const bool is_steady = offset == zone.OffsetAt(time + kMicrosPerDay);
    time = is_steady ? time - (offset * kMicrosPerSecond) : zone.ToInstant(time).value_or(0);
  }
}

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
    // Setting this bit makes a letter lower case, and makes no other byte a letter.
    constexpr uint64_t kLowerCase = 0x2020'2020'2020'2020;
    constexpr uint64_t kTrue = 0x6575'7274;
    constexpr uint64_t kFalse = 0x65'736C'6166;
    for (uint32_t row = 0; row < fields_.size; ++row) {
      const std::string_view text = fields_[row];
      uint64_t word = 0;
      std::memcpy(&word, text.data(), sizeof(word));
      const uint64_t is_true = 1 - (text.size() % 2);  // Four letters, not five.
      const uint64_t wanted = kFalse ^ ((kFalse ^ kTrue) * is_true);
      passes.values()[row] = static_cast<int8_t>(is_true);
      const bool matches = ((word | kLowerCase) ^ wanted) << (24 + (8 * is_true)) == 0;
      if (text.size() / 2 != 2 || !matches) passes.declined().push_back(row);
    }
    return passes.Finish(type_, ReadBoolean);
  }

  Vector Dates() const {
    TwoPasses<int32_t> passes = Start<int32_t>();
    ParseUsualDates(fields_, options_, passes.values(), passes.declined());
    return passes.Finish(type_, [&](std::string_view text) { return ReadDate(text, options_); });
  }

  Vector Timestamps() const {
    TwoPasses<int64_t> passes = Start<int64_t>();
    ParseUsualTimestamps(fields_, type_, options_, passes.values(), passes.declined());
    const auto read = type_.Is(TypeId::kTimestamp) ? ReadTimestamp : ReadTimestampNtz;
    return passes.Finish(type_, [&](std::string_view text) { return read(text, options_); });
  }

  Vector CalendarIntervals() const {
    TwoPasses<Int128> passes = Start<Int128>();
    passes.DeclineAll();
    return passes.Finish(type_, [](std::string_view text) {
      return ParseMultiUnitInterval(text).transform([](const MultiUnitInterval& read) { return read.value.Pack(); });
    });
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
    Buffer values = Buffer::Allocate<StringRef>(rows + kSpareStringSlots);
    const Bounds sizes = MakeStringSlots(fields_, values.mutable_data<StringRef>());
    Buffer nulls;
    if (sizes.min == 0) {
      nulls = Buffer::Allocate(rows);
      auto* const is_null = nulls.mutable_data<uint8_t>();
      for (size_t row = 0; row < rows; ++row) is_null[row] = static_cast<uint8_t>(fields_.IsNull(row));
    }
    std::vector<Buffer> heap;
    if (std::cmp_greater(sizes.max, StringRef::kInlineSize)) heap.push_back(*fields_.text);
    return Vector::Strings(type_, rows, std::move(values), std::move(nulls), std::move(heap));
  }

 private:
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
  return !type.IsNested() && !type.Is(TypeId::kNull) && !type.Is(TypeId::kCalendarInterval) &&
         !type.Is(TypeId::kVariant) && !type.Is(TypeId::kTime);
}

void ParseUsualDates(const FieldColumn& fields, const ValueOptions& options, int32_t* days, RowList& declined) {
  if (options.date_format.pattern && options.date_format.text != "yyyy-MM-dd") return ListAllRows(fields, declined);
  ParseIsoDates(fields, days, declined);
}

void ParseUsualTimestamps(const FieldColumn& fields, const DataType& type, const ValueOptions& options, int64_t* micros,
                          RowList& declined) {
  const bool is_instant = type.Is(TypeId::kTimestamp);
  const TimeFormat& format = is_instant ? options.timestamp_format : options.timestamp_ntz_format;
  if (format.pattern && format.text != "yyyy-MM-dd HH:mm:ss") return ListAllRows(fields, declined);
  // The rows that name the same offset as the first are taken.
  const std::string_view offset = is_instant && !format.pattern ? OffsetSuffix(fields[0]) : "";
  ParseIsoTimes(fields, {.is_plain = format.pattern.has_value(), .suffix = offset}, micros, declined);
  if (is_instant) ToInstants(offset.empty() ? options.zone : TimeZone::Named(offset), {micros, fields.size});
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
    case TypeId::kCalendarInterval:
      return parser.CalendarIntervals();
    case TypeId::kYearMonthInterval:
      return parser.Intervals<int32_t>();
    case TypeId::kDayTimeInterval:
      return parser.Intervals<int64_t>();
    default:
      return parser.Strings();
  }
}

}  // namespace firesteel::core::csv
