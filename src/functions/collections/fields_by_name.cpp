#include "functions/collections/fields_by_name.h"

#include <algorithm>
#include <optional>

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFieldNotFound{"FIELD_NOT_FOUND", "42704", ErrorKind::kAnalysis};

std::optional<size_t> PositionOf(const DataType& type, std::string_view name, bool case_sensitive) {
  const std::span<const Field> fields = type.fields();
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    return case_sensitive ? field.name == name : EqualsIgnoreCase(field.name, name);
  });
  return found == fields.end() ? std::nullopt : std::optional(static_cast<size_t>(found - fields.begin()));
}

/// `type`, with each struct in it replaced by what `combine` makes of it and of the struct at that place in `other`.
template <typename Combine>
DataType CombineStructs(const DataType& type, const DataType& other, const Combine& combine) {
  if (type.id() != other.id() || !type.IsNested() || type.SameAs(other)) return type;
  if (type.Is(TypeId::kStruct)) return DataType::Struct(combine(type, other));
  if (type.Is(TypeId::kArray)) {
    return DataType::Array(CombineStructs(type.element(), other.element(), combine), type.contains_null());
  }
  return DataType::Map(CombineStructs(type.key(), other.key(), combine),
                       CombineStructs(type.value(), other.value(), combine), type.contains_null());
}

}  // namespace

DataType WithFieldsOfBoth(const DataType& first, const DataType& second, bool allow_missing, bool case_sensitive) {
  return CombineStructs(first, second, [&](const DataType& left, const DataType& right) {
    const auto note_missing = [&](const Field& field) {
      if (allow_missing) return;
      Fail(kFieldNotFound, "Only one input of the union has the field {}. Pass allowMissingColumns=True to allow that.",
           QuoteName(field.name));
    };
    Schema fields(left.fields().begin(), left.fields().end());
    for (Field& field : fields) {
      if (const std::optional<size_t> position = PositionOf(right, field.name, case_sensitive)) {
        field.type = WithFieldsOfBoth(field.type, right.fields()[*position].type, allow_missing, case_sensitive);
      } else {
        note_missing(field);
      }
    }
    for (const Field& field : right.fields()) {
      if (PositionOf(left, field.name, case_sensitive)) continue;
      note_missing(field);
      fields.push_back(field);
    }
    return fields;
  });
}

}  // namespace firesteel::core
