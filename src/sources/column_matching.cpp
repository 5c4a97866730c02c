#include "sources/column_matching.h"

#include "functions/coercion.h"
#include "sources/module_support.h"

namespace firesteel::core {
namespace {

CastKernel BindStruct(const ColumnMatcher& matcher, const DataType& stored, const DataType& wanted, bool by_position) {
  const bool is_case_sensitive = matcher.settings.Get(kCaseSensitive);
  std::vector<CastKernel> fields;
  for (const Field& field : wanted.fields()) {
    const std::optional<size_t> place =
        by_position ? fields.size() : FindStoredField(stored.fields(), field.name, is_case_sensitive);
    if (!place.has_value()) {
      fields.push_back(matcher.Bind(field.name, TypeId::kNull, field.type));
      continue;
    }
    const CastKernel match = matcher.Bind(field.name, stored.fields()[*place].type, field.type);
    fields.emplace_back([match, index = *place](const Vector& structs) { return match(structs.child(index)); });
  }
  return [fields, wanted](const Vector& structs) {
    std::vector<Vector> children;
    for (const CastKernel& field : fields) children.push_back(field(structs));
    return Vector::Struct(wanted, structs.size(), structs.null_buffer(), std::move(children));
  };
}

CastKernel BindList(CastKernel elements, const DataType& wanted) {
  return [elements = std::move(elements), wanted](const Vector& lists) {
    return Vector::List(wanted, lists.size(), lists.value_buffer(), lists.null_buffer(), elements(lists.child()));
  };
}

bool DiffersOnlyInName(const DataType& stored, const DataType& wanted) {
  if (stored.Is(TypeId::kString) && wanted.Is(TypeId::kBinary)) return true;
  return stored.id() == wanted.id() && (!stored.Is(TypeId::kDecimal) || stored == wanted);
}

}  // namespace

std::optional<size_t> FindStoredField(std::span<const Field> stored, std::string_view name, bool is_case_sensitive) {
  std::optional<size_t> found;
  for (size_t place = 0; place < stored.size(); ++place) {
    if (is_case_sensitive ? stored[place].name != name : !EqualsIgnoreCase(stored[place].name, name)) continue;
    if (found.has_value()) {
      FailCorrupt(Format("it has two columns named {}. Set spark.sql.caseSensitive.", QuoteName(name)));
    }
    found = place;
  }
  return found;
}

bool Widens(const DataType& stored, const DataType& wanted) {
  if (wanted.Is(TypeId::kDecimal) && (stored.IsIntegral() || stored.Is(TypeId::kDecimal))) {
    const DataType from = AsDecimal(stored);
    return wanted.scale() >= from.scale() && wanted.precision() - wanted.scale() >= from.precision() - from.scale();
  }
  if (stored.IsIntegral() && wanted.IsIntegral()) return stored.id() < wanted.id();
  if (wanted.Is(TypeId::kDouble))
    return stored.Is(TypeId::kFloat) || (stored.IsIntegral() && !stored.Is(TypeId::kLong));
  return stored.Is(TypeId::kDate) && wanted.Is(TypeId::kTimestampNtz);
}

CastKernel ColumnMatcher::Bind(std::string_view name, const DataType& stored, const DataType& wanted) const {
  if (stored.Is(TypeId::kNull)) return [wanted](const Vector& values) { return Vector::Null(wanted, values.size()); };
  if (stored.id() == wanted.id()) {
    if (stored.Is(TypeId::kStruct)) return BindStruct(*this, stored, wanted, /*by_position=*/false);
    if (stored.Is(TypeId::kArray)) return BindList(Bind(name, stored.element(), wanted.element()), wanted);
    if (stored.Is(TypeId::kMap)) {
      return BindList(BindStruct(*this, stored.element(), wanted.element(), /*by_position=*/true), wanted);
    }
  }
  CastKernel widen;
  if (!DiffersOnlyInName(stored, wanted)) {
    if (!Widens(stored, wanted)) {
      FailCorrupt(Format("{} is {}, which cannot be read as {}.", QuoteName(name), stored.ToSql(), wanted.ToSql()));
    }
    widen = BindCast(stored, wanted, ErrorMode::kAnsi, settings);
  }
  return [widen, wanted, calendar = calendar, zone = zone](const Vector& values) {
    const Vector rebased = Rebase(values, calendar, zone, Direction::kRead);
    if (widen) return widen(rebased);
    return rebased.type() == wanted ? rebased : rebased.WithType(wanted);
  };
}

}  // namespace firesteel::core
