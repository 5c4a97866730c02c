#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/variant/casts.h"

// Which casts exist, and which may give NULL.
namespace firesteel::core {
namespace {

using enum TypeId;

bool IsExact(const DataType& type) { return type.IsIntegral() || type.Is(kDecimal); }
int WholeDigits(const DataType& decimal) { return decimal.precision() - decimal.scale(); }

/// Whether the decimal `wide` holds every value of the decimal `narrow`.
bool Holds(const DataType& wide, const DataType& narrow) {
  return WholeDigits(wide) >= WholeDigits(narrow) && wide.scale() >= narrow.scale();
}

/// Whether both are arrays, maps or equally long structs, and each pair of their parts `matches`.
template <typename Predicate>
bool AllPartsMatch(const DataType& from, const DataType& to, Predicate matches) {
  if (from.id() != to.id() || from.fields().size() != to.fields().size()) return false;
  for (size_t index = 0; index < from.fields().size(); ++index) {
    if (!matches(from.fields()[index], to.fields()[index])) return false;
  }
  return true;
}

bool CanCastScalar(const DataType& from, const DataType& to, bool legacy) {
  if (from.id() == to.id()) return true;
  if (to.IsNested() || to.Is(kNull)) return false;
  if (from.Is(kString)) return true;
  if (from.IsAnsiInterval() || from.Is(kTime)) return IsExact(to);
  if (to.IsAnsiInterval()) return IsExact(from);
  if (from.IsDatetime() && to.IsDatetime()) return true;
  if (to.Is(kBinary)) return legacy && from.IsIntegral();
  const auto is_number = [](const DataType& type) { return type.IsNumeric() || type.Is(kBoolean); };
  if (to.Is(kTimestamp)) return legacy ? is_number(from) : from.IsNumeric();
  if (from.Is(kTimestamp)) return legacy ? is_number(to) : to.IsNumeric();
  return is_number(to) && (is_number(from) || (legacy && from.Is(kDate)));
}

bool AlwaysFitsDecimal(const DataType& from, const DataType& to) {
  if (from.Is(kBoolean)) return WholeDigits(to) >= 1;
  if (from.Is(kDecimal) && WholeDigits(to) > WholeDigits(from)) return true;  // Rounding may carry one digit.
  return IsExact(from) && Holds(to, AsDecimal(from));
}

/// Whether Spark counts the cast as one that cannot fail.
bool IsUpCast(const DataType& from, const DataType& to) {
  if (from == to || from.Is(kNull)) return true;
  if (from.IsNested()) {
    return AllPartsMatch(from, to, [](const Field& source, const Field& target) {
      return (target.nullable || !source.nullable) && IsUpCast(source.type, target.type);
    });
  }
  if (to.Is(kString)) return true;
  if (from.Is(kDecimal) || to.Is(kDecimal)) {
    if (from.Is(kDecimal) && to.IsIntegral()) return from.scale() == 0 && from.precision() < AsDecimal(to).precision();
    return IsExact(from) && IsExact(to) && Holds(to, AsDecimal(from));
  }
  if (from.IsNumeric() && to.IsNumeric()) return from.id() < to.id();
  if (from.IsDatetime() && to.IsDatetime()) return !to.Is(kDate);
  if (from.IsAnsiInterval()) return from.id() == to.id();
  return (from.Is(kTimestamp) && to.Is(kLong)) || (from.Is(kLong) && to.Is(kTimestamp)) ||
         (from.Is(kString) && to.Is(kBinary));
}

}  // namespace

bool CanCast(const DataType& from, const DataType& to, ErrorMode mode) {
  if (from.Is(kNull) || to.Is(kString)) return true;
  if (from.Is(kVariant)) return HasVariantForm(to);
  if (to.Is(kVariant)) return HasVariantForm(from, /*allows_objects=*/false);
  if (!from.IsNested()) return CanCastScalar(from, to, mode == ErrorMode::kLegacy);
  return AllPartsMatch(from, to, [mode](const Field& source, const Field& target) {
    const bool may_be_null =
        source.nullable || (mode != ErrorMode::kAnsi && CastMayGiveNull(source.type, target.type, ErrorMode::kLegacy));
    return (target.nullable || !may_be_null) && CanCast(source.type, target.type, mode);
  });
}

bool CastMayGiveNull(const DataType& from, const DataType& to, ErrorMode mode) {
  if (from.Is(kVariant)) return !to.Is(kVariant);
  if (mode == ErrorMode::kTry) return !IsUpCast(from, to);
  if (from == to || from.Is(kNull) || to.Is(kString)) return false;
  if (from.Is(kString)) return !to.Is(kBinary);
  if (to.Is(kDecimal)) return !AlwaysFitsDecimal(from, to);
  if (from.Is(kTimestamp)) return to.IsIntegral() && !to.Is(kLong);
  if (from.Is(kTime)) return to.Is(kByte) || to.Is(kShort);
  if (from.Is(kDate)) return !to.Is(kTimestamp);
  if (to.Is(kTimestamp)) return from.IsFloating();
  return to.Is(kDate) || (to.IsIntegral() && (from.IsFloating() || from.Is(kDecimal)));
}

}  // namespace firesteel::core
