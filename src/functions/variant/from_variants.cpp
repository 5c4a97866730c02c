#include <algorithm>
#include <limits>
#include <vector>

#include "column/scatter.h"
#include "column/vector_builder.h"
#include "formats/calendar.h"
#include "formats/variant_json.h"
#include "functions/records/arguments.h"
#include "functions/variant/casts.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidCast{"INVALID_VARIANT_CAST", "22023", ErrorKind::kRuntime};

using Views = std::span<const VariantView>;

bool IsAbsent(VariantView value) { return !value.exists() || value.type() == TypeId::kNull; }

/// An ordinary cast stops at the ends of the range of TIMESTAMP. A variant's fails.
bool IsTooManySeconds(VariantView value) {
  constexpr int64_t kMostSeconds = std::numeric_limits<int64_t>::max() / kMicrosPerSecond;
  Int128 seconds = 0;
  if (value.type() == TypeId::kLong) seconds = value.AsInteger();
  if (value.type() == TypeId::kDecimal) seconds = value.AsDecimal().unscaled / kPowersOfTen[value.AsDecimal().scale];
  return seconds > kMostSeconds || seconds < -kMostSeconds;
}

/// Sorts scalars by their type, so that each type takes one ordinary cast.
class ScalarGroups {
 public:
  struct Group {
    VectorBuilder values;
    BudgetVector<uint32_t> rows;
  };

  std::vector<Group>& groups() { return groups_; }

  void AddText(uint32_t row, std::string_view text) { Place(row, TypeId::kString).AppendString(text); }

  void Add(uint32_t row, VariantView value) {
    switch (const TypeId type = value.type()) {
      case TypeId::kBoolean:
        return Place(row, type).Append(static_cast<int8_t>(value.AsBoolean()));
      case TypeId::kFloat:
        return Place(row, type).Append(value.AsFloat());
      case TypeId::kDouble:
        return Place(row, type).Append(value.AsDouble());
      case TypeId::kDecimal: {
        const auto [unscaled, scale] = value.AsDecimal();
        return Place(row, type, scale).Append(unscaled);
      }
      case TypeId::kString:
      case TypeId::kBinary:
        return Place(row, type).AppendString(value.AsBytes());
      case TypeId::kDate:
        return Place(row, type).Append(static_cast<int32_t>(value.AsInteger()));
      default:
        return Place(row, type).Append(value.AsInteger());
    }
  }

 private:
  VectorBuilder& Place(uint32_t row, TypeId id, int scale = 0) {
    auto group = std::ranges::find_if(groups_, [&](const Group& other) {
      return other.values.type().Is(id) && other.values.type().scale() == scale;
    });
    if (group == groups_.end()) {
      const DataType type = id == TypeId::kDecimal ? DataType::Decimal(DataType::kMaxPrecision, scale) : id;
      group = groups_.insert(group, {VectorBuilder(type)});
    }
    group->rows.push_back(row);
    return group->values;
  }

  std::vector<Group> groups_;
};

class Converter {
 public:
  Converter(ErrorMode mode, const Settings& settings) : mode_(mode), settings_(settings) {}

  Vector Convert(Views values, const DataType& type) {
    if (type.Is(TypeId::kVariant)) return Variants(values);
    if (type.Is(TypeId::kStruct)) return Structs(values, type);
    return type.IsNested() ? Lists(values, type) : Scalars(values, type);
  }

 private:
  std::string_view JsonOf(VariantView value) {
    if (!zone_) zone_ = SessionTimeZone(settings_);
    text_.Truncate(0);
    WriteVariantJson(value, *zone_, text_);
    return text_.view();
  }

  void Reject(VariantView value, const DataType& type) {
    if (mode_ == ErrorMode::kTry) return;
    Fail(kInvalidCast, "The variant {} cannot be read as {}. Use try_variant_get to get NULL for such values.",
         Excerpt(JsonOf(value)), type.ToSql());
  }

  /// Whether the value has parts of the kind that `type` needs.
  bool HasParts(VariantView value, const DataType& type) {
    if (IsAbsent(value)) return false;
    if (value.type() == (type.Is(TypeId::kArray) ? TypeId::kArray : TypeId::kStruct)) return true;
    Reject(value, type);
    return false;
  }

  static Vector Variants(Views values) {
    VectorBuilder variants(TypeId::kVariant, values.size());
    VariantBuilder builder;
    for (const VariantView value : values) {
      if (!value.exists()) {
        variants.AppendNull();
        continue;
      }
      builder.Clear();
      builder.AddVariant(value);
      variants.AppendString(builder.Finish());
    }
    return variants.Finish();
  }

