#pragma once

#include <orc/Vector.hh>
#include <vector>

#include "column/vector.h"
#include "formats/time_zone.h"

namespace firesteel::core::orc_files {

/// Copies vectors into the library's batches, whose strings stay valid for as long as this lives.
class BatchFiller {
 public:
  /// Old dates and times go into the Julian calendar of `zone`, as Spark's do.
  explicit BatchFiller(const TimeZone& zone) : zone_(zone) {}

  void Fill(const Vector& column, orc::ColumnVectorBatch& batch);

 private:
  void FillStrings(const Vector& flat, orc::StringVectorBatch& batch);
  void FillLists(const Vector& flat, orc::ColumnVectorBatch& batch);

  TimeZone zone_;
  std::vector<Vector> strings_;
};

}  // namespace firesteel::core::orc_files
