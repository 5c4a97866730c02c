#pragma once

#include <parquet/types.h>

#include "functions/cast.h"
#include "sources/parquet/file_schema.h"

namespace firesteel::core::parquet_files {

/// Turns the values of one leaf's pages into a vector of the type that the reader wants. Belongs to one thread.
class ValueDecoder {
 public:
  /// Requires CanReadAs. `descriptor` must outlive it.
  ValueDecoder(const ::parquet::ColumnDescriptor& descriptor, DataType stored, DataType wanted,
               const Calendars& calendars, const Settings& settings);

  const DataType& type() const { return wanted_; }

  /// Whether the bytes of a file's statistics, once decoded, bound the decoded values.
  bool KeepsOrder() const;

  /// Flat, and without NULLs. It may refer to `bytes`. Any encoding but a dictionary's indices.
  Vector Decode(::parquet::Encoding::type encoding, const Buffer& bytes, size_t count) const;

 private:
  Vector ToStoredType(const Vector& raw) const;

  const ::parquet::ColumnDescriptor& descriptor_;
  DataType stored_;
  DataType wanted_;
  Calendar calendar_;
  TimeZone zone_;
  CastKernel widen_;
};

/// Whether Spark reads a leaf of one type as the other: it takes a wider type, or one that is stored alike.
bool CanReadAs(const DataType& stored, const DataType& wanted);

}  // namespace firesteel::core::parquet_files
