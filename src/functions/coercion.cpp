#include "functions/coercion.h"

#include <algorithm>
#include <string>

#include "column/collation.h"
#include "functions/cast.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr ErrorClass kUnexpectedInputType{"DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNonFoldableInput{"DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kDifferentTypes{"DATATYPE_MISMATCH.DATA_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

using Widen = std::optional<DataType> (*)(const DataType& left, const DataType& right, bool ansi);

bool IsAtomic(const DataType& type) { return !type.IsNested() && !type.Is(kNull) && !type.Is(kCalendarInterval); }

/// Past 38 digits, the fraction gives way.
DataType WiderDecimal(const DataType& left, const DataType& right) {
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale = std::min(std::max(left.scale(), right.scale()), DataType::kMaxPrecision - whole);
  return DataType::Decimal(whole + scale, scale);
}

DataType WiderNumber(const DataType& left, const DataType& right, bool ansi) {
  if (left.Is(kDecimal) || right.Is(kDecimal)) {
    return left.IsFloating() || right.IsFloating() ? kDouble : WiderDecimal(AsDecimal(left), AsDecimal(right));
  }
  const TypeId wider = std::max(left.id(), right.id());
  return ansi && wider == kFloat && left.id() != right.id() ? kDouble : wider;
}

std::optional<DataType> WiderWithString(const DataType& text, const DataType& other, bool ansi) {
  if (!IsAtomic(other) || other.Is(kString)) return std::nullopt;
  if (!ansi) return other.Is(kBoolean) || other.Is(kBinary) ? std::nullopt : std::optional(text);
  if (other.IsAnsiInterval()) return std::nullopt;
  if (other.IsNumeric()) return other.IsIntegral() ? kLong : kDouble;
  return other;
}

std::optional<Field> WidenField(const Field& left, const Field& right, bool ansi, Widen widen) {
  const std::optional<DataType> type = widen(left.type, right.type, ansi);
  if (!type || !EqualsIgnoreCase(left.name, right.name)) return std::nullopt;
  const auto may_be_null = [&](const Field& field) {
    return field.nullable || CastMayGiveNull(field.type, *type, ErrorMode::kLegacy);
  };
  return Field{.name = left.name, .type = *type, .nullable = may_be_null(left) || may_be_null(right)};
}

std::optional<DataType> WidenParts(const DataType& left, const DataType& right, bool ansi, Widen widen) {
  if (left.id() != right.id() || left.fields().size() != right.fields().size()) return std::nullopt;
  std::vector<Field> fields;
  for (size_t index = 0; index < left.fields().size(); ++index) {
    std::optional<Field> field = WidenField(left.fields()[index], right.fields()[index], ansi, widen);
    if (!field) return std::nullopt;
    fields.push_back(*std::move(field));
  }
  if (left.Is(kStruct)) return DataType::Struct(std::move(fields));
  if (left.Is(kArray)) return DataType::Array(fields[0].type, fields[0].nullable);
  const std::span<const Field> entry = fields[0].type.fields();
  if (entry[0].nullable) return std::nullopt;
  return DataType::Map(entry[0].type, entry[1].type, entry[1].nullable);
}

/// The type that holds both without changing what they are: no strings for numbers, and no new decimal.
std::optional<DataType> TightestType(const DataType& left, const DataType& right, bool ansi) {
  if (left == right || right.Is(kNull)) return left;
  if (left.Is(kNull)) return right;
  if (left.IsNumeric() && right.IsNumeric()) {
    DataType wider = WiderNumber(left, right, ansi);
    if (!left.Is(kDecimal) && !right.Is(kDecimal)) return wider;
    if ((left.IsIntegral() && wider == right) || (right.IsIntegral() && wider == left)) return wider;
    return std::nullopt;
  }
  if (left.IsDatetime() && right.IsDatetime())
    return left.Is(kTimestamp) || right.Is(kTimestamp) ? kTimestamp : kTimestampNtz;
  if (left.IsAnsiInterval() && left.id() == right.id()) {
    return DataType::Interval(std::min(left.start_field(), right.start_field()),
                              std::max(left.end_field(), right.end_field()));
  }
  return left.IsNested() ? WidenParts(left, right, ansi, TightestType) : std::nullopt;
}

bool HasSameStructure(const DataType& left, const DataType& right) {
  if (!left.IsNested() || left.id() != right.id()) return left == right;
  return std::ranges::equal(left.fields(), right.fields(), HasSameStructure, &Field::type, &Field::type);
}

/// Next to a decimal, an integer literal takes only the digits that it has.
DataType TypeBeside(const Argument& argument, const DataType& other) {
  if (!other.Is(kDecimal) || !argument.is_literal || !argument.type.IsIntegral()) return argument.type;
  const Value value = argument.constant();
  if (value.is_null()) return argument.type;
  const Int128 magnitude = value.AsInt128() < 0 ? -value.AsInt128() : value.AsInt128();
  const auto digits = std::ranges::upper_bound(kPowersOfTen, magnitude) - kPowersOfTen.begin();
  return DataType::Decimal(std::max(static_cast<int>(digits), 1), 0);
}

std::optional<DataType> LegacyComparisonType(const DataType& first, const DataType& second) {
  if (first.Is(kBoolean) && second.IsNumeric()) return second;
  if (!first.Is(kString) || !IsAtomic(second) || second.Is(kString)) return std::nullopt;
  return second.Is(kDecimal) ? kDouble : second;
}

bool HoldsStrings(const DataType& type) { return type.Is(kArray) ? HoldsStrings(type.element()) : type.Is(kString); }

}  // namespace