  Vector Structs(Views values, const DataType& type) {
    Buffer buffer = Buffer::Allocate(values.size());
    char* const nulls = buffer.mutable_data();
    for (size_t row = 0; row < values.size(); ++row) nulls[row] = HasParts(values[row], type) ? 0 : 1;
    std::vector<Vector> fields;
    BudgetVector<VariantView> members(values.size());
    for (const Field& field : type.fields()) {
      for (size_t row = 0; row < values.size(); ++row) {
        if (nulls[row] == 0) members[row] = values[row].parts().Find(field.name);
      }
      fields.push_back(Convert(members, field.type));
    }
    return Vector::Struct(type, values.size(), std::move(buffer), std::move(fields));
  }

  Vector Lists(Views values, const DataType& type) {
    const bool is_map = type.Is(TypeId::kMap);
    Buffer nulls = Buffer::Allocate(values.size());
    Buffer entries = Buffer::Allocate<ListEntry>(values.size());
    VectorBuilder keys(is_map ? type.key() : TypeId::kString);
    BudgetVector<VariantView> elements;
    for (size_t row = 0; row < values.size(); ++row) {
      const bool has_parts = HasParts(values[row], type);
      const VariantView::Parts parts = has_parts ? values[row].parts() : VariantView::Parts();
      nulls.mutable_data()[row] = has_parts ? 0 : 1;
      entries.mutable_data<ListEntry>()[row] = {static_cast<uint32_t>(elements.size()),
                                                static_cast<uint32_t>(parts.size())};
      for (size_t index = 0; index < parts.size(); ++index) {
        if (is_map) keys.AppendString(parts.key(index));
        elements.push_back(parts[index]);
      }
    }
    Vector child = Convert(elements, is_map ? type.value() : type.element());
    if (is_map) child = Vector::Struct(type.element(), elements.size(), {}, {keys.Finish(), child});
    return Vector::List(type, values.size(), std::move(entries), std::move(nulls), std::move(child));
  }

  ScalarGroups Group(Views values, const DataType& type) {
    ScalarGroups groups;
    for (uint32_t row = 0; row < values.size(); ++row) {
      const VariantView value = values[row];
      if (IsAbsent(value)) continue;
      const bool is_only_text = value.type() >= TypeId::kArray || value.IsUuid();
      if (is_only_text && type.Is(TypeId::kString)) {
        const std::string_view json = JsonOf(value);
        groups.AddText(row, value.IsUuid() ? json.substr(1, json.size() - 2) : json);
      } else if (is_only_text || (type.Is(TypeId::kTimestamp) && IsTooManySeconds(value))) {
        Reject(value, type);
      } else {
        groups.Add(row, value);
      }
    }
    return groups;
  }

  Vector Scalars(Views values, const DataType& type) {
    ScalarGroups groups = Group(values, type);
    std::vector<ScatteredRows> parts{{Vector::Null(type, values.size()), AllRows(values.size())}};
    for (auto& [builder, rows] : groups.groups()) {
      const Vector cast = CanCast(builder.type(), type, ErrorMode::kAnsi)
                              ? BindCast(builder.type(), type, ErrorMode::kTry, settings_)(builder.Finish())
                              : Vector::Null(type, rows.size());
      for (size_t index = 0; index < (cast.MayHaveNulls() ? rows.size() : 0); ++index) {
        if (cast.IsNull(index)) Reject(values[rows[index]], type);
      }
      parts.push_back({cast, Selection(std::move(rows))});
    }
    return parts.back().rows.size() == values.size() ? parts.back().values : Scatter(type, values.size(), parts);
  }

  ErrorMode mode_;
  const Settings& settings_;
  std::optional<TimeZone> zone_;
  TextOutput text_;
};

}  // namespace

BudgetVector<VariantView> ViewVariants(const Vector& flat) {
  const VectorReader<StringRef> slots(flat);
  BudgetVector<VariantView> views(flat.size());
  for (size_t row = 0; row < views.size(); ++row) {
    if (!slots.IsNull(row)) views[row] = VariantView(slots[row].view());
  }
  return views;
}

Vector FromVariants(std::span<const VariantView> values, const DataType& type, ErrorMode mode,
                    const Settings& settings) {
  return Converter(mode, settings).Convert(values, type);
}

CastKernel BindVariantCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings) {
  if (!from.Is(TypeId::kVariant)) return ToVariants;
  return [to, mode, settings](const Vector& input) {
    const Vector flat = input.Flatten();
    return FromVariants(ViewVariants(flat), to, mode, settings);
  };
}

}  // namespace firesteel::core
