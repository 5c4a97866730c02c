#include "sources/csv/scan.h"

#include <algorithm>

#include "column/vector_builder.h"
#include "formats/csv/column_parser.h"
#include "formats/utf8.h"
#include "sources/csv/file_set.h"
#include "sources/csv/record_errors.h"

namespace firesteel::core::csv {
namespace {

/// What a scan converts, and what it gives.
struct Projection {
  std::vector<size_t> columns;  ///< Indices into FieldNames().
  Schema fields;                ///< Of those columns.
  std::optional<size_t> corrupt_place;
  bool gives_only_corrupt = false;
  bool counts_fields = true;
  bool has_text = false;
};

Projection Project(const Schema& schema, const ReadOptions& options, std::span<const size_t> ordinals) {
  const auto corrupt =
      static_cast<size_t>(std::ranges::find(schema, options.corrupt_column, &Field::name) - schema.begin());
  Projection projection;
  // Alone, the corrupt-record column speaks of the whole record.
  projection.gives_only_corrupt = ordinals.size() == 1 && ordinals.front() == corrupt;
  for (size_t ordinal = 0; ordinal < schema.size(); ++ordinal) {
    if (!projection.gives_only_corrupt && !std::ranges::binary_search(ordinals, ordinal)) continue;
    projection.has_text |= schema[ordinal].type.Is(TypeId::kString);
    if (ordinal == corrupt) {
      projection.corrupt_place = projection.columns.size();
    } else {
      projection.columns.push_back(ordinal < corrupt ? ordinal : ordinal - 1);
      projection.fields.push_back(schema[ordinal]);
    }
  }
  const bool reads_all = projection.columns.size() == schema.size() - (corrupt < schema.size() ? 1 : 0);
  projection.counts_fields = reads_all || options.mode == ParseMode::kStrict || !options.prunes_columns;
  return projection;
}

Vector RepairStrings(const Vector& strings) {
  VectorBuilder repaired(strings.type(), strings.size());
  for (size_t row = 0; row < strings.size(); ++row) {
    if (strings.IsNull(row)) {
      repaired.AppendNull();
    } else {
      repaired.AppendString(RepairUtf8(strings.values<StringRef>()[row].view()));
    }
  }
  return repaired.Finish();
}

class ScanReader final : public MorselReader {
 public:
  ScanReader(FileSet& files, const Projection& projection)
      : reader_(files), options_(files.options()), projection_(projection) {}

  void Read(size_t morsel, const BatchCallback& emit) override {
    reader_.Read(morsel, projection_.columns, [&](Records& records) {
      const std::optional<uint64_t> invalid = projection_.has_text ? records.FindInvalidText() : std::nullopt;
      if (invalid && !options_.repairs_utf8) records.file().text.FailNotUtf8(*invalid);
      while (records.Next()) {
        if (emit(Convert(records, invalid.has_value())) == Flow::kEnough) return Flow::kEnough;
      }
      return Flow::kMore;
    });
  }

 private:
  struct Misfit {
    uint32_t row;
    size_t column;
    std::string_view value;
  };

  Batch Convert(Records& records, bool repairs_text) {
    std::vector<Vector> columns;
    columns.reserve(projection_.fields.size() + 1);
    std::optional<Misfit> first_misfit;
    malformed_.clear();
    for (const Field& field : projection_.fields) {
      const FieldColumn fields = records.Column(columns.size());
      const size_t known = malformed_.size();
      Vector column = ParseColumn(fields, field.type, options_, malformed_);
      if (malformed_.size() > known && (!first_misfit || malformed_[known] < first_misfit->row)) {
        first_misfit = {.row = malformed_[known], .column = columns.size(), .value = fields[malformed_[known]]};
      }
      columns.push_back(repairs_text && field.type.Is(TypeId::kString) ? RepairStrings(column) : std::move(column));
    }
    CheckRecords(records, first_misfit);

    if (projection_.gives_only_corrupt) {
      columns = {CorruptRecords(records)};
    } else if (projection_.corrupt_place) {
      columns.insert(columns.begin() + static_cast<ptrdiff_t>(*projection_.corrupt_place), CorruptRecords(records));
    }
    Batch batch(std::move(columns), records.size());
    if (options_.mode != ParseMode::kDropMalformed || malformed_.empty()) return batch;
    return batch.Select(Selection::OfFlags(WellFormedFlags(records.size()).data(), records.size()));
  }

  /// Adds the misshapen records to the malformed ones, and reports the first of all if the mode says to stop.
  void CheckRecords(const Records& records, const std::optional<Misfit>& misfit) {
    const bool stops = options_.mode == ParseMode::kStrict || options_.mode == ParseMode::kFailFast;
    for (const Misshapen& record : records.misshapen()) {
      if (options_.mode != ParseMode::kStrict && !(record.has_wrong_width && projection_.counts_fields)) continue;
      if (stops && (!misfit || record.row <= misfit->row)) FailMisshapen(records, record);
      malformed_.push_back(record.row);
    }
    if (stops && misfit) FailMisfit(records, misfit->row, projection_.fields[misfit->column], misfit->value);
  }

  BudgetVector<uint8_t> WellFormedFlags(size_t rows) const {
    BudgetVector<uint8_t> flags(rows, 1);
    for (const uint32_t row : malformed_) flags[row] = 0;
    return flags;
  }

  Vector CorruptRecords(const Records& records) const {
    if (malformed_.empty()) return Vector::Null(TypeId::kString, records.size());
    const BudgetVector<uint8_t> is_well_formed = WellFormedFlags(records.size());
    VectorBuilder texts(TypeId::kString, records.size());
    for (size_t row = 0; row < records.size(); ++row) {
      if (is_well_formed[row] != 0) {
        texts.AppendNull();
      } else {
        texts.AppendString(RepairUtf8(records.RawText(row)));
      }
    }
    return texts.Finish();
  }

  FileSet::Reader reader_;
  const ReadOptions& options_;
  const Projection& projection_;
  RowList malformed_;  ///< Of this batch, in no order and perhaps more than once.
};

class Scan final : public FileSource, public ReadsShares {
 public:
  Scan(const FileRead& read, const ReadOptions& options, std::span<const size_t> ordinals, QueryContext& context)
      : projection_(Project(read.schema, options, ordinals)),
        files_(read.files, options, FieldNames(read.schema, options), read.bytes_per_record, context) {}

  const FileMorsels& morsels() const override { return files_.morsels(); }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<ScanReader>(files_, projection_); }
  void ReadOnly(std::span<const PieceRange> pieces) override { files_.ReadOnly(pieces); }

 private:
  Projection projection_;
  FileSet files_;
};

}  // namespace

std::vector<std::string> FieldNames(const Schema& schema, const ReadOptions& options) {
  std::vector<std::string> names;
  for (const Field& field : schema) {
    if (field.name != options.corrupt_column) names.push_back(field.name);
  }
  return names;
}

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  const ReadOptions options = ParseReadOptions(OptionMap(read.options), read.schema, context.settings());
  return std::make_unique<Scan>(read, options, ordinals, context);
}

}  // namespace firesteel::core::csv
