#include "unit/random_vectors.h"

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

/// A number that is spread over about `bits` bits, on both sides of zero.
int64_t RandomNumber(Random& random, size_t bits) { return static_cast<int64_t>(random()) >> (64 - bits); }

Value RandomValue(Random& random, const DataType& type, size_t bits) {
  if (type.IsFloating()) {
    const std::vector<double> special{0.0, -0.0, std::numeric_limits<double>::quiet_NaN(),
                                      -std::numeric_limits<double>::infinity()};
    if (bits > 8 && random() % 16 == 0) return Value::FromFloating(type, special[random() % special.size()]);
    return Value::FromFloating(type, static_cast<double>(RandomNumber(random, bits)) / 2);
  }
  if (type.Is(TypeId::kString)) {
    std::string text(bits % 20, 'x');
    for (size_t left = random() % 4; left > 0; --left) text += static_cast<char>(RandomNumber(random, (bits % 8) + 1));
    return Value::String(text);
  }
  if (type.Is(TypeId::kArray)) {
    std::vector<Value> elements(random() % 3);
    for (Value& element : elements) element = RandomValue(random, type.element(), bits);
    return Value::FromChildren(type, elements);
  }
  return Value::FromInteger(type, RandomNumber(random, std::min(bits, 8 * ByteWidth(type.physical()))));
}

}  // namespace

Vector RandomColumn(Random& random, size_t rows) {
  const std::vector<DataType> types{TypeId::kByte,
                                    TypeId::kInt,
                                    TypeId::kLong,
                                    TypeId::kFloat,
                                    TypeId::kDouble,
                                    TypeId::kString,
                                    DataType::Decimal(30, 2),
                                    DataType::Array(TypeId::kInt)};
  const DataType& type = types[random() % types.size()];
  const std::vector<size_t> spreads{1, 3, 11, 37, 64};
  const size_t bits = spreads[random() % spreads.size()];
  const bool has_nulls = random() % 2 == 0;
  if (random() % 16 == 0) return Vector::Constant(RandomValue(random, type, bits), rows);

  VectorBuilder builder(type);
  for (size_t row = 0; row < rows; ++row) {
    builder.AppendValue(has_nulls && random() % 8 == 0 ? Value::Null(type) : RandomValue(random, type, bits));
  }
  const Vector flat = builder.Finish();
  if (type.Is(TypeId::kLong) && random() % 2 == 0) return Vector::Narrow(DataType::Decimal(30, 2), flat);
  BudgetVector<uint32_t> indices(rows);
  for (uint32_t& index : indices) index = random() % rows;
  return random() % 4 == 0 ? flat.Select(Selection(std::move(indices))) : flat;
}

}  // namespace firesteel::core
