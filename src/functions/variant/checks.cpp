#include "functions/variant/checks.h"

#include <array>

#include "functions/coercion.h"

namespace firesteel::core {
namespace {

/// By KeyUse.
constexpr auto kKeyErrors = std::to_array<ErrorClass>({
    kKeyNotOrderable,
    {"UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "0A000", ErrorKind::kAnalysis},
    {"DATATYPE_MISMATCH.HASH_VARIANT_TYPE", "42K09", ErrorKind::kAnalysis},
});

}  // namespace

void ExpectVariant(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kVariant) && !type.Is(TypeId::kNull)) FailArgumentType(request, 0, "VARIANT");
}

void RefuseVariantKey(const DataType& type, KeyUse use) {
  if (!type.Contains(TypeId::kVariant)) return;
  Fail(kKeyErrors[static_cast<size_t>(use)],
       "Values of type {} cannot be compared or hashed. Cast each variant to another type, or use to_json.",
       type.ToSql());
}

}  // namespace firesteel::core
