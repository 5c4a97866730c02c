#include <algorithm>
#include <vector>

#include "column/nested.h"
#include "column/vector_builder.h"
#include "formats/variant_builder.h"
#include "functions/variant/casts.h"

namespace firesteel::core {
namespace {

/// A column, or a place inside a nested one, whose rows can be added to a variant.
class Source {
 public:
  explicit Source(const Vector& values)
      : flat_(values.type().physical() == PhysicalType::kList ? CompactLists(values) : values.Flatten()) {
    if (flat_.type().Is(TypeId::kArray)) {
      parts_.emplace_back(flat_.child());
      return;
    }
    const Vector& structs = flat_.type().Is(TypeId::kMap) ? flat_.child() : flat_;
    for (size_t index = 0; index < structs.type().fields().size(); ++index) {
      parts_.emplace_back(StructField(structs, index));
    }
  }

  bool IsNull(size_t row) const { return flat_.nulls() != nullptr && flat_.nulls()[row] != 0; }

  void Add(size_t row, VariantBuilder& builder) const {
    if (IsNull(row)) return builder.AddNull();
    const DataType& type = flat_.type();
    switch (type.id()) {
      case TypeId::kBoolean:
        return builder.AddBoolean(At<int8_t>(row) != 0);
      case TypeId::kDecimal:
        return builder.AddDecimal(type.physical() == PhysicalType::kInt64 ? At<int64_t>(row) : At<Int128>(row),
                                  type.scale());
      case TypeId::kFloat:
        return builder.Add(VariantTag::kFloat, At<float>(row));
      case TypeId::kDouble:
        return builder.Add(VariantTag::kDouble, At<double>(row));
      case TypeId::kString:
        return builder.AddString(At<StringRef>(row).view());
      case TypeId::kBinary:
        return builder.AddBinary(At<StringRef>(row).view());
      case TypeId::kDate:
        return builder.Add(VariantTag::kDate, At<int32_t>(row));
      case TypeId::kTimestamp:
        return builder.Add(VariantTag::kTimestamp, At<int64_t>(row));
      case TypeId::kTimestampNtz:
        return builder.Add(VariantTag::kTimestampNtz, At<int64_t>(row));
      case TypeId::kVariant:
        return builder.AddVariant(VariantView(At<StringRef>(row).view()));
      case TypeId::kArray:
        return AddArray(At<ListEntry>(row), builder);
      case TypeId::kMap:
        return AddMap(At<ListEntry>(row), builder);
      case TypeId::kStruct:
        return AddStruct(row, builder);
      default:
        return VisitIntegerType(type.physical(), [&]<typename T> { builder.AddInteger(At<T>(row)); });
    }
  }

 private:
  template <typename T>
  const T& At(size_t row) const {
    return flat_.values<T>()[row];
  }

  void AddArray(ListEntry list, VariantBuilder& builder) const {
    const VariantBuilder::Mark mark = builder.Open();
    for (size_t element = list.offset; element < list.offset + list.size; ++element) {
      builder.StartElement();
      parts_.front().Add(element, builder);
    }
    builder.CloseArray(mark);
  }

  void AddMap(ListEntry list, VariantBuilder& builder) const {
    const VariantBuilder::Mark mark = builder.Open();
    for (size_t entry = list.offset; entry < list.offset + list.size; ++entry) {
      builder.StartMember(parts_.front().At<StringRef>(entry).view());
      parts_.back().Add(entry, builder);
    }
    if (!builder.CloseObject(mark)) builder.FailDuplicateKey();
  }

  void AddStruct(size_t row, VariantBuilder& builder) const {
    const VariantBuilder::Mark mark = builder.Open();
    for (size_t index = 0; index < parts_.size(); ++index) {
      builder.StartMember(flat_.type().fields()[index].name);
      parts_[index].Add(row, builder);
    }
    if (!builder.CloseObject(mark)) builder.FailDuplicateKey();
  }

  Vector flat_;
  std::vector<Source> parts_;
};

}  // namespace

bool HasVariantForm(const DataType& type, bool allows_objects) {
  switch (type.id()) {
    case TypeId::kArray:
      return HasVariantForm(type.element(), allows_objects);
    case TypeId::kMap:
      return allows_objects && type.key().Is(TypeId::kString) && HasVariantForm(type.value());
    case TypeId::kStruct:
      return allows_objects &&
             std::ranges::all_of(type.fields(), [](const Field& field) { return HasVariantForm(field.type); });
    default:
      return type.Is(TypeId::kVariant) || (type.id() >= TypeId::kBoolean && type.id() <= TypeId::kTimestampNtz);
  }
}

Vector ToVariants(const Vector& values) {
  const Source source(values);
  return BuildVariants(values, [&](size_t row, VariantBuilder& builder) { source.Add(row, builder); });
}

Vector BuildVariants(const Vector& rows, const std::function<void(size_t row, VariantBuilder&)>& add) {
  VectorBuilder variants(TypeId::kVariant, rows.size());
  VariantBuilder builder;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows.IsNull(row)) {
      variants.AppendNull();
      continue;
    }
    builder.Clear();
    add(row, builder);
    variants.AppendString(builder.Finish());
  }
  return variants.Finish();
}

}  // namespace firesteel::core
