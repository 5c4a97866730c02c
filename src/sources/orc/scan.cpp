#include <algorithm>
#include <list>
#include <mutex>

#include "sources/column_matching.h"
#include "sources/grouped_scan.h"
#include "sources/module_support.h"
#include "sources/orc/column_reader.h"
#include "sources/orc/format.h"
#include "sources/orc/library.h"
#include "sources/orc/row_index.h"
#include "sources/orc/statistics.h"
#include "sources/orc/types.h"

namespace firesteel::core::orc_files {
namespace {

struct WantedColumns {
  Schema fields;
  std::vector<size_t> ordinals;
  bool are_positional = false;
};

/// How a wanted column is got from one file.
struct StoredColumn {
  const orc::Type* type = nullptr;  ///< None if the file lacks the column.
  uint64_t field = 0;               ///< Its place in the file.
  CastKernel match;
};

/// Hive keeps the real names in its catalog.
bool HasHiveNames(const Schema& stored) {
  return std::ranges::all_of(stored, [](const Field& field) { return field.name.starts_with("_col"); });
}

class OpenFile final : public GroupedFile {
 public:
  OpenFile(const ListedFile& listed, const WantedColumns& wanted, const Settings& settings)
      : wanted_(wanted.fields), input_(OpenInputFile(listed)), reader_(OpenOrc(listed, input_)) {
    MatchColumns(wanted, settings);
    for (uint64_t number = 0; number < reader_->getNumberOfStripes(); ++number) {
      const std::unique_ptr<orc::StripeInformation> stripe = reader_->getStripe(number);
      if (stripe->getOffset() >= listed.size || (number > 0 && stripe->getOffset() <= stripes_.back().offset)) {
        FailCorrupt("its stripes are out of place");
      }
      const Stripe before = stripes_.empty() ? Stripe() : stripes_.back();
      stripes_.push_back({.offset = stripe->getOffset(),
                          .first_row = before.first_row + before.rows,
                          .rows = stripe->getNumberOfRows()});
      AddGroup(listed, stripe->getOffset(), stripe->getLength());
    }
  }

  Flow ReadGroup(size_t number, std::span<const ScanTest> tests, const RowsCallback& take) override;

  const std::vector<StoredColumn>& columns() const { return columns_; }
  uint64_t FirstRowOf(size_t stripe) const { return stripes_[stripe].first_row; }

  /// Where the library's batches have a column.
  size_t PlaceInBatch(const StoredColumn& column) const {
    return static_cast<size_t>(std::ranges::lower_bound(fields_, column.field) - fields_.begin());
  }

  /// The id of the zone in which a stripe was written, if it names one that is known. Else the machine's.
  std::string ZoneIdOf(size_t stripe) {
    const std::scoped_lock lock(mutex_);
    const std::string id = reader_->getStripe(stripe)->getWriterTimezone();
    return TimeZone::Find(id).has_value() ? id : SystemTimeZoneId();
  }

  std::unique_ptr<orc::RowReader> OpenStripe(size_t stripe, const std::string& zone_id) {
    orc::RowReaderOptions options;
    options.include(std::list<uint64_t>(fields_.begin(), fields_.end())).range(stripes_[stripe].offset, 1);
    options.setUseTightNumericVector(true).setEnableLazyDecoding(true);
    options.forcedScaleOnHive11Decimal(kScaleOfOldDecimals).setTimezoneName(zone_id);
    const std::scoped_lock lock(mutex_);
    return reader_->createRowReader(options);
  }

  /// Counted from the stripe's first row.
  std::vector<RowRange> RowsThatMayMatch(size_t stripe, std::span<const ScanTest> tests) {
    std::vector<const ScanTest*> usable;
    for (const ScanTest& test : tests) {
      if (test.places.size() != 1 || !CanUseStatistics(*test.predicate)) continue;
      const orc::Type* type = columns_[test.places.front()].type;
      if (type != nullptr && type->getSubtypeCount() == 0) usable.push_back(&test);
    }
    std::vector<RowRange> ruled_out;
    // The footer has the statistics of whole stripes. Those of their row groups cost a read.
    for (const bool of_groups : {false, true}) {
      const std::unique_ptr<orc::StripeStatistics> noted = usable.empty() ? nullptr : StatisticsOf(stripe, of_groups);
      if (noted == nullptr) break;
      for (const ScanTest* test : usable) {
        if (!StripeMayMatch(*noted, *test, of_groups ? &ruled_out : nullptr)) return {};
      }
    }
    return Complement(std::move(ruled_out), stripes_[stripe].rows);
  }

