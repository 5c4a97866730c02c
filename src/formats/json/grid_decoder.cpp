#include "formats/json/grid_decoder.h"

#include <numeric>
#include <utility>

#include "formats/csv/column_parser.h"
#include "formats/csv/short_numbers.h"
#include "formats/csv/string_slots.h"

namespace firesteel::core {
namespace {

using enum CellKind;

/// A quick pass, with the SIMD parsers of CSV, takes the usual values and declines the rest, which the decoder of nodes
/// then reads.
class GridColumn {
 public:
  GridColumn(const JsonGrid& grid, size_t field, const DataType& type, const JsonReadOptions& options,
             bool keeps_spelling)
      : grid_(grid),
        field_(field),
        type_(type),
        options_(options),
        sources_(keeps_spelling ? &grid.tape() : nullptr),
        texts_(grid.Column(field)),
        rows_(grid.rows()) {}

  DecodedJson Decode() {
    if (!ParseUsualValues()) return DecodeWhole();
    csv::RowList exact;
    for (const uint32_t row : declined_) {
      if (grid_.At(row, field_).kind() <= kNull) {
        SetNull(row);
      } else {
        exact.push_back(row);
      }
    }
    if (exact.empty()) return {Finish()};
    if (IsLongDecimal()) return DecodeWhole();
    DecodedJson decoded = DecodeRows(exact);
    Patch(exact, decoded.values.Flatten());
    for (uint32_t& misfit : decoded.misfits) misfit = exact[misfit];
    return {Finish(), std::move(decoded.misfits)};
  }

 private:
  bool IsLongDecimal() const { return type_.physical() == PhysicalType::kInt128; }

  template <typename T>
  T* NewValues(size_t spare = 0) {
    values_ = Buffer::Allocate<T>(rows_ + spare);
    return values_.mutable_data<T>();
  }

  /// False if there is no quick pass for the type, or its parser cannot tell some of these kinds from its own.
  bool ParseUsualValues() {
    if (type_.Is(TypeId::kString)) {
      ParseStrings();
    } else if (type_.Is(TypeId::kBoolean)) {
      ParseBooleans();
    } else if (type_.IsNumeric() && !grid_.HasAny(field_, CellKinds(kString, kUnescaped))) {
      ParseNumbers();
    } else if (type_.Is(TypeId::kDate) && !grid_.HasAny(field_, CellKinds(kUnescaped))) {
      csv::ParseUsualDates(texts_, options_, NewValues<int32_t>(), declined_);
    } else if (IsTimestamp() && !grid_.HasAny(field_, CellKinds(kUnescaped))) {
      csv::ParseUsualTimestamps(texts_, type_, options_, NewValues<int64_t>(), declined_);
    }
    return values_.exists();
  }

  bool IsTimestamp() const { return type_.Is(TypeId::kTimestamp) || type_.Is(TypeId::kTimestampNtz); }

  void ParseNumbers() {
    if (type_.Is(TypeId::kDouble)) return csv::ParseShortFractions(texts_, NewValues<double>(), declined_);
    if (type_.Is(TypeId::kFloat)) return csv::ParseShortFractions(texts_, NewValues<float>(), declined_);
    const auto parse_integers = [&]<typename T> { return csv::ParseShortIntegers(texts_, NewValues<T>(), declined_); };
    const Bounds bounds = type_.IsIntegral() ? VisitIntegerType(type_.physical(), parse_integers)
                                             : csv::ParseShortDecimals(texts_, type_, NewValues<int64_t>(), declined_);
    if (bounds.min <= bounds.max) bounds_ = bounds;
  }

  void ParseBooleans() {
    auto* const values = NewValues<int8_t>();
    for (uint32_t row = 0; row < rows_; ++row) {
      const CellKind kind = grid_.At(row, field_).kind();
      values[row] = static_cast<int8_t>(kind == kTrue);
      if (kind != kTrue && kind != kFalse) declined_.push_back(row);
    }
  }

  void ParseStrings() {
    auto* const slots = NewValues<StringRef>(csv::kSpareStringSlots);
    const Bounds sizes = csv::MakeStringSlots(texts_, slots);
    if (std::cmp_greater(sizes.max, StringRef::kInlineSize)) heap_.push_back(*texts_.text);
    if (sizes.min > 0 && grid_.HasOnly(field_, CellKinds(kString))) return;

    // Which rows have escapes is hard to predict, so they are listed without a branch.
    csv::RowList others(rows_);
    size_t count = 0;
    for (uint32_t row = 0; row < rows_; ++row) {
      others[count] = row;
      count += static_cast<size_t>(grid_.At(row, field_).kind() != kString);
    }
    for (const uint32_t row : std::span(others).first(count)) {
      if (const JsonCell& cell = grid_.At(row, field_); cell.kind() == kUnescaped) {
        slots[row] = StringRef::FromPadded(grid_.unescaped().data() + cell.before + 1, cell.end - cell.before - 1);
      } else {
        declined_.push_back(row);
      }
    }
    if (grid_.HasAny(field_, CellKinds(kUnescaped))) heap_.push_back(grid_.unescaped());
  }

  DecodedJson DecodeWhole() const {
    csv::RowList all(rows_);
    std::ranges::iota(all, 0);
    return DecodeRows(all);
  }

  DecodedJson DecodeRows(std::span<const uint32_t> rows) const {
    BudgetVector<JsonNode> room(rows.size());
    BudgetVector<const JsonNode*> nodes(rows.size());
    for (size_t index = 0; index < rows.size(); ++index) {
      nodes[index] = grid_.NodeOf(grid_.At(rows[index], field_), room[index]);
    }
    return DecodeJsonField(nodes, type_, options_, sources_);
  }

  void Patch(std::span<const uint32_t> rows, const Vector& exact) {
    VisitScalarType(type_.physical(), [&]<typename T> {
      for (size_t index = 0; index < rows.size(); ++index) {
        if (exact.IsNull(index)) {
          SetNull(rows[index]);
        } else {
          values_.mutable_data<T>()[rows[index]] = exact.values<T>()[index];
        }
      }
    });
    if (type_.Is(TypeId::kString)) heap_.insert(heap_.end(), exact.heap().begin(), exact.heap().end());
    bounds_.reset();
  }

  void SetNull(uint32_t row) {
    if (!nulls_.exists()) nulls_ = Buffer::Zeroed(rows_);
    nulls_.mutable_data()[row] = 1;
  }

  Vector Finish() {
    if (type_.Is(TypeId::kString)) {
      return Vector::Strings(type_, rows_, std::move(values_), std::move(nulls_), std::move(heap_));
    }
    const Vector flat =
        Vector::Flat(IsLongDecimal() ? TypeId::kLong : type_, rows_, std::move(values_), std::move(nulls_), bounds_);
    return IsLongDecimal() ? Vector::Narrow(type_, flat) : flat;
  }

  const JsonGrid& grid_;
  size_t field_;
  const DataType& type_;
  const JsonReadOptions& options_;
  const JsonTape* sources_;
  csv::FieldColumn texts_;
  size_t rows_;

  Buffer values_;
  Buffer nulls_;
  std::vector<Buffer> heap_;
  std::optional<Bounds> bounds_;
  csv::RowList declined_;
};

}  // namespace

DecodedJson DecodeGridColumn(const JsonGrid& grid, size_t field, const DataType& type, const JsonReadOptions& options,
                             bool keeps_spelling) {
  return GridColumn(grid, field, type, options, keeps_spelling).Decode();
}

}  // namespace firesteel::core
