#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "column/vector.h"
#include "formats/json/writing.h"
#include "formats/text_cells.h"
#include "formats/time_zone.h"

namespace firesteel::core {

/// How columns are written as JSON.
struct JsonStyle {
  /// Gives a vector of strings for a vector in any encoding.
  using ToText = std::function<Vector(const Vector&)>;

  bool omits_null_fields = false;
  bool is_pretty = false;
  JsonEscaping escaping = JsonEscaping::kMinimal;
  TimeZone zone;  ///< For the timestamps in variants.

  /// Called only while an encoder is made: for the keys of maps, and for the types that JSON lacks.
  std::function<ToText(const DataType&)> bind_keys;
  std::function<ToText(const DataType&)> bind_other_values;
};

/// Writes the values of one column, or of one place inside a nested column, a vector at a time. Belongs to one thread.
class JsonEncoder {
 public:
  JsonEncoder(const DataType& type, const JsonStyle& style) : JsonEncoder(type, style, 0) {}

  void Load(const Vector& values);

  /// Writes a row of what was loaded last.
  void Append(size_t row, TextOutput& out) const;

  /// Writes all that was loaded last, structs that are not NULL, with `separator` after each.
  void AppendRecords(std::string_view separator, TextOutput& out) const;

 private:
  JsonEncoder(const DataType& type, const JsonStyle& style, size_t depth);

  bool IsNull(size_t row) const { return nulls_ != nullptr && nulls_[row] != 0; }
  template <typename T>
  const T& At(size_t row) const {
    return static_cast<const T*>(slots_)[row];
  }

  CellWriter Cells(const CellFrame& frame) const;
  bool HasNonFiniteSlot() const;
  void AppendNumber(size_t row, TextOutput& out) const;
  void AppendStruct(size_t row, TextOutput& out) const;
  void AppendArray(ListEntry list, TextOutput& out) const;
  void AppendMap(ListEntry list, TextOutput& out) const;

  DataType type_;  ///< As loaded: STRING if there is a `to_text_`.
  PhysicalType physical_;
  JsonStyle::ToText to_text_;
  JsonStyle::ToText keys_to_text_;
  bool omits_null_fields_;
  bool is_pretty_;
  JsonEscaping escaping_;
  TimeZone zone_;
  std::string before_key_;         ///< Blanks, if pretty.
  std::string after_members_;      ///< The same, and the closing brace.
  std::vector<std::string> keys_;  ///< Of a struct: each field's, with the blanks before it and the colon after it.
  std::vector<JsonEncoder> children_;

  Vector loaded_;  ///< Flat.
  Vector loaded_keys_;
  const void* slots_ = nullptr;
  const uint8_t* nulls_ = nullptr;
};

}  // namespace firesteel::core
