#include "functions/collections/set_members.h"

#include <bit>
#include <cmath>

#include "functions/collections/elements.h"

namespace firesteel::core {
namespace {

/// The same for all NaNs.
template <typename T>
Vector BitsOf(const Vector& numbers) {
  const Vector flat = numbers.Flatten();
  Buffer bits = Buffer::Allocate<int64_t>(flat.size());
  for (size_t row = 0; row < flat.size(); ++row) {
    const double number = flat.values<T>()[row];
    bits.mutable_data<int64_t>()[row] = std::isnan(number) ? -1 : std::bit_cast<int64_t>(number);
  }
  return Vector::Flat(TypeId::kLong, flat.size(), std::move(bits), flat.null_buffer());
}

}  // namespace

BudgetVector<uint32_t> FirstOfSameMember(const Vector& compact_lists) {
  const Vector& elements = compact_lists.child();
  if (!elements.type().IsFloating()) return FirstWithSameKey(compact_lists, elements);
  const bool are_floats = elements.type().Is(TypeId::kFloat);
  return FirstWithSameKey(compact_lists, are_floats ? BitsOf<float>(elements) : BitsOf<double>(elements));
}

}  // namespace firesteel::core
