#include "column/value.h"

#include <bit>

#include "base/error.h"
#include "base/hash.h"

namespace firesteel::core {
namespace {

template <typename T, typename Variant>
const T& Alternative(const Variant& data) {
  const T* alternative = std::get_if<T>(&data);
  Check(alternative != nullptr, "a value is read as what it holds");
  return *alternative;
}

}  // namespace

Value Value::FromChildren(DataType type, std::vector<Value> children) {
  return {std::move(type), std::make_shared<const std::vector<Value>>(std::move(children))};
}

Int128 Value::AsInt128() const { return Alternative<Int128>(data_); }
double Value::AsDouble() const { return Alternative<double>(data_); }
const std::string& Value::AsString() const { return Alternative<std::string>(data_); }
const std::vector<Value>& Value::children() const { return *Alternative<Children>(data_); }

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_ || data_.index() != other.data_.index()) return false;
  if (std::holds_alternative<double>(data_)) {
    return std::bit_cast<uint64_t>(AsDouble()) == std::bit_cast<uint64_t>(other.AsDouble());
  }
  if (std::holds_alternative<Children>(data_)) return children() == other.children();
  return data_ == other.data_;
}

uint64_t Value::Hash() const {
  if (is_null()) return 0;
  if (std::holds_alternative<Int128>(data_)) return HashInteger(AsInt64());
  if (std::holds_alternative<double>(data_)) return HashInteger(std::bit_cast<uint64_t>(AsDouble()));
  if (std::holds_alternative<std::string>(data_)) return HashBytes(AsString());
  uint64_t hash = 0;
  for (const Value& child : children()) hash = CombineHashes(hash, child.Hash());
  return hash;
}

}  // namespace firesteel::core
