#include "functions/operators/operands.h"

#include <array>

#include "functions/row_batch.h"

namespace firesteel::core {

Buffer Operands::Nulls() const {
  if (!left.MayHaveNulls() && !right.MayHaveNulls()) return {};
  return NullsOfAny(std::array{left, right}, rows());
}

}  // namespace firesteel::core
