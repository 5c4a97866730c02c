#include "sources/csv/inference.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "base/threads.h"
#include "formats/decimals.h"
#include "sources/csv/column_parser.h"
#include "sources/csv/values.h"

namespace firesteel::core::csv {
namespace {

/// Finds the types of single values, and what two types have in common.
class TypeRules {
 public:
  explicit TypeRules(ReadOptions options) : options_(std::move(options)) {
    // A value must fit its type as it is written, and a pattern must match.
    options_.mode = Mode::kPermissive;
    options_.timestamp_format.falls_back_to_cast = !options_.timestamp_format.pattern;
    TimeFormat& date = options_.date_format;
    if (!date.pattern) date = {.pattern = DatetimePattern(kIsoDate, DatetimePattern::Use::kParse), .text = kIsoDate};
    date.falls_back_to_cast = false;
  }

  /// `type`, widened to hold `fields`. Parsing them as that type singles out the few that need a closer look.
  DataType Widen(DataType type, const FieldColumn& fields) const {
    const bool is_parsed = !type.Is(TypeId::kNull) && !type.Is(TypeId::kDecimal);
    RowList rows;
    if (is_parsed) {
      ParseColumn(fields, type, options_, rows);
    } else {
      rows.resize(fields.size);
      std::ranges::iota(rows, 0);
    }
    for (const uint32_t row : rows) {
      if (fields[row].empty()) continue;
      const bool was_unknown = type.Is(TypeId::kNull);
      type = Unite(type, TypeOf(fields[row]));
      if (type.Is(TypeId::kString)) break;
      if (was_unknown) return Widen(type, fields);
    }
    return type;
  }

  DataType Unite(const DataType& left, const DataType& right) const {
    if (left.id() > right.id()) return Unite(right, left);
    if (left.Is(TypeId::kNull) || left == right) return right;
    if (left.IsNumeric() && right.Is(TypeId::kDecimal)) {
      return DataType::Decimal(std::max(DigitsOf(left), right.precision()), 0);
    }
    if (left.IsNumeric() && right.IsNumeric()) return right;
    const bool dates_are_timestamps = options_.date_format.text == kIsoDate && !options_.timestamp_format.pattern;
    return left.IsDatetime() && right.IsDatetime() && dates_are_timestamps ? right : TypeId::kString;
  }

 private:
  static constexpr const char* kIsoDate = "yyyy-MM-dd";

  static int DigitsOf(const DataType& type) {
    constexpr int kIntDigits = 10;
    constexpr int kLongDigits = 20;
    if (type.Is(TypeId::kDecimal)) return type.precision();
    return type.Is(TypeId::kInt) ? kIntDigits : kLongDigits;
  }

  DataType TypeOf(std::string_view text) const {
    if (const std::optional<int64_t> integer = ParseInteger(text)) {
      return std::in_range<int32_t>(*integer) ? TypeId::kInt : TypeId::kLong;
    }
    const std::expected<DecimalLiteral, DecimalFault> decimal = ParseDecimalLiteral(text);
    if (decimal && decimal->scale == 0 && text.find_first_of("eE") == std::string_view::npos) {
      return DataType::Decimal(decimal->precision, 0);
    }
    if (ReadDouble(text, options_)) return TypeId::kDouble;
    if (options_.prefers_date && ReadDate(text, options_)) return TypeId::kDate;
    if (ReadTimestamp(text, options_)) return TypeId::kTimestamp;
    return ReadBoolean(text) ? TypeId::kBoolean : TypeId::kString;
  }

  ReadOptions options_;
};

/// Stops early once every column is a string.
void WidenToFit(FileSet& files, const TypeRules& rules, std::atomic<size_t>& next_morsel,
                std::vector<DataType>& types) {
  FileSet::Reader reader(files);
  std::vector<size_t> open_columns(types.size());
  std::ranges::iota(open_columns, 0);
  for (size_t morsel = next_morsel++; morsel < files.morsels().size(); morsel = next_morsel++) {
    reader.Read(morsel, open_columns, [&](Records& records) {
      while (records.Next()) {
        for (size_t index = 0; index < open_columns.size(); ++index) {
          DataType& type = types[open_columns[index]];
          if (!type.Is(TypeId::kString)) type = rules.Widen(type, records.Column(index));
        }
      }
      return Flow::kMore;
    });
    std::erase_if(open_columns, [&](size_t column) { return types[column].Is(TypeId::kString); });
    if (open_columns.empty()) next_morsel = files.morsels().size();
  }
}

}  // namespace

std::vector<DataType> InferTypes(FileSet& files, size_t column_count, QueryContext& context) {
  const TypeRules rules(files.options());
  const size_t workers = std::clamp<size_t>(files.morsels().size(), 1, context.threads());
  std::vector<std::vector<DataType>> found(workers, std::vector<DataType>(column_count));
  std::atomic<size_t> next_morsel = 0;
  RunInParallel(workers, [&](size_t worker) { WidenToFit(files, rules, next_morsel, found[worker]); });

  std::vector<DataType> types(column_count);
  for (size_t column = 0; column < column_count; ++column) {
    for (const std::vector<DataType>& some : found) types[column] = rules.Unite(types[column], some[column]);
    if (types[column].Is(TypeId::kNull)) types[column] = TypeId::kString;
  }
  return types;
}

}  // namespace firesteel::core::csv
