#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "column/variant.h"
#include "formats/text_output.h"

namespace firesteel::core {

/// Encodes one variant at a time, in memory that is reused.
///
/// For an array or an object, call Open(), then StartElement() or StartMember() before each value, then Close...().
class VariantBuilder {
 public:
  static constexpr size_t kMaxSize = size_t{128} << 20U;

  struct Mark {
    size_t offset;
    size_t first_part;
  };

  /// With `allows_duplicate_keys`, the last value of a key counts.
  explicit VariantBuilder(bool allows_duplicate_keys = false) : allows_duplicate_keys_(allows_duplicate_keys) {}

  void Clear();

  void AddNull() { AddHeader(VariantTag::kNull); }
  void AddBoolean(bool value) { AddHeader(value ? VariantTag::kTrue : VariantTag::kFalse); }
  void AddInteger(int64_t value);
  void AddDecimal(Int128 unscaled, int scale);
  void AddString(std::string_view text);
  void AddBinary(std::string_view bytes);

  /// For a floating-point number, a date or a timestamp.
  template <typename T>
  void Add(VariantTag tag, T value) {
    AddHeader(tag);
    AddBytesOf(value);
  }

  /// A copy, with only the keys that it uses.
  void AddVariant(VariantView value);

  Mark Open() const { return {value_.size(), parts_.size()}; }
  void StartElement() { parts_.push_back({.offset = value_.size()}); }

  /// `key` must stay valid until Finish().
  void StartMember(std::string_view key) { parts_.push_back({key, value_.size(), IdOf(key)}); }
  void CloseArray(Mark mark) { Close(mark, VariantShape::kArray); }

  /// False if a key is repeated, which spoils the variant.
  [[nodiscard]] bool CloseObject(Mark mark);
  [[noreturn]] void FailDuplicateKey() const;

  /// The slot, valid until the builder is used again. Throws past kMaxSize.
  std::string_view Finish();

 private:
  struct Part {
    std::string_view key;
    size_t offset = 0;
    size_t id = 0;
  };

  void AddHeader(VariantTag tag) { value_.Append(static_cast<char>(static_cast<uint8_t>(tag) * 4)); }

  template <typename T>
  void AddBytesOf(T value) {
    value_.Append({reinterpret_cast<const char*>(&value), sizeof(value)});
  }

  size_t IdOf(std::string_view key);
  void Close(Mark mark, VariantShape shape);

  bool allows_duplicate_keys_;
  std::string_view duplicate_key_;
  TextOutput value_;
  TextOutput slot_;
  BudgetVector<Part> parts_;  ///< Of the arrays and objects that are open.
  BudgetVector<std::string_view> keys_;
  std::unordered_map<std::string_view, size_t> later_ids_;  ///< The first few keys are found by a scan.
};

}  // namespace firesteel::core
