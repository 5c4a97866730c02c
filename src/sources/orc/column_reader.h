#pragma once

#include <memory>
#include <optional>
#include <orc/Type.hh>
#include <orc/Vector.hh>
#include <vector>

#include "column/vector.h"
#include "formats/time_zone.h"

namespace firesteel::core::orc_files {

/// The zone of a stripe's wall clocks, and the machine's, if they differ.
struct ZoneChange {
  TimeZone written_in;
  TimeZone here;
};

/// Copies one column of the library's batches into vectors of the type that the file has. Belongs to one thread.
class ColumnReader {
 public:
  ColumnReader(const orc::Type& stored, const std::optional<ZoneChange>& change);

  /// Flat, except that strings may be a dictionary. Use it within NamingFile.
  Vector Read(const orc::ColumnVectorBatch& batch, size_t rows);

 private:
  Vector ReadEncodedStrings(const orc::EncodedStringVectorBatch& batch, size_t rows);
  Vector ReadStruct(const orc::StructVectorBatch& batch, size_t rows);
  Vector ReadList(const orc::ColumnVectorBatch& batch, size_t rows);

  DataType type_;
  std::optional<ZoneChange> change_;    ///< Only for a column of wall clocks.
  std::vector<ColumnReader> children_;  ///< A map has two: its keys and its values.
  std::shared_ptr<orc::StringDictionary> dictionary_;
  Vector entries_;  ///< Those of the dictionary, and then a NULL.
};

}  // namespace firesteel::core::orc_files
