#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/int128.h"
#include "column/vector.h"

// The binary Variant encoding that Spark and Parquet share. A slot of a VARIANT vector holds the metadata, which is a
// dictionary of keys, and then the value. Bytes are checked when they enter the engine, and trusted afterwards.
namespace firesteel::core {

/// The low two bits of a value's first byte. The other six describe it further.
enum class VariantShape : uint8_t { kPrimitive, kShortString, kObject, kArray };

/// The numbers of the encoding's primitives.
enum class VariantTag : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal4,
  kDecimal8,
  kDecimal16,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kFloat,
  kBinary,
  kString,
  kUuid = 20,
};

/// The part of a metadata's first byte that is the version, and its only value.
inline constexpr uint8_t kVariantVersionMask = 0x0F;
inline constexpr uint8_t kVariantVersion = 1;

/// One value, or part of one, in bytes that must outlive the view.
class VariantView {
 public:
  struct Decimal {
    Int128 unscaled;
    int scale;
  };

  /// No value at all, which differs from a variant's null.
  VariantView() = default;
  explicit VariantView(std::string_view slot);

  bool exists() const { return value_ != nullptr; }

  /// VOID for a null, BIGINT for any integer, STRUCT for an object. A UUID counts as BINARY unless IsUuid() is asked.
  TypeId type() const;
  bool IsUuid() const { return shape() == VariantShape::kPrimitive && tag() == VariantTag::kUuid; }

  bool AsBoolean() const { return tag() == VariantTag::kTrue; }
  /// Also of a date or a timestamp.
  int64_t AsInteger() const;
  double AsDouble() const;
  float AsFloat() const;
  /// Without zeros at the end of the fraction.
  Decimal AsDecimal() const;
  std::string_view AsBytes() const;

  /// All the bytes of a value that is no array or object.
  std::string_view ScalarEncoding() const;

  /// The elements of an array, or the members of an object in order of their keys.
  class Parts {
   public:
    size_t size() const { return size_; }
    VariantView operator[](size_t index) const;
    std::string_view key(size_t index) const;

    /// A view that does not exist if there is no such member.
    VariantView Find(std::string_view name) const;

   private:
    friend class VariantView;
    friend class VariantChecker;

    const char* metadata_ = nullptr;
    const char* ids_ = nullptr;
    const char* offsets_ = nullptr;
    const char* data_ = nullptr;
    size_t size_ = 0;
    size_t id_width_ = 0;
    size_t offset_width_ = 0;
  };
  Parts parts() const;

 private:
  friend class VariantChecker;

  VariantView(const char* metadata, const char* value) : metadata_(metadata), value_(value) {}

  VariantShape shape() const { return static_cast<VariantShape>(static_cast<uint8_t>(*value_) % 4); }
  uint8_t details() const { return static_cast<uint8_t>(*value_) / 4; }
  VariantTag tag() const { return static_cast<VariantTag>(details()); }

  /// The bytes before the first that says nothing about the value's size.
  size_t HeaderSize() const;

  const char* metadata_ = nullptr;
  const char* value_ = nullptr;
};

/// STRUCT<value: BINARY, metadata: BINARY>, as which variants travel in Arrow.
const DataType& VariantStructType();

Vector VariantsToStructs(const Vector& variants);

/// Throws unless each struct is NULL or a well-formed variant.
Vector VariantsFromStructs(const Vector& structs);

}  // namespace firesteel::core
