#include "sources/parquet/value_encoder.h"

#include <parquet/schema.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/time_units.h"
#include "column/compare.h"
#include "formats/calendar.h"
#include "sources/parquet/library.h"
#include "sources/parquet/slots.h"
#include "sources/value_dictionary.h"

namespace firesteel::core::parquet_files {
namespace {

void AppendStrings(std::span<const StringRef> strings, PageBytes& out) {
  size_t bytes = strings.size() * sizeof(uint32_t);
  for (const StringRef& text : strings) bytes += text.size();
  char* next = Extend(out, bytes);
  for (const StringRef& text : strings) {
    std::memcpy(next, &text, sizeof(text));  // A slot starts with the size, and then a short string's bytes.
    if (!text.is_inline()) std::memcpy(next + sizeof(uint32_t), text.view().data(), text.size());
    next += sizeof(uint32_t) + text.size();
  }
}

void AppendInt96(std::span<const int64_t> instants, PageBytes& out) {
  char* next = Extend(out, instants.size() * kInt96Bytes);
  for (const int64_t micros : instants) {
    const int64_t nanos = TimeOfDay(micros) * kNanosPerMicro;
    const auto day = static_cast<uint32_t>(DayOf(micros) + kJulianDayOfEpoch);
    std::memcpy(next, &nanos, sizeof(nanos));
    std::memcpy(next + sizeof(nanos), &day, sizeof(day));
    next += kInt96Bytes;
  }
}

/// The `width` lowest bytes of each, the highest of them first.
template <typename T>
void AppendBigEndian(std::span<const T> numbers, size_t width, PageBytes& out) {
  char* next = Extend(out, numbers.size() * width);
  for (const Int128 number : numbers) {
    const UInt128 word = std::byteswap(static_cast<UInt128>(number) << (8 * (sizeof(UInt128) - width)));
    std::memcpy(next, &word, sizeof(word));
    next += width;
  }
}

/// A boolean takes a byte, as it does in statistics.
template <typename T>
void AppendPlain(std::span<const T> values, const pq::ColumnDescriptor& leaf, PageBytes& out) {
  if (values.empty()) return;
  if constexpr (std::is_same_v<T, StringRef>) return AppendStrings(values, out);
  if constexpr (std::is_same_v<T, int64_t>) {
    if (leaf.physical_type() == pq::Type::INT96) return AppendInt96(values, out);
  }
  if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, Int128>) {
    if (leaf.physical_type() == pq::Type::FIXED_LEN_BYTE_ARRAY) return AppendBigEndian(values, leaf.type_length(), out);
  }
  std::memcpy(Extend(out, values.size_bytes()), values.data(), values.size_bytes());
}

/// The least and the greatest of some values.
template <typename T>
class Extremes {
 public:
  void Add(std::span<const T> values) {
    if (values.empty()) return;
    T least = values.front();
    T greatest = values.front();
    bool has_nan = false;
    for (const T& value : values) {
      least = Less(value, least) ? value : least;
      greatest = Less(greatest, value) ? value : greatest;
      if constexpr (std::is_floating_point_v<T>) has_nan |= std::isnan(value);
    }
    is_unbounded_ |= has_nan;
    Widen(least, greatest);
  }

  void Add(const Extremes& other) {
    is_unbounded_ |= other.is_unbounded_;
    if (other.ends_.has_value()) Widen(Slot(other.ends_->first), Slot(other.ends_->second));
  }

  pq::EncodedStatistics Encode(const pq::ColumnDescriptor& leaf) const {
    pq::EncodedStatistics noted;
    if (is_unbounded_ || !ends_.has_value() || leaf.sort_order() == pq::SortOrder::UNKNOWN) return noted;
    noted.set_min(EncodeBound(ends_->first, /*zero=*/-0.0F, leaf));
    noted.set_max(EncodeBound(ends_->second, /*zero=*/0.0F, leaf));
    return noted;
  }

