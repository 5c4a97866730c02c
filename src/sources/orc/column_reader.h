#pragma once

#include <memory>
#include <optional>
#include <orc/Type.hh>
#include <orc/Vector.hh>
#include <vector>

#include "column/vector.h"
#include "formats/time_zone.h"

namespace firesteel::core::orc_files {

/// Copies one column of the library's batches into vectors of the type that the file has. Belongs to one thread.
class ColumnReader {
 public:
  /// `written_in` is the zone of the stripe's wall clocks, unless it is the machine's.
  ColumnReader(const orc::Type& stored, const std::optional<TimeZone>& written_in);

  /// Flat, except that strings may be a dictionary. Use it within NamingFile.
  Vector Read(const orc::ColumnVectorBatch& batch, size_t rows);

 private:
  Vector ReadEncodedStrings(const orc::EncodedStringVectorBatch& batch, size_t rows);
  Vector ReadStruct(const orc::StructVectorBatch& batch, size_t rows);
  Vector ReadList(const orc::ColumnVectorBatch& batch, size_t rows);

  DataType type_;
  std::optional<TimeZone> written_in_;  ///< Only for a column of wall clocks.
  std::vector<ColumnReader> children_;  ///< A map has two: its keys and its values.
  std::shared_ptr<orc::StringDictionary> dictionary_;
  Vector entries_;  ///< Those of the dictionary, and then a NULL.
};

}  // namespace firesteel::core::orc_files
