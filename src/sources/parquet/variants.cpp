#include "sources/parquet/variants.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "column/nested.h"
#include "formats/variant_builder.h"
#include "functions/variant/casts.h"
#include "sources/parquet/library.h"

// A writer may shred variants: what has the type that it chose goes to `typed_value`, the rest stays encoded in
// `value`. Each field or element of a `typed_value` is again such a pair.
namespace firesteel::core::parquet_files {
namespace {

std::optional<size_t> IndexOf(const DataType& type, std::string_view name) {
  const auto found = std::ranges::find(type.fields(), name, &Field::name);
  return found == type.fields().end() ? std::nullopt : std::optional<size_t>(found - type.fields().begin());
}

bool IsPair(const DataType& type) {
  if (!type.Is(TypeId::kStruct)) return false;
  const std::optional<size_t> encoded = IndexOf(type, "value");
  if (encoded.has_value() && type.fields()[*encoded].type.physical() != PhysicalType::kString) return false;
  const std::optional<size_t> typed = IndexOf(type, "typed_value");
  if (!typed.has_value()) return encoded.has_value();
  const DataType& chosen = type.fields()[*typed].type;
  if (!chosen.IsNested()) return HasVariantForm(chosen);
  return !chosen.Is(TypeId::kMap) && std::ranges::all_of(chosen.fields(), IsPair, &Field::type);
}

/// All NULL if the structs have no such field.
Vector FieldNamed(const Vector& structs, std::string_view name) {
  const std::optional<size_t> index = IndexOf(structs.type(), name);
  return (index.has_value() ? StructField(structs, *index) : Vector::Null(TypeId::kBinary, structs.size())).Flatten();
}

/// The variants in the field `value`, flat.
Vector EncodedVariants(const Vector& pairs, const Vector& metadata) {
  const Vector values = FieldNamed(pairs, "value").WithType(TypeId::kBinary);
  Buffer nulls = Buffer::Allocate(pairs.size());
  for (size_t row = 0; row < pairs.size(); ++row) nulls.mutable_data<uint8_t>()[row] = values.IsNull(row) ? 1 : 0;
  return VariantsFromStructs(Vector::Struct(VariantStructType(), pairs.size(), std::move(nulls), {values, metadata}));
}

/// The pairs at one place of the variants.
class Shredded {
 public:
  Shredded(const Vector& pairs, const Vector& metadata)
      : encoded_(EncodedVariants(pairs, metadata)), typed_(FieldNamed(pairs, "typed_value")) {
    if (typed_.type().Is(TypeId::kArray)) {
      typed_ = CompactLists(typed_);
      parts_.emplace_back(typed_.child(), metadata.Select(ElementOwners(typed_)).Flatten());
    } else if (typed_.type().Is(TypeId::kStruct)) {
      for (size_t index = 0; index < typed_.type().fields().size(); ++index) {
        parts_.emplace_back(StructField(typed_, index), metadata);
      }
    } else {
      typed_ = ToVariants(typed_);
    }
  }

  /// Adds a null if both halves of the pair are missing.
  void Add(size_t row, VariantBuilder& builder) const {
    if (typed_.IsNull(row)) return encoded_.IsNull(row) ? builder.AddNull() : builder.AddVariant(At(encoded_, row));
    if (typed_.type().Is(TypeId::kArray)) return AddArray(typed_.values<ListEntry>()[row], builder);
    if (typed_.type().Is(TypeId::kStruct)) return AddObject(row, builder);
    builder.AddVariant(At(typed_, row));
  }

 private:
  static VariantView At(const Vector& variants, size_t row) {
    return VariantView(variants.values<StringRef>()[row].view());
  }

  bool IsMissing(size_t row) const { return typed_.IsNull(row) && encoded_.IsNull(row); }

  void AddArray(ListEntry list, VariantBuilder& builder) const {
    const VariantBuilder::Mark mark = builder.Open();
    for (size_t element = list.offset; element < list.offset + list.size; ++element) {
      builder.StartElement();
      parts_.front().Add(element, builder);
    }
    builder.CloseArray(mark);
  }

  void AddObject(size_t row, VariantBuilder& builder) const {
    const VariantBuilder::Mark mark = builder.Open();
    for (size_t index = 0; index < parts_.size(); ++index) {
      if (parts_[index].IsMissing(row)) continue;
      builder.StartMember(typed_.type().fields()[index].name);
      parts_[index].Add(row, builder);
    }
    if (!encoded_.IsNull(row)) AddOtherMembers(At(encoded_, row), builder);
    if (!builder.CloseObject(mark)) FailCorrupt("an object in a variant has a key twice");
  }

  static void AddOtherMembers(VariantView object, VariantBuilder& builder) {
    if (object.type() != TypeId::kStruct) FailCorrupt("a variant is both an object and something else");
    const VariantView::Parts members = object.parts();
    for (size_t index = 0; index < members.size(); ++index) {
      builder.StartMember(members.key(index));
      builder.AddVariant(members[index]);
    }
  }

  Vector encoded_;
  Vector typed_;  ///< Flat. Variants, unless it is nested.
  std::vector<Shredded> parts_;
};

Vector Assemble(const Vector& structs) {
  const Vector metadata = FieldNamed(structs, "metadata").WithType(TypeId::kBinary);
  if (!IndexOf(structs.type(), "typed_value").has_value()) return EncodedVariants(structs, metadata);
  const Shredded shredded(structs, metadata);
  return BuildVariants(structs, [&](size_t row, VariantBuilder& builder) { shredded.Add(row, builder); });
}

}  // namespace

bool StoresVariants(const DataType& type) {
  const std::optional<size_t> metadata = IsPair(type) ? IndexOf(type, "metadata") : std::nullopt;
  return metadata.has_value() && type.fields()[*metadata].type.physical() == PhysicalType::kString;
}

Vector AssembleVariants(const Vector& structs) {
  try {
    return Assemble(structs);
  } catch (const QueryError& error) {
    if (error.error_class().name == kOutOfMemory.name) throw;
    FailCorrupt(error.what());
  }
}

}  // namespace firesteel::core::parquet_files