 private:
  static constexpr bool kHasStrings = std::is_same_v<T, StringRef>;
  static constexpr size_t kLongestBound = 4096;
  using Kept = std::conditional_t<kHasStrings, std::string, T>;

  static T Slot(const Kept& kept) { return T(kept); }

  static bool Less(const T& left, const T& right) {
    if constexpr (kHasStrings) {
      return SlotLess(left, right);
    } else {
      return left < right;
    }
  }

  /// Readers differ on whether the two zeros are equal, so a bound of zero takes in both.
  static std::string EncodeBound(Kept bound, float zero, const pq::ColumnDescriptor& leaf) {
    if constexpr (kHasStrings) {
      return bound;
    } else {
      if constexpr (std::is_floating_point_v<T>) bound = bound == 0 ? zero : bound;
      PageBytes bytes;
      AppendPlain<T>({&bound, 1}, leaf, bytes);
      return {bytes.begin(), bytes.end()};
    }
  }

  void Widen(T least, T greatest) {
    if (ends_.has_value()) {
      least = std::min(least, Slot(ends_->first), Less);
      greatest = std::max(greatest, Slot(ends_->second), Less);
    }
    if constexpr (kHasStrings) {
      is_unbounded_ |= std::max(least.size(), greatest.size()) > kLongestBound;
      if (!is_unbounded_) ends_ = std::pair<Kept, Kept>(least.view(), greatest.view());
    } else {
      ends_ = {least, greatest};
    }
  }

  std::optional<std::pair<Kept, Kept>> ends_;
  /// Bounds cannot include NaN, which Spark counts as the greatest number: it would skip the rows that have one.
  bool is_unbounded_ = false;
};

template <typename T>
class TypedEncoder final : public ValueEncoder {
 public:
  TypedEncoder(const pq::ColumnDescriptor& leaf, size_t most_dictionary_bytes)
      : leaf_(leaf), most_dictionary_bytes_(kHasBooleans ? 0 : most_dictionary_bytes) {}

  bool uses_dictionary() const override { return most_dictionary_bytes_ > 0; }
  size_t PageSize() const override { return plain_.size() + (indices_.size() * IndexWidth() / 8); }
  void StopDictionary() override { most_dictionary_bytes_ = 0; }

  bool TryAdd(const Vector& stored) override {
    const std::span<const T> values(stored.values<T>(), stored.size());
    if (uses_dictionary()) return TryAddIndices(values);
    page_extremes_.Add(values);
    if constexpr (kHasBooleans) {
      indices_.insert(indices_.end(), values.begin(), values.end());
    } else {
      AppendPlain(values, leaf_, plain_);
    }
    return true;
  }

  pq::EncodedStatistics EndPage(PageBytes& out) override {
    if (uses_dictionary()) {
      page_extremes_.Add(EntriesInPage());
      out.push_back(static_cast<char>(IndexWidth()));
      AppendRuns(indices_, IndexWidth(), out);
    } else if (kHasBooleans) {
      AppendPacked(indices_, 1, out);
    } else {
      std::ranges::copy(plain_, Extend(out, plain_.size()));
    }
    indices_.clear();
    plain_.clear();
    all_extremes_.Add(page_extremes_);
    return std::exchange(page_extremes_, {}).Encode(leaf_);
  }

  size_t AppendDictionary(PageBytes& out) const override {
    AppendPlain(dictionary_.entries(), leaf_, out);
    return dictionary_.entries().size();
  }

  pq::EncodedStatistics BoundsOfAllPages() const override { return all_extremes_.Encode(leaf_); }

 private:
  static constexpr bool kHasBooleans = std::is_same_v<T, int8_t>;

  size_t IndexWidth() const { return std::bit_width(std::max<size_t>(dictionary_.entries().size(), 2) - 1); }

