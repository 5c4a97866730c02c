#include "column/key_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "column/collator.h"
#include "column/nested.h"
#include "column/ordered_bits.h"

// Each value is a marker byte and, unless it is NULL, a body. A descending key has its body inverted.
//
//   number   its OrderedBits, big-endian
//   string   the bytes of its collation key, with 0xFF after each zero, then two zeros
//   list     the keys of its elements, then kEndOfList
//   struct   the keys of its fields
namespace firesteel::core {
namespace {

constexpr char kEndOfList = 0;
constexpr char kNullFirst = 1;
constexpr char kPresent = 2;
constexpr char kNullLast = 3;

constexpr size_t kMostPrefetched = 8192;

template <typename T>
class ScalarBodies {
 public:
  explicit ScalarBodies(const Vector& flat) : values_(flat.values<T>()) {
    if constexpr (std::is_same_v<T, StringRef>) {
      // Strings that came through a join lie anywhere, and loops of varying length do not overlap their misses.
      for (const StringRef& text : std::span(values_, std::min<size_t>(flat.size(), kMostPrefetched))) {
        __builtin_prefetch(text.view().data(), 0, 2);
      }
    }
  }

  size_t Size(size_t row) const {
    if constexpr (std::is_same_v<T, StringRef>) {
      return values_[row].size() + std::ranges::count(values_[row].view(), '\0') + 2;
    } else {
      return sizeof(T);
    }
  }

  char* Write(size_t row, char* out) const {
    if constexpr (std::is_same_v<T, StringRef>) {
      std::string_view rest = values_[row].view();
      for (size_t zero = rest.find('\0'); zero != std::string_view::npos; zero = rest.find('\0')) {
        out = std::copy_n(rest.data(), zero + 1, out);
        *out++ = '\xFF';
        rest.remove_prefix(zero + 1);
      }
      return std::fill_n(std::ranges::copy(rest, out).out, 2, '\0');
    } else {
      const auto bits = std::byteswap(OrderedBits(values_[row]));
      std::memcpy(out, &bits, sizeof(bits));
      return out + sizeof(bits);
    }
  }

 private:
  const T* values_;
};

class StructBodies {
 public:
  explicit StructBodies(const Vector& flat) {
    std::vector<Vector> fields;
    for (size_t i = 0; i < flat.type().fields().size(); ++i) fields.push_back(flat.child(i));
    fields_ = EncodedKeys(fields, flat.size());
  }

  size_t Size(size_t row) const { return fields_[row].size(); }
  char* Write(size_t row, char* out) const { return std::ranges::copy(fields_[row], out).out; }

 private:
  EncodedKeys fields_;
};

class ListBodies {
 public:
  explicit ListBodies(const Vector& flat)
      : lists_(CompactLists(flat)), elements_({&lists_.child(), 1}, lists_.child().size()) {}

  size_t Size(size_t row) const { return Elements(row).size() + 1; }

  char* Write(size_t row, char* out) const {
    out = lists_.type().Is(TypeId::kMap) ? WriteSorted(row, out) : std::ranges::copy(Elements(row), out).out;
    *out = kEndOfList;
    return out + 1;
  }

 private:
  std::string_view Elements(size_t row) const {
    const ListEntry entry = lists_.values<ListEntry>()[row];
    if (entry.size == 0) return {};
    return {elements_[entry.offset].begin(), elements_[entry.offset + entry.size - 1].end()};
  }

  /// Maps are equal whatever the order of their entries.
  char* WriteSorted(size_t row, char* out) const {
    const ListEntry entry = lists_.values<ListEntry>()[row];
    BudgetVector<std::string_view> sorted(entry.size);
    for (size_t i = 0; i < entry.size; ++i) sorted[i] = elements_[entry.offset + i];
    std::ranges::sort(sorted);
    for (const std::string_view element : sorted) out = std::ranges::copy(element, out).out;
    return out;
  }

  Vector lists_;
  EncodedKeys elements_;
};

/// Encodes one column in two passes: the first measures, the second writes.
class ColumnEncoder {
 public:
  virtual ~ColumnEncoder() = default;
  virtual void AddSizes(std::span<size_t> sizes) const = 0;
  /// Writes each row at its cursor, and moves the cursor on.
  virtual void Write(SortDirection direction, char* bytes, std::span<size_t> cursors) const = 0;
};

template <typename Bodies>
class EncoderOf final : public ColumnEncoder {
 public:
  explicit EncoderOf(const Vector& column) : flat_(column.Flatten()), bodies_(flat_) {}

  void AddSizes(std::span<size_t> sizes) const override {
    const uint8_t* nulls = flat_.nulls();
    for (size_t row = 0; row < sizes.size(); ++row) {
      sizes[row] += nulls != nullptr && nulls[row] != 0 ? 1 : 1 + bodies_.Size(row);
    }
  }

  void Write(SortDirection direction, char* bytes, std::span<size_t> cursors) const override {
    const uint8_t* nulls = flat_.nulls();
    for (size_t row = 0; row < cursors.size(); ++row) {
      char* marker = bytes + cursors[row];
      char* end = marker + 1;
      if (nulls != nullptr && nulls[row] != 0) {
        *marker = direction.nulls_first ? kNullFirst : kNullLast;
      } else {
        *marker = kPresent;
        end = bodies_.Write(row, end);
        if (!direction.ascending) std::transform(marker + 1, end, marker + 1, std::bit_not<char>());
      }
      cursors[row] = end - bytes;
    }
  }

 private:
  Vector flat_;
  Bodies bodies_;
};

std::unique_ptr<ColumnEncoder> MakeEncoder(const Vector& column) {
  if (column.type().IsCollated()) return MakeEncoder(CollationKeys(column));
  const PhysicalType physical = column.type().physical();
  if (physical == PhysicalType::kStruct) return std::make_unique<EncoderOf<StructBodies>>(column);
  if (physical == PhysicalType::kList) return std::make_unique<EncoderOf<ListBodies>>(column);
  return VisitScalarType(physical, [&]<typename T>() -> std::unique_ptr<ColumnEncoder> {
    return std::make_unique<EncoderOf<ScalarBodies<T>>>(column);
  });
}

}  // namespace

EncodedKeys::EncodedKeys(std::span<const Vector> columns, size_t rows, std::span<const SortDirection> directions)
    : offsets_(rows + 1, 0) {
  // Entry i + 1 holds row i's size, then its cursor. Once the row is written, that is where the next row starts.
  const std::span<size_t> per_row = std::span(offsets_).subspan(1);
  std::vector<std::unique_ptr<ColumnEncoder>> encoders;
  for (const Vector& column : columns) encoders.emplace_back(MakeEncoder(column))->AddSizes(per_row);

  size_t total = 0;
  for (size_t& entry : per_row) total += std::exchange(entry, total);
  bytes_ = Buffer::Allocate(total);
  for (size_t i = 0; i < encoders.size(); ++i) {
    encoders[i]->Write(directions.empty() ? SortDirection() : directions[i], bytes_.mutable_data(), per_row);
  }
}

}  // namespace firesteel::core