 private:
  struct Stripe {
    uint64_t offset = 0;
    uint64_t first_row = 0;
    uint64_t rows = 0;
  };

  void MatchColumns(const WantedColumns& wanted, const Settings& settings) {
    const orc::Type& row = reader_->getType();
    Schema names;
    for (uint64_t field = 0; field < row.getSubtypeCount(); ++field) names.push_back({.name = row.getFieldName(field)});
    const bool by_position = wanted.are_positional || HasHiveNames(names);
    const ColumnMatcher matcher{settings, CalendarOf(*reader_), TimeZone::Named(SystemTimeZoneId())};
    for (const Field& field : wanted.fields) {
      const size_t place =
          by_position ? wanted.ordinals[columns_.size()]
                      : FindStoredField(names, field.name, settings.Get(kCaseSensitive)).value_or(names.size());
      StoredColumn& column = columns_.emplace_back();
      if (place >= names.size()) continue;
      column = {.type = row.getSubtype(place), .field = place};
      column.match = matcher.Bind(field.name, ToSparkType(*column.type), field.type);
      fields_.push_back(place);
    }
    std::ranges::sort(fields_);
  }

  /// The streams of the wanted columns and of their parts.
  std::vector<ByteRange> BytesToRead(size_t number) {
    std::vector<bool> is_wanted(reader_->getType().getMaximumColumnId() + 1);
    for (const StoredColumn& column : columns_) {
      if (column.type == nullptr) continue;
      for (uint64_t id = column.type->getColumnId(); id <= column.type->getMaximumColumnId(); ++id)
        is_wanted[id] = true;
    }
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<orc::StripeInformation> stripe = reader_->getStripe(number);
    std::vector<ByteRange> ranges;
    for (uint64_t index = 0; index < stripe->getNumberOfStreams(); ++index) {
      const std::unique_ptr<orc::StreamInformation> stream = stripe->getStreamInformation(index);
      const uint64_t id = stream->getColumnId();
      if (id < is_wanted.size() && is_wanted[id]) ranges.push_back({stream->getOffset(), stream->getLength()});
    }
    return ranges;
  }

  /// Adds the row groups that cannot match to `ruled_out`, if that is given.
  bool StripeMayMatch(const orc::StripeStatistics& noted, const ScanTest& test,
                      std::vector<RowRange>* ruled_out) const {
    const StoredColumn& column = columns_[test.places.front()];
    const auto id = static_cast<uint32_t>(column.type->getColumnId());
    if (id >= noted.getNumberOfColumns()) return true;
    const auto may_match = [&](const orc::ColumnStatistics* zone) {
      return MayMatch(ZoneOf(*zone, *column.type, column.match), *test.predicate);
    };
    if (ruled_out == nullptr) return may_match(noted.getColumnStatistics(id));
    const uint64_t stride = reader_->getRowIndexStride();
    for (uint32_t group = 0; group < noted.getNumberOfRowIndexStats(id); ++group) {
      if (!may_match(noted.getRowIndexStatistics(id, group)))
        ruled_out->emplace_back(group * stride, (group + 1) * stride);
    }
    return true;
  }

  std::unique_ptr<orc::StripeStatistics> StatisticsOf(size_t stripe, bool of_groups) {
    const std::scoped_lock lock(mutex_);
    if (!reader_->hasCorrectStatistics() || stripe >= reader_->getNumberOfStripeStatistics()) return nullptr;
    return of_groups ? ReadRowIndex(*reader_, stripe) : reader_->getStripeStatistics(stripe, false);
  }

