#include "sources/orc/statistics.h"

#include "column/vector_builder.h"
#include "formats/julian_calendar.h"
#include "sources/orc/types.h"

namespace firesteel::core::orc_files {
namespace {

template <typename Kind>
const Kind* WithBounds(const orc::ColumnStatistics& noted) {
  const auto* typed = dynamic_cast<const Kind*>(&noted);
  return typed != nullptr && typed->hasMinimum() && typed->hasMaximum() ? typed : nullptr;
}

/// The least value and the greatest, or no rows. Those of floats leave NaN out, and writers disagree on timestamps'.
Vector BoundsOf(const orc::ColumnStatistics& noted, const orc::Type& column) {
  const DataType type = ToSparkType(column);
  const orc::TypeKind kind = column.getKind();
  VectorBuilder bounds(type);
  if (const auto* integers = WithBounds<orc::IntegerColumnStatistics>(noted);
      integers != nullptr && kind >= orc::BYTE && kind <= orc::LONG) {
    VisitIntegerType(type.physical(), [&]<typename T> {
      for (const int64_t bound : {integers->getMinimum(), integers->getMaximum()}) bounds.Append(static_cast<T>(bound));
    });
  }
  if (const auto* dates = WithBounds<orc::DateColumnStatistics>(noted);
      dates != nullptr && kind == orc::DATE && dates->getMinimum() >= kFirstGregorianDay) {
    for (const int32_t bound : {dates->getMinimum(), dates->getMaximum()}) bounds.Append(bound);
  }
  if (const auto* strings = WithBounds<orc::StringColumnStatistics>(noted); strings != nullptr && kind == orc::STRING) {
    bounds.AppendString(strings->getMinimum());
    bounds.AppendString(strings->getMaximum());
  }
  return bounds.Finish();
}

}  // namespace

Zone ZoneOf(const orc::ColumnStatistics& noted, const orc::Type& column, const CastKernel& match) {
  Zone zone{.may_have_nulls = noted.hasNull(), .may_have_values = noted.getNumberOfValues() > 0 || !noted.hasNull()};
  if (noted.getNumberOfValues() == 0) return zone;
  const Vector bounds = match(BoundsOf(noted, column));
  if (bounds.size() == 0 || bounds.type().IsCollated()) return zone;
  zone.least = bounds.Slice(0, 1);
  zone.greatest = bounds.Slice(1, 1);
  return zone;
}

}  // namespace firesteel::core::orc_files