std::optional<DataType> WiderType(const DataType& left, const DataType& right, bool ansi) {
  if (left == right) return left;
  if (left.IsNested() && right.IsNested()) return WidenParts(left, right, ansi, WiderType);
  if (left.IsNumeric() && right.IsNumeric()) return WiderNumber(left, right, ansi);
  if (std::optional<DataType> tightest = TightestType(left, right, ansi)) return tightest;
  if (left.Is(kString)) return WiderWithString(left, right, ansi);
  if (right.Is(kString)) return WiderWithString(right, left, ansi);
  return std::nullopt;
}

std::optional<DataType> WiderType(std::span<const DataType> types, bool ansi) {
  // Without ANSI, a string can unite types that have nothing else in common, so strings go first.
  std::vector<DataType> ordered(types.begin(), types.end());
  if (!ansi) std::ranges::stable_partition(ordered, HoldsStrings);
  std::optional<DataType> wider = DataType();
  for (const DataType& type : ordered) {
    wider = WiderType(*wider, type, ansi);
    if (!wider) break;
  }
  return wider;
}

std::optional<DataType> ComparisonType(const Argument& left, const Argument& right, bool ansi) {
  const DataType first = TypeBeside(left, right.type);
  const DataType second = TypeBeside(right, left.type);
  if (first.IsNested() && second.IsNested()) {
    if (std::optional<DataType> tightest = TightestType(first, second, ansi)) return tightest;
    return HasSameStructure(first, second) ? std::optional(first.AsNullable()) : std::nullopt;
  }
  if (first.IsAnsiInterval() != second.IsAnsiInterval()) return TightestType(first, second, ansi);
  if (!ansi) {
    if (std::optional<DataType> type = LegacyComparisonType(first, second)) return type;
    if (std::optional<DataType> type = LegacyComparisonType(second, first)) return type;
  }
  return WiderType(first, second, ansi);
}

bool CanCastImplicitly(const DataType& from, const DataType& to, bool ansi) {
  if (from.Is(kNull)) return true;
  if (from.IsNested()) {
    const auto converts = [ansi](const DataType& source, const DataType& target) {
      return CanCastImplicitly(source, target, ansi);
    };
    return from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), converts, &Field::type, &Field::type);
  }
  if (from.id() == to.id()) return true;
  if (to.Is(kString)) return ansi || IsAtomic(from);
  if (from.Is(kString)) return ansi ? IsAtomic(to) : to.IsNumeric() || to.IsDatetime() || to.Is(kBinary);
  return (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime());
}

DataType AsDecimal(const DataType& type) {
  switch (type.id()) {
    case kByte:
      return DataType::Decimal(3, 0);
    case kShort:
      return DataType::Decimal(5, 0);
    case kInt:
      return DataType::Decimal(10, 0);
    case kLong:
      return DataType::Decimal(20, 0);
    default:
      Check(type.Is(kDecimal), "only integers and decimals are exact");
      return type;
  }
}

void FailArgumentType(const BindRequest& request, size_t index, std::string_view expected) {
  Fail(kUnexpectedInputType, "Argument {} of {} must be {}, but it is {}.", index + 1, QuoteName(request.name),
       expected, request.arguments[index].type.ToSql());
}

DataType ExpectType(const BindRequest& request, size_t index, std::span<const DataType> accepted) {
  const DataType& actual = request.arguments[index].type;
  for (const DataType& type : accepted) {
    if (actual.SameAs(type) || WithoutCollations(actual).SameAs(type)) return type;
  }
  for (const DataType& type : accepted) {
    if (CanCastImplicitly(actual, type, request.settings.Get(kAnsiEnabled))) return type;
  }
  std::vector<std::string> names;
  names.reserve(accepted.size());
  for (const DataType& type : accepted) names.push_back(type.ToSql());
  FailArgumentType(request, index, JoinText(names, " or "));
}

DataType ExpectType(const BindRequest& request, size_t index, const DataType& accepted) {
  return ExpectType(request, index, std::span(&accepted, 1));
}

DataType ExpectNumeric(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (type.IsNumeric()) return type;
  if (type.Is(kString) || type.Is(kNull)) return kDouble;
  FailArgumentType(request, index, "NUMERIC");
}

Value ExpectConstant(const BindRequest& request, size_t index, const DataType& type) {
  ExpectType(request, index, type);
  const Argument& argument = request.arguments[index];
  if (!argument.constant) {
    Fail(kNonFoldableInput, "Argument {} of {} must be a constant {}.", index + 1, QuoteName(request.name),
         type.ToSql());
  }
  const CastKernel cast = BindCast(argument.type, type, SessionErrorMode(request.settings), request.settings);
  return cast(Vector::Constant(argument.constant(), 1)).GetValue(0);
}

DataType ExpectCommonType(const BindRequest& request, size_t first) {
  std::vector<DataType> types;
  for (const Argument& argument : request.arguments.subspan(first)) types.push_back(argument.type);
  if (std::optional<DataType> wider = WiderType(types, request.settings.Get(kAnsiEnabled))) return *wider;
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const DataType& type : types) names.push_back(type.ToSql());
  names.erase(std::ranges::unique(names).begin(), names.end());
  Fail(kDifferentTypes, "The arguments of {} have no type in common: {}. Cast them to one type.",
       QuoteName(request.name), JoinText(names, ", "));
}

bool AnyNullable(const BindRequest& request) { return std::ranges::any_of(request.arguments, &Argument::nullable); }

}  // namespace firesteel::core