  const Schema& wanted_;
  std::shared_ptr<const InputFile> input_;
  std::mutex mutex_;  ///< The reader loads some of what it knows on first use.
  std::unique_ptr<orc::Reader> reader_;
  std::vector<Stripe> stripes_;
  std::vector<StoredColumn> columns_;
  std::vector<uint64_t> fields_;  ///< Those that are read, in the file's order.
};

/// The wanted columns of one stripe, a batch at a time.
class StripeReader {
 public:
  StripeReader(OpenFile& file, size_t stripe, const Schema& wanted)
      : file_(file),
        wanted_(wanted),
        first_row_(file.FirstRowOf(stripe)),
        zone_id_(file.ZoneIdOf(stripe)),
        reader_(file.OpenStripe(stripe, zone_id_)),
        batch_(reader_->createRowBatch(kBatchRows)) {
    std::optional<ZoneChange> change;
    if (zone_id_ != SystemTimeZoneId()) change = {TimeZone::Named(zone_id_), TimeZone::Named(SystemTimeZoneId())};
    for (const StoredColumn& column : file.columns()) {
      columns_.emplace_back();
      if (column.type != nullptr) columns_.back().emplace(*column.type, change);
    }
  }

  /// The rows that have been read or passed over.
  uint64_t position() const { return position_; }

  void SkipTo(uint64_t row) {
    if (row <= position_) return;
    reader_->seekToRow(first_row_ + row);
    position_ = row;
  }

  /// No row from `end` on is wanted.
  StoredRows Next(uint64_t end) {
    const uint64_t rows_to_come = end - position_;
    if (!reader_->next(*batch_)) FailCorrupt("a stripe has fewer rows than it says");
    position_ += batch_->numElements;
    return {.columns = columns_.size(),
            .rows = batch_->numElements,
            .rows_to_come = rows_to_come,
            .read = [this](size_t place, const Selection* wanted) { return OnlyWanted(Column(place), wanted); }};
  }

 private:
  Vector Column(size_t place) {
    const StoredColumn& column = file_.columns()[place];
    if (column.type == nullptr) return Vector::Null(wanted_[place].type, batch_->numElements);
    const orc::ColumnVectorBatch& stored =
        *static_cast<const orc::StructVectorBatch&>(*batch_).fields.at(file_.PlaceInBatch(column));
    return column.match(columns_[place]->Read(stored, batch_->numElements));
  }

  const OpenFile& file_;
  const Schema& wanted_;
  uint64_t first_row_;
  uint64_t position_ = 0;
  std::string zone_id_;
  std::unique_ptr<orc::RowReader> reader_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  std::vector<std::optional<ColumnReader>> columns_;
};

Flow OpenFile::ReadGroup(size_t number, std::span<const ScanTest> tests, const RowsCallback& take) {
  const std::vector<RowRange> ranges = RowsThatMayMatch(number, tests);
  if (ranges.empty()) return Flow::kMore;
  const std::shared_ptr<const void> fetched = input_->Prefetch(BytesToRead(number));
  StripeReader stripe(*this, number, wanted_);
  for (const RowRange& range : ranges) {
    // A batch may run past its range. The filter drops those rows.
    for (stripe.SkipTo(range.begin); stripe.position() < range.end;) {
      if (take(stripe.Next(ranges.back().end)) == Flow::kEnough) return Flow::kEnough;
    }
  }
  return Flow::kMore;
}

class Scan final : public GroupedScan {
 public:
  Scan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : GroupedScan(kFormat, read, context), settings_(context.settings()) {
    for (const size_t ordinal : ordinals) wanted_.fields.push_back(read.schema[ordinal]);
    wanted_.ordinals.assign(ordinals.begin(), ordinals.end());
    constexpr std::string_view kPositional = "orc.force.positional.evolution";
    const std::string for_hadoop = SettingText(settings_, Format("spark.hadoop.{}", kPositional), "false");
    wanted_.are_positional =
        OptionMap(read.options).FindBoolean(kPositional).value_or(SettingFlag(settings_, kPositional, for_hadoop));
  }

 private:
  std::unique_ptr<GroupedFile> Open(const ListedFile& file) const override {
    return std::make_unique<OpenFile>(file, wanted_, settings_);
  }

  const Settings& settings_;
  WantedColumns wanted_;
};

}  // namespace

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<Scan>(read, ordinals, context);
}

}  // namespace firesteel::core::orc_files
