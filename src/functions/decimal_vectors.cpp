#include "functions/decimal_vectors.h"

#include "functions/coercion.h"

namespace firesteel::core {
namespace {

bool IsShortDecimal(const DataType& type) {
  return type.Is(TypeId::kDecimal) && type.physical() == PhysicalType::kInt64;
}

DataType LongestDecimal(const DataType& type) { return DataType::Decimal(DataType::kMaxPrecision, type.scale()); }

/// `wide` is flat, with 128-bit slots, and zeros under its NULLs.
Vector Pack(const Vector& wide, const DataType& type) {
  const size_t rows = wide.size();
  const auto* values = wide.values<Int128>();
  Buffer packed = Buffer::Allocate<int64_t>(rows);
  auto* longs = packed.mutable_data<int64_t>();
  for (size_t row = 0; row < rows; ++row) {
    if (!FitsInt64(values[row])) return wide.WithType(type);
    longs[row] = static_cast<int64_t>(values[row]);
  }
  return DecimalsFromLongs(type, Vector::Flat(TypeId::kLong, rows, std::move(packed), wide.null_buffer()));
}

}  // namespace

DataType ExpectDecimal(const BindRequest& request, size_t index) {
  const DataType type = ExpectNumeric(request, index);
  if (!request.arguments[index].type.IsNumeric()) return DataType::Decimal(38, 18);
  if (type.Is(TypeId::kFloat)) return DataType::Decimal(14, 7);
  return type.Is(TypeId::kDouble) ? DataType::Decimal(30, 15) : AsDecimal(type);
}

std::optional<Vector> UnscaledLongs(const Vector& decimals) {
  if (decimals.is_constant()) {
    const Value value = decimals.base().GetValue(0);
    if (value.is_null()) return Vector::Null(TypeId::kLong, decimals.size());
    if (!FitsInt64(value.AsInt128())) return std::nullopt;
    return Vector::Constant(Value::Long(value.AsInt64()), decimals.size());
  }
  if (decimals.encoding() == Encoding::kNarrow) return decimals.base();
  if (IsShortDecimal(decimals.type())) return decimals.Flatten().WithType(TypeId::kLong);
  return std::nullopt;
}

Vector DecimalsFromLongs(const DataType& type, const Vector& unscaled) {
  if (unscaled.is_constant()) return DecimalsFromLongs(type, unscaled.base()).Flatten().Repeat(0, unscaled.size());
  return IsShortDecimal(type) ? unscaled.WithType(type) : Vector::Narrow(type, unscaled);
}

Kernel MakeDecimalKernel(RowLogic logic, const DataType& result, ErrorMode mode) {
  const bool gives_decimals = result.Is(TypeId::kDecimal);
  logic.Gives(gives_decimals ? LongestDecimal(result) : result);
  return [kernel = logic.MakeKernel(mode), result, gives_decimals](const KernelInput& input) {
    std::vector<Vector> arguments(input.arguments.begin(), input.arguments.end());
    for (Vector& argument : arguments) {
      if (!IsShortDecimal(argument.type())) continue;
      if (const std::optional<Vector> longs = UnscaledLongs(argument)) {
        argument = DecimalsFromLongs(LongestDecimal(argument.type()), *longs);
      }
    }
    const Vector results = kernel({arguments, input.rows, input.position});
    return gives_decimals ? Pack(results, result) : results;
  };
}

}  // namespace firesteel::core
