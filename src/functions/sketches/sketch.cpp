#include "functions/sketches/sketch.h"

#include <cmath>
#include <limits>
#include <string>

#include "column/collator.h"
#include "column/vector_builder.h"
#include "functions/coercion.h"
#include "functions/misc/murmur3.h"
#include "functions/nested_rows.h"

namespace firesteel::core {
namespace {

class SketchAccumulator final : public Accumulator {
 public:
  SketchAccumulator(const SketchFormat& format, std::function<std::unique_ptr<Sketch>()> new_sketch)
      : format_(format), new_sketch_(std::move(new_sketch)) {}

  void Grow(size_t count) override {
    while (sketches_.size() < count) sketches_.push_back(new_sketch_());
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    Feed(groups, SketchItems(arguments[0]), &Sketch::Add);
  }
  void Merge(std::span<const uint32_t> groups, const Vector& states) override { Feed(groups, states, &Sketch::Merge); }

  Vector States(size_t first, size_t count) const override { return Export(first, count, &Sketch::State); }
  Vector Results(size_t first, size_t count) const override { return Export(first, count, &Sketch::Result); }

 private:
  void Feed(std::span<const uint32_t> groups, const Vector& values, void (Sketch::*take)(std::string_view)) {
    const VectorReader<StringRef> reader(values);
    format_.Reading([&] {
      for (size_t row = 0; row < groups.size(); ++row) {
        if (!reader.IsNull(row)) std::invoke(take, *sketches_[groups[row]], reader[row].view());
      }
    });
  }

  Vector Export(size_t first, size_t count, SketchBytes (Sketch::*give)() const) const {
    VectorBuilder results(TypeId::kBinary, count);
    format_.Reading([&] {
      for (size_t i = 0; i < count; ++i) results.AppendString(ViewOf(std::invoke(give, *sketches_[first + i])));
    });
    return results.Finish();
  }

  SketchFormat format_;
  std::function<std::unique_ptr<Sketch>()> new_sketch_;
  BudgetVector<std::unique_ptr<Sketch>> sketches_;
};

template <typename T>
Vector NumberItems(const Vector& flat) {
  VectorBuilder items(TypeId::kBinary, flat.size());
  for (size_t row = 0; row < flat.size(); ++row) items.AppendString(BytesOf(flat.values<T>()[row]));
  return items.Finish().WithMoreNulls(flat.null_buffer());
}

/// A NULL element counts as zero.
template <typename T>
Vector ArrayItems(const Vector& flat) {
  const ListReader lists(flat);
  const VectorReader<T> elements(lists.elements());
  VectorBuilder items(TypeId::kBinary, flat.size());
  BudgetVector<T> numbers;
  for (size_t row = 0; row < flat.size(); ++row) {
    numbers.clear();
    for (size_t i = lists[row].offset; i < size_t{lists[row].offset} + lists[row].size; ++i) {
      numbers.push_back(elements.IsNull(i) ? T{0} : elements[i]);
    }
    items.AppendString({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
  }
  return items.Finish().WithMoreNulls(flat.null_buffer());
}

/// A string that equals the empty one has an empty item too, since sketches of distinct values skip those.
Vector CollatedItems(const Vector& strings) {
  const VectorReader<StringRef> keys(CollationKeys(strings));
  BudgetVector<char> empty_key;
  AppendCollationKey(strings.type().collation(), "", empty_key);
  VectorBuilder items(TypeId::kBinary, strings.size());
  for (size_t row = 0; row < strings.size(); ++row) {
    const std::string_view key = keys[row].view();
    keys.IsNull(row) ? items.AppendNull() : items.AppendString(key == std::string_view(empty_key) ? "" : key);
  }
  return items.Finish();
}

}  // namespace

void SketchFormat::FailInvalid() const {
  Fail(invalid_bytes, "These bytes are not a sketch as {} makes them.", made_by);
}

AggregateBinding BindSketchAggregate(const BindRequest& request, const DataType& item_type, const SketchFormat& format,
                                     std::function<std::unique_ptr<Sketch>()> new_sketch) {
  std::vector<DataType> types{item_type};
  for (const Argument& argument : request.arguments.subspan(1)) types.push_back(argument.type);
  return {.signature = {std::move(types), TypeId::kBinary, false},
          .state_type = TypeId::kBinary,
          .new_accumulator = [format, new_sketch = std::move(new_sketch)] {
            return std::make_unique<SketchAccumulator>(format, new_sketch);
          }};
}

Vector SketchItems(const Vector& values) {
  const DataType& type = values.type();
  if (type.physical() == PhysicalType::kString) return type.IsCollated() ? CollatedItems(values) : values;
  const Vector flat = values.Flatten();
  if (type.Is(TypeId::kArray)) {
    return type.element().Is(TypeId::kInt) ? ArrayItems<int32_t>(flat) : ArrayItems<int64_t>(flat);
  }
  return VisitScalarType(type.physical(), [&]<typename T> { return NumberItems<T>(flat); });
}

DataType ExpectExactType(const BindRequest& request, size_t index, std::initializer_list<DataType> accepted) {
  const DataType& actual = request.arguments[index].type;
  if (actual.Is(TypeId::kNull)) return *accepted.begin();
  std::vector<std::string> names;
  for (const DataType& type : accepted) {
    if (type.IsNested() ? actual.SameAs(type) : actual.Is(type.id())) return actual;
    names.push_back(type.ToSql());
  }
  FailArgumentType(request, index, JoinText(names, " or "));
}

ScalarFunction ExactRowFunction(const RowLogic& logic) {
  return {[logic](const BindRequest& request) {
    for (size_t i = 0; i < request.arguments.size(); ++i) ExpectExactType(request, i, {logic.argument_types()[i]});
    return logic.Bind(request);
  }};
}

uint8_t SizeParameter::Checked(int64_t value) const {
  if (value < least || value > most) {
    Fail(out_of_range, "The logarithm of the sketch's size must be from {} to {}, not {}.", least, most, value);
  }
  return static_cast<uint8_t>(value);
}

uint8_t SizeParameter::Expect(const BindRequest& request, size_t index) const {
  ExpectExactType(request, index, {TypeId::kInt});
  const Argument& argument = request.arguments[index];
  if (!argument.constant) Fail(not_constant, "Argument {} of `{}` must be a constant.", index + 1, request.name);
  const Value value = argument.constant();
  return Checked(value.is_null() ? 0 : value.AsInt64());
}

int64_t RoundEstimate(double estimate) {
  return estimate >= 0x1p63 ? std::numeric_limits<int64_t>::max() : std::llround(estimate);
}

}  // namespace firesteel::core
