#pragma once

#include <parquet/statistics.h>

#include <memory>

#include "sources/parquet/options.h"
#include "sources/parquet/run_encoder.h"

namespace firesteel::core::parquet_files {

/// Encodes the values of one column chunk, page by page: as indices into a dictionary for as long as that pays, and
/// plainly from then on.
class ValueEncoder {
 public:
  /// `type` is that of the values. `most_dictionary_bytes` is 0 for no dictionary. `leaf` must outlive it.
  static std::unique_ptr<ValueEncoder> For(const ::parquet::ColumnDescriptor& leaf, const DataType& type,
                                           size_t most_dictionary_bytes);
  virtual ~ValueEncoder() = default;

  virtual bool uses_dictionary() const = 0;

  /// Roughly, for the page at hand.
  virtual size_t PageSize() const = 0;

  /// `stored` comes from ToStored. False if it was not added, since the dictionary should not take it: end the page,
  /// call StopDictionary, and try again.
  virtual bool TryAdd(const Vector& stored) = 0;
  virtual void StopDictionary() = 0;

  /// Gives the page's bounds, if it has any.
  virtual ::parquet::EncodedStatistics EndPage(PageBytes& out) = 0;

  /// Gives the number of entries.
  virtual size_t AppendDictionary(PageBytes& out) const = 0;

  virtual ::parquet::EncodedStatistics BoundsOfAllPages() const = 0;
};

/// Gives flat values without NULLs the calendar, unit and width that the leaf has.
Vector ToStored(const Vector& values, const ::parquet::ColumnDescriptor& leaf, const Calendars& calendars);

/// At least the bytes that these values take in a plain page.
size_t MostPlainBytes(const Vector& stored);

}  // namespace firesteel::core::parquet_files
