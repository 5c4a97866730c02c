#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "column/vector.h"
#include "sources/avro/bytes.h"
#include "sources/avro/schema.h"
#include "sources/calendars.h"

namespace firesteel::core::avro_files {

/// Encodes values of a Spark type as an Avro type. Belongs to one thread; copies are independent.
class ValueEncoder {
 public:
  /// Throws if the types do not agree. `node` must outlive it. `name` is for messages.
  ValueEncoder(const Node& node, const DataType& type, std::string name, bool is_case_sensitive);

  /// Sets the vector whose rows Encode writes.
  void Load(const Vector& values, Calendar calendar, const TimeZone& zone);
  void Encode(size_t row, ByteWriter& out) const;

 private:
  void ChooseBranch(const DataType& type);
  void BindFields(const DataType& type, bool is_case_sensitive);
  void BindMembers(const DataType& type, bool is_case_sensitive);
  [[noreturn]] void FailValue(std::string_view problem) const;

  template <typename T>
  const T& At(size_t row) const {
    return static_cast<const T*>(slots_)[row];
  }
  int64_t IntegerAt(size_t row) const;
  void EncodeBytes(size_t row, ByteWriter& out) const;
  void EncodeList(size_t row, ByteWriter& out) const;
  void EncodeMember(size_t row, ByteWriter& out) const;

  const Node* node_;  ///< Of the values that are not NULL.
  std::string name_;
  PhysicalType physical_;
  bool takes_null_ = false;
  std::optional<int64_t> null_branch_;
  std::optional<int64_t> value_branch_;
  std::optional<size_t> field_;  ///< Its place in its struct, if it is there.
  std::vector<ValueEncoder> children_;

  Vector values_;
  Vector keys_;  ///< Of a map.
  const void* slots_ = nullptr;
  const uint8_t* nulls_ = nullptr;
};

}  // namespace firesteel::core::avro_files