  bool TryAddIndices(std::span<const T> values) {
    constexpr size_t kLeastSample = 500;
    constexpr size_t kValuesForEachRepeat = 100;
    const size_t before = indices_.size();
    indices_.resize(before + values.size());
    const bool fits = dictionary_.Encode(values, most_dictionary_bytes_, indices_.data() + before);
    values_seen_ += values.size();
    // If hardly any of the first values repeat, the dictionary would only fill up.
    const size_t repeats = values_seen_ - dictionary_.entries().size();
    if (fits && (values_seen_ < kLeastSample || repeats * kValuesForEachRepeat >= values_seen_)) return true;
    indices_.resize(before);
    return false;
  }

  BudgetVector<T> EntriesInPage() const {
    const std::span<const T> entries = dictionary_.entries();
    BudgetVector<uint8_t> flags(entries.size(), 0);
    uint8_t* const is_used = flags.data();
    for (const uint16_t index : indices_) is_used[index] = 1;
    BudgetVector<T> used;
    for (const uint32_t entry : Selection::OfFlags(is_used, entries.size())) used.push_back(entries[entry]);
    return used;
  }

  const pq::ColumnDescriptor& leaf_;
  size_t most_dictionary_bytes_;
  ValueDictionary<T, uint16_t> dictionary_;
  size_t values_seen_ = 0;
  BudgetVector<uint16_t> indices_;  ///< Or booleans.
  PageBytes plain_;
  Extremes<T> page_extremes_;
  Extremes<T> all_extremes_;
};

/// How many of our units make one of the file's.
int64_t UnitOf(const pq::LogicalType& logical) {
  if (logical.is_time()) return kNanosPerMicro;
  return IsInMillis(logical) ? kMicrosPerMilli : 1;
}

}  // namespace

std::unique_ptr<ValueEncoder> ValueEncoder::For(const pq::ColumnDescriptor& leaf, const DataType& type,
                                                size_t most_dictionary_bytes) {
  const auto make = [&]<typename T> -> std::unique_ptr<ValueEncoder> {
    return std::make_unique<TypedEncoder<T>>(leaf, most_dictionary_bytes);
  };
  switch (leaf.physical_type()) {
    case pq::Type::BOOLEAN:
      return make.operator()<int8_t>();
    case pq::Type::INT32:
      return make.operator()<int32_t>();
    case pq::Type::FLOAT:
      return make.operator()<float>();
    case pq::Type::DOUBLE:
      return make.operator()<double>();
    case pq::Type::BYTE_ARRAY:
      return make.operator()<StringRef>();
    default:
      return type.physical() == PhysicalType::kInt128 ? make.operator()<Int128>() : make.operator()<int64_t>();
  }
}

Vector ToStored(const Vector& values, const pq::ColumnDescriptor& leaf, const Calendars& calendars) {
  const Calendar calendar = leaf.physical_type() == pq::Type::INT96 ? calendars.int96 : calendars.datetimes;
  Vector stored = Rebase(values, calendar, calendars.zone, Direction::kWrite);
  if (leaf.physical_type() == pq::Type::INT32 && stored.type().physical() != PhysicalType::kInt32) {
    return VisitIntegerType(stored.type().physical(), [&]<typename T> {
      return ConvertSlots<T>(stored, TypeId::kInt, [](T value) { return static_cast<int32_t>(value); });
    });
  }
  if (const int64_t unit = UnitOf(*leaf.logical_type()); unit > 1) {
    return ConvertSlots<int64_t>(stored, TypeId::kLong, [unit](int64_t value) { return FloorDivide(value, unit); });
  }
  return stored;
}

size_t MostPlainBytes(const Vector& stored) {
  if (stored.type().physical() != PhysicalType::kString) return stored.size() * sizeof(Int128);
  size_t bytes = stored.size() * sizeof(uint32_t);
  for (const StringRef& text : std::span(stored.values<StringRef>(), stored.size())) bytes += text.size();
  return bytes;
}

}  // namespace firesteel::core::parquet_files
