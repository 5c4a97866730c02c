#include "sources/json/typer.h"

#include <algorithm>

#include "formats/json/grid.h"
#include "formats/json/inference.h"
#include "formats/json/plain_bytes.h"

namespace firesteel::core::json {
namespace {

/// Tells, without making a type, that a value would not widen the type so far. That is so for nearly every record.
class Shape {
 public:
  explicit Shape(DataType type) : type_(std::move(type)), id_(type_.id()) {
    for (const Field& field : type_.fields()) parts_.emplace_back(field.type);
  }

  const DataType& type() const { return type_; }

  [[gnu::always_inline]] bool Holds(const JsonNode& value, const JsonReadOptions& options) {
    constexpr size_t kSureLongDigits = 18;
    return id_ == TypeId::kString || value.Is(JsonKind::kNull) || (id_ == TypeId::kDouble && value.IsNumber()) ||
           (id_ == TypeId::kLong && value.Is(JsonKind::kInteger) && value.size <= kSureLongDigits) ||
           (id_ == TypeId::kBoolean && (value.Is(JsonKind::kTrue) || value.Is(JsonKind::kFalse))) ||
           HoldsOther(value, options);
  }

  /// For a struct, and a grid of its fields.
  bool HoldsRows(const JsonGrid& grid, const JsonReadOptions& options) {
    for (size_t field = 0; field < parts_.size(); ++field) {
      if (!parts_[field].HoldsColumn(grid, field, options)) return false;
    }
    return !grid.has_other_keys();
  }

 private:
  bool HoldsColumn(const JsonGrid& grid, size_t field, const JsonReadOptions& options) {
    using enum CellKind;
    if (id_ == TypeId::kString || grid.HasOnly(field, 0) ||
        (id_ == TypeId::kDouble && grid.HasOnly(field, CellKinds(kInteger, kFraction))) ||
        (id_ == TypeId::kLong && grid.HasOnly(field, CellKinds(kInteger)))) {
      return true;
    }
    JsonNode room{};
    for (size_t row = 0; row < grid.rows(); ++row) {
      const JsonNode* const value = grid.NodeOf(grid.At(row, field), room);
      if (value != nullptr && !Holds(*value, options)) return false;
    }
    return true;
  }

  bool HoldsOther(const JsonNode& value, const JsonReadOptions& options) {
    if (value.Is(JsonKind::kObject)) return id_ == TypeId::kStruct && HoldsMembers(value, options);
    if (!value.Is(JsonKind::kArray)) return UniteInferredTypes(type_, InferJsonType(value, options)) == type_;
    bool holds = id_ == TypeId::kArray;
    value.ForEachElement([&](const JsonNode& element) { holds = holds && parts_.front().Holds(element, options); });
    return holds;
  }

  bool HoldsMembers(const JsonNode& object, const JsonReadOptions& options) {
    const std::span<const Field> fields = type_.fields();
    if (recent_.size() < object.size) recent_.resize(object.size);
    ++objects_;
    bool holds = !fields.empty() || object.size == 0;
    size_t position = 0;
    object.ForEachMember([&](std::string_view key, const JsonNode& member) {
      if (!holds) return;
      size_t& field = recent_[position++];
      if (!IsSameJsonKey(fields[field].name, key)) {
        field = std::ranges::lower_bound(fields.first(fields.size() - 1), key, {}, &Field::name) - fields.begin();
        holds = fields[field].name == key;
      }
      const bool is_repeated = std::exchange(parts_[field].last_object_, objects_) == objects_;
      holds = holds && !is_repeated && parts_[field].Holds(member, options);
    });
    return holds;
  }

  DataType type_;
  TypeId id_;
  std::vector<Shape> parts_;
  std::vector<size_t> recent_;  ///< The field that each key of the last object named.
  uint64_t objects_ = 0;
  uint64_t last_object_ = 0;  ///< Of the enclosing shape: the last that had this field.
};

class Typer final : public RecordTyper {
 public:
  Typer(const JsonReadOptions& options, bool tries_grid)
      : options_(options), tries_grid_(tries_grid), tape_(options.dialect) {}

  std::optional<Misfit> Add(std::string_view record) override {
    const JsonNode& root = tape_.Parse(WithoutByteOrderMark(record));
    if (!IsMadeOfObjects(root)) return ExplainNonRecord(root);
    AddObjects(root);
    return std::nullopt;
  }

  void Widen(const DataType& other) override {
    const DataType united = UniteInferredTypes(shape_.type(), other);
    if (united == shape_.type()) return;
    shape_ = Shape(united);
    grid_.reset();
  }

  bool SurelyHolds(const Lines& lines) override {
    if (!tries_grid_ || !lines.IsUtf8()) return false;
    if (!grid_) grid_.emplace(type().fields(), options_.dialect, /*keeps_sources=*/false);
    return grid_->Read(lines.window.buffer(), lines.texts) && shape_.HoldsRows(*grid_, options_);
  }

  const DataType& type() const override { return shape_.type(); }

 private:
  /// Values without a type say nothing against it.
  static bool IsMadeOfObjects(const JsonNode& value) {
    if (!value.Is(JsonKind::kArray)) {
      return value.Is(JsonKind::kObject) || value.Is(JsonKind::kNull) || value.Is(JsonKind::kBlank) ||
             (value.Is(JsonKind::kString) && value.size == 0);
    }
    bool all = true;
    value.ForEachElement([&](const JsonNode& element) { all = all && IsMadeOfObjects(element); });
    return all;
  }

  void AddObjects(const JsonNode& value) {
    if (value.Is(JsonKind::kArray)) {
      value.ForEachElement([&](const JsonNode& element) { AddObjects(element); });
    } else if (value.Is(JsonKind::kObject) && !shape_.Holds(value, options_)) {
      Widen(InferJsonType(value, options_));
    }
  }

  JsonReadOptions options_;
  bool tries_grid_;
  JsonTape tape_;
  Shape shape_{DataType::Struct({})};
  std::optional<JsonGrid> grid_;  ///< For the fields of the shape.
};

}  // namespace

Misfit ExplainNonRecord(const JsonNode& root) {
  if (root.Is(JsonKind::kMalformed)) {
    return {"the record is not valid JSON", "Correct it, set the option multiLine to true if a record spans lines"};
  }
  return {"the record is neither an object nor an array of objects",
          "Read the file with the option singleVariantColumn"};
}

std::unique_ptr<RecordTyper> NewTyper(const JsonReadOptions& options, bool tries_grid) {
  return std::make_unique<Typer>(options, tries_grid);
}

}  // namespace firesteel::core::json
