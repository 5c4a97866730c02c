#include "functions/argument_checks.h"

#include <algorithm>

#include "functions/coercion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotOrderable{"DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kOperandsDiffer{"DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongOperandType{"DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE", "42K09", ErrorKind::kAnalysis};

}  // namespace

const DataType& ExpectArray(const BindRequest& request, size_t index) {
  if (!request.arguments[index].type.Is(TypeId::kArray)) FailArgumentType(request, index, "ARRAY");
  return request.arguments[index].type;
}

const DataType& ExpectMap(const BindRequest& request, size_t index) {
  if (!request.arguments[index].type.Is(TypeId::kMap)) FailArgumentType(request, index, "MAP");
  return request.arguments[index].type;
}

bool ContainsMap(const DataType& type) {
  return type.Is(TypeId::kMap) || (type.IsNested() && std::ranges::any_of(type.fields(), [](const Field& field) {
                                     return ContainsMap(field.type);
                                   }));
}

void ExpectOrderable(const BindRequest& request, const DataType& type) {
  if (type.IsOrderable()) return;
  Fail(kNotOrderable, "`{}` compares values, and those of type {} cannot be compared.", request.name, type.ToSql());
}

void FailOperandsDiffer(const BindRequest& request) {
  Fail(kOperandsDiffer, "`{}` cannot combine {} with {}. Cast one operand to the type of the other.", request.name,
       request.arguments[0].type.ToSql(), request.arguments[1].type.ToSql());
}

void FailOperandType(const BindRequest& request, const DataType& type, std::string_view expected) {
  Fail(kWrongOperandType, "`{}` takes {} operands, not {}. Cast them first.", request.name, expected, type.ToSql());
}

}  // namespace firesteel::core
