#include "firesteel/row.h"

#include <algorithm>

#include "api/internals.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "eval/evaluator.h"
#include "functions/cast.h"

namespace firesteel {
namespace {

using core::TypeId;

constexpr core::ErrorClass kValueIsNull{"ROW_VALUE_IS_NULL", "22023"};
constexpr core::ErrorClass kWrongType{"CANNOT_ACCEPT_OBJECT_IN_TYPE", "42K09"};
constexpr core::ErrorClass kFieldNotFound{"FIELD_NOT_FOUND", "42704"};

std::shared_ptr<const core::Value> Share(core::Value value) { return std::make_shared<core::Value>(std::move(value)); }

const core::Value& Expect(const core::Value& value, bool has_type, std::string_view wanted) {
  if (value.is_null())
    Raise(kValueIsNull, "The value is NULL, so it cannot be read as {}. Test for NULL first.", wanted);
  if (!has_type) Raise(kWrongType, "A value of type {} cannot be read as {}.", value.type().ToSql(), wanted);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass a value that they hold.
}

const core::Value& Expect(const core::Value& value, TypeId type, std::string_view wanted) {
  return Expect(value, value.type().Is(type), wanted);
}

core::Value Apply(const core::CastKernel& cast, const core::Value& value) {
  return cast(core::Vector::Constant(value, 1)).GetValue(0);
}

/// What the SQL function `name` gives for constants.
Value Evaluate(std::string_view name, const std::vector<Value>& arguments) {
  const core::Settings defaults;
  std::vector<core::ExprPtr> literals;
  literals.reserve(arguments.size());
  for (const Value& argument : arguments) literals.push_back(core::MakeLiteral(Internals::Unwrap(argument)));
  return Guarded(
      [&] { return Internals::Wrap(core::EvaluateConstant(core::MakeCall(name, literals, defaults), defaults)); });
}

}  // namespace

core::Value ConvertValue(const core::Value& value, const core::DataType& type, const core::Settings& settings) {
  const core::DataType& from = value.type();
  if (value.is_null()) return core::Value::Null(type);
  if (from == type) return value;
  const bool drops_fraction = type.IsIntegral() && from.IsNumeric() && !from.IsIntegral();
  if (drops_fraction || !core::CanCast(from, type, core::ErrorMode::kAnsi)) {
    Raise(kWrongType, "A value of type {} cannot be stored as {}.", from.ToSql(), type.ToSql());
  }
  return Guarded([&] { return Apply(core::BindCast(from, type, core::ErrorMode::kAnsi, settings), value); });
}

Value Internals::Wrap(core::Value value) { return Value(Share(std::move(value))); }

Value Internals::WrapPart(const Value& owner, const core::Value& part) {
  return Value(std::shared_ptr<const core::Value>(owner.value_, &part));
}

Value::Value(std::nullptr_t) : Value(Share({})) {}
Value::Value(bool value) : Value(Share(core::Value::Boolean(value))) {}
Value::Value(int value) : Value(Share(core::Value::Int(value))) {}
Value::Value(long value) : Value(Share(core::Value::Long(value))) {}
Value::Value(long long value) : Value(Share(core::Value::Long(value))) {}
Value::Value(float value) : Value(Share(core::Value::FromFloating(TypeId::kFloat, value))) {}
Value::Value(double value) : Value(Share(core::Value::Double(value))) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(std::string text) : Value(Share(core::Value::String(std::move(text)))) {}

Value Value::array(const std::vector<Value>& elements) { return Evaluate("array", elements); }

Value Value::map(const std::vector<std::pair<Value, Value>>& entries) {
  std::vector<Value> arguments;
  for (const auto& [key, value] : entries) arguments.insert(arguments.end(), {key, value});
  return Evaluate("map", arguments);
}

Value Value::structOf(const std::vector<Value>& fields) {
  std::vector<Value> arguments;
  for (size_t index = 0; index < fields.size(); ++index) {
    arguments.insert(arguments.end(), {core::Format("col{}", index + 1), fields[index]});
  }
  return Evaluate("named_struct", arguments);
}

bool Value::isNull() const { return value_->is_null(); }
std::string Value::dataType() const { return value_->type().ToString(); }

bool Value::asBoolean() const { return Expect(*value_, TypeId::kBoolean, "a boolean").AsBoolean(); }

int32_t Value::asInt() const {
  const bool fits = value_->type().IsIntegral() && !value_->type().Is(TypeId::kLong);
  return static_cast<int32_t>(Expect(*value_, fits, "a 32-bit integer").AsInt64());
}

int64_t Value::asLong() const { return Expect(*value_, value_->type().IsIntegral(), "an integer").AsInt64(); }

double Value::asDouble() const {
  Expect(*value_, value_->type().IsNumeric(), "a number");
  return ConvertValue(*value_, TypeId::kDouble, {}).AsDouble();
}

std::string Value::asString() const {
  return Expect(*value_, value_->type().physical() == core::PhysicalType::kString, "a string").AsString();
}

int32_t Value::asDate() const { return static_cast<int32_t>(Expect(*value_, TypeId::kDate, "a date").AsInt64()); }

int64_t Value::asTimestamp() const {
  const bool is_timestamp = value_->type().Is(TypeId::kTimestamp) || value_->type().Is(TypeId::kTimestampNtz);
  return Expect(*value_, is_timestamp, "a timestamp").AsInt64();
}

std::vector<Value> Value::asList() const {
  std::vector<Value> elements;
  for (const core::Value& element : Expect(*value_, TypeId::kArray, "a list").children()) {
    elements.push_back(Internals::WrapPart(*this, element));
  }
  return elements;
}

std::vector<std::pair<Value, Value>> Value::asMap() const {
  std::vector<std::pair<Value, Value>> entries;
  for (const core::Value& entry : Expect(*value_, TypeId::kMap, "a map").children()) {
    entries.emplace_back(Internals::WrapPart(*this, entry.children()[0]),
                         Internals::WrapPart(*this, entry.children()[1]));
  }
  return entries;
}

Row Value::asStruct() const {
  Expect(*value_, TypeId::kStruct, "a struct");
  return Row(*this);
}

std::string Value::toString() const {
  if (isNull()) return "NULL";
  const core::Settings defaults;
  return Guarded([&] { return Apply(core::BindShow(value_->type(), defaults), *value_).AsString(); });
}

size_t Row::size() const { return Internals::Unwrap(fields_).children().size(); }

std::vector<std::string> Row::fieldNames() const {
  std::vector<std::string> names;
  for (const core::Field& field : Internals::Unwrap(fields_).type().fields()) names.push_back(field.name);
  return names;
}

Value Row::get(const FieldKey& field) const {
  const core::Value& values = Internals::Unwrap(fields_);
  if (const auto* position = std::get_if<size_t>(&field.key)) {
    if (*position >= size()) Raise(kFieldNotFound, "There is no field {} in a row of {}.", *position, size());
    return Internals::WrapPart(fields_, values.children()[*position]);
  }
  const auto& name = std::get<std::string>(field.key);
  const std::span<const core::Field> fields = values.type().fields();
  const auto found = std::ranges::find(fields, name, &core::Field::name);
  if (found == fields.end()) {
    Raise(kFieldNotFound, "The row has no field {}.{}", core::QuoteName(name), core::SuggestNames(name, fieldNames()));
  }
  return Internals::WrapPart(fields_, values.children()[found - fields.begin()]);
}

}  // namespace firesteel
