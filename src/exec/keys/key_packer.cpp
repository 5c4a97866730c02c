#include "exec/keys/key_packer.h"

#include <algorithm>
#include <limits>

namespace firesteel::core {
namespace {

/// Beyond this, numbering a column's values costs more than hashing the whole key once.
constexpr size_t kMostNumberedValues = size_t{1} << 17U;
constexpr uint64_t kMostWords = uint64_t{1} << 63U;

bool IsInteger(const DataType& type) { return type.physical() <= PhysicalType::kInt64; }

/// Adds `digit(row) * weight` to each word.
template <typename DigitOf>
void AddDigits(size_t rows, uint64_t weight, bool is_first, uint64_t* __restrict words, DigitOf digit) {
  if (is_first && weight == 1) {
    for (size_t row = 0; row < rows; ++row) words[row] = digit(row);
  } else if (is_first) {
    for (size_t row = 0; row < rows; ++row) words[row] = digit(row) * weight;
  } else if (weight == 1) {
    for (size_t row = 0; row < rows; ++row) words[row] += digit(row);
  } else {
    for (size_t row = 0; row < rows; ++row) words[row] += digit(row) * weight;
  }
}

/// Whether AddOffsets can read `column` as it is, and its bounds are known without a copy.
bool IsBoundedDictionary(const Vector& column) {
  return column.is_dictionary() && column.bounds() && !column.MayHaveNulls();
}

/// Adds the digits of integers, which are garbage for values outside the range. `column` is flat or a bounded
/// dictionary.
void AddOffsets(const Vector& column, int64_t min, uint64_t weight, bool is_first, uint64_t* words) {
  const Vector& flat = column.is_flat() ? column : column.base();
  VisitIntegerType(flat.type().physical(), [&]<typename T> {
    const auto offset = [values = flat.values<T>(), before_min = static_cast<uint64_t>(min) - 1](size_t row) {
      return static_cast<uint64_t>(int64_t{values[row]}) - before_min;
    };
    const auto add = [&](auto digit) { AddDigits(column.size(), weight, is_first, words, digit); };
    if (column.is_dictionary()) {
      add([offset, indices = column.indices().data()](size_t row) { return offset(indices[row]); });
    } else if (const uint8_t* nulls = flat.nulls()) {
      add([offset, nulls](size_t row) { return nulls[row] != 0 ? 0 : offset(row); });
    } else {
      add(offset);
    }
  });
}

void MarkOutsideRange(const Vector& flat, int64_t min, uint64_t count, uint64_t* words) {
  VisitIntegerType(flat.type().physical(), [&]<typename T> {
    const T* values = flat.values<T>();
    const uint8_t* nulls = flat.nulls();
    const size_t rows = flat.size();
    for (size_t row = 0; row < rows; ++row) {
      const bool is_inside = static_cast<uint64_t>(int64_t{values[row]}) - static_cast<uint64_t>(min) < count;
      words[row] = is_inside || (nulls != nullptr && nulls[row] != 0) ? words[row] : KeyPacker::kOutside;
    }
  });
}

}  // namespace

bool KeyPacker::Digit::Covers(const Bounds& bounds) const {
  return bounds.min >= min && Int128{bounds.max} - min + 1 < radix;
}

bool KeyPacker::Digit::ChooseRadix(bool leave_room) {
  if (values) {
    if (values->size() > radix || radix == 0) radix = values->size() + (leave_room ? values->size() / 2 : 0) + 1;
    return values->size() <= kMostNumberedValues;
  }
  if (!seen) radix = 1;
  if (!seen || Covers(*seen)) return true;

  // Leave room on the sides where the range grew, so that rising keys cause few new layouts.
  const bool had_range = radix > 1;
  const Int128 room = leave_room && had_range ? (Int128{seen->max} - seen->min) / 2 : 0;
  const Int128 old_max = Int128{min} + radix - 2;
  const Int128 low = had_range && seen->min >= min ? min : seen->min - room;
  const Int128 high = had_range && seen->max <= old_max ? old_max : seen->max + room;
  if (!FitsInt64(low) || !FitsInt64(high) || high - low >= kMostWords) return false;
  min = static_cast<int64_t>(low);
  radix = static_cast<uint64_t>(high - low) + 2;
  return true;
}

KeyPacker::KeyPacker(std::span<const DataType> types) : digits_(types.size()) {
  for (size_t i = 0; i < types.size(); ++i) {
    if (!IsInteger(types[i])) digits_[i].values.emplace();
  }
}

bool KeyPacker::Admit(std::span<const Vector> columns, size_t rows, uint64_t* words) {
  bool fits = word_count_ > 0;
  BudgetVector<uint32_t> ids;
  for (size_t i = 0; i < digits_.size(); ++i) {
    Digit& digit = digits_[i];
    if (digit.values) {
      ids.resize(rows);
      digit.values->Insert(columns.subspan(i, 1), rows, ids.data());
      fits = fits && digit.values->size() <= digit.radix;
      if (fits)
        AddDigits(rows, digit.weight, i == 0, words, [id = ids.data()](size_t row) { return uint64_t{id[row]}; });
      continue;
    }
    const Vector column = IsBoundedDictionary(columns[i]) ? columns[i] : columns[i].Flatten();
    if (const std::optional<Bounds> bounds = FindBounds(column)) {
      const Bounds before = digit.seen.value_or(*bounds);
      digit.seen = Bounds{std::min(before.min, bounds->min), std::max(before.max, bounds->max)};
      fits = fits && digit.Covers(*bounds);
    }
    if (fits) AddOffsets(column, digit.min, digit.weight, i == 0, words);
  }
  return fits;
}

bool KeyPacker::Arrange(bool leave_room) {
  std::vector<Digit*> by_radix;
  for (Digit& digit : digits_) {
    if (!digit.ChooseRadix(leave_room)) return false;
    by_radix.push_back(&digit);
  }
  // The small digits come lowest, so that keys which share a large one are near each other in an array.
  std::ranges::sort(by_radix, {}, &Digit::radix);
  UInt128 count = 1;
  for (Digit* digit : by_radix) {
    digit->weight = static_cast<uint64_t>(count);
    count *= digit->radix;
    if (count > kMostWords) return false;
  }
  word_count_ = static_cast<uint64_t>(count);
  return true;
}

void KeyPacker::Pack(std::span<const Vector> columns, size_t rows, uint64_t* words) const {
  std::vector<Vector> maybe_outside(digits_.size());
  std::vector<BudgetVector<uint32_t>> ids(digits_.size());
  for (size_t i = 0; i < digits_.size(); ++i) {
    const Digit& digit = digits_[i];
    if (digit.values) {
      ids[i].resize(rows);
      digit.values->Find(columns.subspan(i, 1), rows, ids[i].data());
      AddDigits(rows, digit.weight, i == 0, words, [id = ids[i].data()](size_t row) { return uint64_t{id[row]}; });
    } else {
      const bool is_inside = columns[i].bounds() && digit.Covers(*columns[i].bounds());
      const Vector column = is_inside && IsBoundedDictionary(columns[i]) ? columns[i] : columns[i].Flatten();
      AddOffsets(column, digit.min, digit.weight, i == 0, words);
      if (!is_inside) maybe_outside[i] = column;
    }
  }
  for (size_t i = 0; i < digits_.size(); ++i) {
    if (maybe_outside[i].exists()) MarkOutsideRange(maybe_outside[i], digits_[i].min, digits_[i].radix - 1, words);
    for (size_t row = 0; row < ids[i].size(); ++row) words[row] = ids[i][row] == kNoId ? kOutside : words[row];
  }
}

}  // namespace firesteel::core
