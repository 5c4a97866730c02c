#include "functions/collections/element_types.h"

#include "functions/argument_checks.h"
#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kElementTypeDiffers{"DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kKeyTypeDiffers{"DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidKeyType{"DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", "42K09", ErrorKind::kAnalysis};

}  // namespace

std::optional<DataType> WiderTypeWithoutText(const DataType& left, const DataType& right, bool ansi) {
  const bool mixes_text =
      left.Is(TypeId::kString) != right.Is(TypeId::kString) && !left.Is(TypeId::kNull) && !right.Is(TypeId::kNull);
  return mixes_text ? std::nullopt : WiderType(left, right, ansi);
}

DataType ExpectElementType(const BindRequest& request, const DataType& element, size_t index) {
  const DataType& collection = request.arguments[0].type;
  const DataType& value = request.arguments[index].type;
  const std::optional<DataType> type = WiderTypeWithoutText(element, value, UsesAnsiTypes(request));
  if (!type.has_value()) {
    Fail(collection.Is(TypeId::kMap) ? kKeyTypeDiffers : kElementTypeDiffers,
         "`{}` cannot use a value of type {} with {}. Cast the value first.", request.name, value.ToSql(),
         collection.ToSql());
  }
  return *type;
}

DataType ExpectArrayOrNull(const BindRequest& request, size_t index) {
  return request.arguments[index].type.Is(TypeId::kNull) ? DataType::Array(TypeId::kNull) : ExpectArray(request, index);
}

void ExpectMapKey(const DataType& key) {
  if (ContainsMap(key) || key.Contains(TypeId::kVariant))
    Fail(kInvalidKeyType, "The key of a map cannot be or contain a map or a variant, as {} does.", key.ToSql());
}

}  // namespace firesteel::core
