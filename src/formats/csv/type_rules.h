#pragma once

#include <string_view>

#include "column/data_type.h"
#include "formats/csv/field_column.h"
#include "formats/csv/options.h"

namespace firesteel::core::csv {

/// Finds the types of single values, and what two types have in common, as Spark's inferSchema does.
class TypeRules {
 public:
  explicit TypeRules(ReadOptions options);

  /// `text` is not empty.
  DataType TypeOf(std::string_view text) const;
  DataType Unite(const DataType& left, const DataType& right) const;

  /// `type`, widened to hold `fields`.
  DataType Widen(DataType type, const FieldColumn& fields) const;

 private:
  ReadOptions options_;
};

}  // namespace firesteel::core::csv
