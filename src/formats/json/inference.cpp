#include "formats/json/inference.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "formats/decimals.h"

namespace firesteel::core {
namespace {

constexpr int kLongDigits = 20;

DataType TypeOfString(std::string_view text, const JsonReadOptions& options) {
  if (text.empty()) return TypeId::kNull;
  if (options.prefers_decimal) {
    std::string digits(text);
    std::erase(digits, ',');
    // Spark counts only significant digits here, and gives up if they are fewer than the scale, as in "0.05".
    const auto decimal = ParseDecimalLiteral(digits);
    if (decimal && (decimal->scale <= 1 || !FitsPrecision(decimal->unscaled, decimal->scale - 1))) {
      return DataType::Decimal(decimal->precision, decimal->scale);
    }
  }
  if (!options.infers_timestamps) return TypeId::kString;
  if (options.prefers_timestamp_ntz && ReadTimestampNtz(text, options)) return TypeId::kTimestampNtz;
  const std::optional<DatetimePattern>& pattern = options.timestamp_format.pattern;
  const bool is_time =
      (pattern ? pattern->ParseTimestamp(text, options.zone) : ParseTimestamp(text, options.zone)).has_value();
  return is_time ? TypeId::kTimestamp : TypeId::kString;
}

DataType TypeOfNumber(const JsonNode& number, const JsonReadOptions& options) {
  const bool is_integer = number.Is(JsonKind::kInteger);
  if (is_integer && ParseInteger(number.text())) return TypeId::kLong;
  if (!is_integer && !options.prefers_decimal) return TypeId::kDouble;
  const auto decimal = ParseDecimalLiteral(number.text());
  return decimal ? DataType::Decimal(decimal->precision, decimal->scale) : TypeId::kDouble;
}

DataType UniteNumbers(const DataType& narrower, const DataType& wider) {
  if (wider.IsFloating()) return narrower.Is(TypeId::kDecimal) ? TypeId::kDouble : wider;
  if (!wider.Is(TypeId::kDecimal)) return wider;
  const DataType other = narrower.Is(TypeId::kDecimal) ? narrower : DataType::Decimal(kLongDigits, 0);
  const int scale = std::max(other.scale(), wider.scale());
  const int precision = scale + std::max(other.precision() - other.scale(), wider.precision() - wider.scale());
  return precision > DataType::kMaxPrecision ? TypeId::kDouble : DataType::Decimal(precision, scale);
}

DataType UniteStructs(std::span<const Field> left, std::span<const Field> right, TypeId fallback) {
  Schema fields;
  auto other = right.begin();
  for (const Field& field : left) {
    while (other != right.end() && other->name < field.name) fields.push_back(*other++);
    fields.push_back(field);
    if (other != right.end() && other->name == field.name) {
      fields.back().type = UniteInferredTypes(field.type, other->type, fallback);
      ++other;
    }
  }
  fields.insert(fields.end(), other, right.end());
  return DataType::Struct(std::move(fields));
}

/// Spark first tries to unite two types field by field, with names in any case, as long as no type must be widened
/// to a string or a decimal. The names are then those of `left`.
std::optional<DataType> UniteAlike(const DataType& left, const DataType& right) {
  if (left.Is(TypeId::kStruct) && right.Is(TypeId::kStruct)) {
    if (left.fields().size() != right.fields().size()) return std::nullopt;
    Schema fields;
    for (const auto& [field, other] : std::views::zip(left.fields(), right.fields())) {
      const auto type = EqualsIgnoreCase(field.name, other.name) ? UniteAlike(field.type, other.type) : std::nullopt;
      if (!type) return std::nullopt;
      fields.push_back({field.name, *type});
    }
    return DataType::Struct(std::move(fields));
  }
  if (left.Is(TypeId::kArray) && right.Is(TypeId::kArray)) {
    return UniteAlike(left.element(), right.element()).transform([](const DataType& element) {
      return DataType::Array(element);
    });
  }
  const auto is_plain_number = [](const DataType& type) { return type.IsIntegral() || type.IsFloating(); };
  const bool is_alike = left.Is(TypeId::kNull) || right.Is(TypeId::kNull) || left == right ||
                        (is_plain_number(left) && is_plain_number(right));
  return is_alike ? std::optional(UniteInferredTypes(left, right)) : std::nullopt;
}

DataType UniteElements(const DataType& left, const DataType& right, const JsonReadOptions& options) {
  const std::optional<DataType> alike = options.is_case_sensitive ? std::nullopt : UniteAlike(left, right);
  return alike ? *alike : UniteInferredTypes(left, right);
}

}  // namespace

DataType InferJsonType(const JsonNode& value, const JsonReadOptions& options) {
  switch (value.kind) {
    case JsonKind::kString:
      return TypeOfString(value.text(), options);
    case JsonKind::kTrue:
    case JsonKind::kFalse:
      return options.primitives_as_strings ? TypeId::kString : TypeId::kBoolean;
    case JsonKind::kInteger:
    case JsonKind::kFraction:
      return options.primitives_as_strings ? TypeId::kString : TypeOfNumber(value, options);
    case JsonKind::kArray: {
      DataType type;
      value.ForEachElement(
          [&](const JsonNode& element) { type = UniteElements(type, InferJsonType(element, options), options); });
      return DataType::Array(std::move(type));
    }
    case JsonKind::kObject: {
      Schema fields;
      value.ForEachMember([&](std::string_view key, const JsonNode& member) {
        fields.push_back({std::string(key), InferJsonType(member, options)});
      });
      std::ranges::stable_sort(fields, {}, &Field::name);
      return DataType::Struct(std::move(fields));
    }
    default:
      return TypeId::kNull;
  }
}

DataType UniteInferredTypes(const DataType& left, const DataType& right, TypeId fallback) {
  if (left.id() > right.id()) return UniteInferredTypes(right, left, fallback);
  if (left.Is(TypeId::kNull) || left == right) return right;
  if (left.IsNumeric() && right.IsNumeric()) return UniteNumbers(left, right);
  if (left.IsDatetime() && right.IsDatetime()) return left.Is(TypeId::kDate) ? right : left;
  if (left.id() != right.id() || !left.IsNested()) return fallback;
  if (left.Is(TypeId::kStruct)) return UniteStructs(left.fields(), right.fields(), fallback);
  return DataType::Array(UniteInferredTypes(left.element(), right.element(), fallback));
}

std::optional<DataType> SettleInferredType(const DataType& type, bool drops_nulls) {
  if (type.Is(TypeId::kNull)) return drops_nulls ? std::nullopt : std::optional<DataType>(TypeId::kString);
  if (type.Is(TypeId::kArray)) {
    return SettleInferredType(type.element(), drops_nulls).transform([](const DataType& element) {
      return DataType::Array(element);
    });
  }
  if (!type.Is(TypeId::kStruct)) return type;
  Schema fields;
  for (const Field& field : type.fields()) {
    const std::optional<DataType> settled = SettleInferredType(field.type, drops_nulls);
    if (settled && !field.name.empty()) fields.push_back({field.name, *settled});
  }
  return fields.empty() ? std::nullopt : std::optional(DataType::Struct(std::move(fields)));
}

}  // namespace firesteel::core
