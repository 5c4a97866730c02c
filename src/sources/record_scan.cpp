#include "sources/record_scan.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/threads.h"
#include "column/vector_builder.h"
#include "formats/json/inference.h"
#include "formats/numbers.h"
#include "formats/utf8.h"
#include "sources/file_defaults.h"

namespace firesteel::core {
namespace {

using NewDecoder = std::function<std::unique_ptr<RecordDecoder>(const Schema&)>;

[[noreturn]] void FailMisfit(const Lines& lines, size_t record, const Misfit& misfit) {
  lines.file.FailRecord(lines.OffsetOf(record), lines.texts[record], misfit.cause, misfit.remedy);
}

class RecordScan final : public FileSource {
 public:
  RecordScan(const FileRead& read, std::span<const size_t> ordinals, RecordOptions options, NewDecoder new_decoder,
             QueryContext& context)
      : read_(read),
        context_(context),
        options_(std::move(options)),
        new_decoder_(std::move(new_decoder)),
        morsels_(LineMorsels(read.files, options_.lines, context)) {
    for (const size_t ordinal : ordinals) fields_.push_back(read.schema[ordinal]);
    corrupt_place_ = FindCorruptColumn(fields_, options_.corrupt_column);
    // Alone, the corrupt-record column speaks of the whole record.
    gives_only_corrupt_ = corrupt_place_ && fields_.size() == 1;
    if (gives_only_corrupt_) fields_ = read.schema;
    std::erase_if(fields_, [&](const Field& field) { return field.name == options_.corrupt_column; });
  }

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const RecordScan& scan)
        : scan_(scan),
          lines_(scan.read_.files, scan.options_.lines, scan.context_),
          decoder_(scan.new_decoder_(scan.fields_)) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      lines_.Read(scan_.morsels_[morsel], [&](const Lines& lines) {
        const Batch rows = Convert(lines);
        for (size_t done = 0; done < rows.size(); done += kBatchRows) {
          const size_t size = std::min(kBatchRows, rows.size() - done);
          if (emit(size == rows.size() ? rows : rows.Slice(done, size)) == Flow::kEnough) return Flow::kEnough;
        }
        return Flow::kMore;
      });
    }

   private:
    Batch Convert(const Lines& lines) {
      std::optional<DecodedRecords> usual = decoder_->DecodeUsual(lines);
      DecodedRecords decoded = usual ? std::move(*usual) : decoder_->Decode(lines.texts);
      const size_t rows = decoded.record_of_row.size();
      if (!decoded.misfits.empty() && scan_.options_.stops()) {
        FailMisfit(lines, decoded.misfits.front(), decoder_->Explain(lines.texts[decoded.misfits.front()]));
      }
      BudgetVector<uint8_t> fits(lines.texts.size(), 1);
      for (const uint32_t record : decoded.misfits) fits[record] = 0;
      if (scan_.gives_only_corrupt_) decoded.columns.clear();
      if (scan_.corrupt_place_) {
        decoded.columns.insert(decoded.columns.begin() + static_cast<ptrdiff_t>(*scan_.corrupt_place_),
                               CorruptTexts(lines, fits).Select(Selection(decoded.record_of_row)));
      }
      Batch batch(std::move(decoded.columns), rows);
      if (scan_.options_.mode != ParseMode::kDropMalformed || decoded.misfits.empty()) return batch;
      BudgetVector<uint32_t> kept;
      for (uint32_t row = 0; row < rows; ++row) {
        if (fits[decoded.record_of_row[row]] != 0) kept.push_back(row);
      }
      return batch.Select(Selection(std::move(kept)));
    }

    static Vector CorruptTexts(const Lines& lines, std::span<const uint8_t> fits) {
      VectorBuilder texts(TypeId::kString, fits.size());
      for (size_t record = 0; record < fits.size(); ++record) {
        fits[record] != 0 ? texts.AppendNull() : texts.AppendString(RepairUtf8(lines.texts[record]));
      }
      return texts.Finish();
    }

    const RecordScan& scan_;
    LineReader lines_;
    std::unique_ptr<RecordDecoder> decoder_;
  };

  const FileRead& read_;
  QueryContext& context_;
  RecordOptions options_;
  NewDecoder new_decoder_;
  FileMorsels morsels_;
  Schema fields_;
  std::optional<size_t> corrupt_place_;
  bool gives_only_corrupt_ = false;
};

double SamplingRatio(const OptionMap& options) {
  const std::string text = options.Find("samplingRatio").value_or("1");
  const double ratio = ParseDouble(text).value_or(0);
  if (!(ratio > 0)) FailInvalidOption("samplingRatio", text, "a number greater than 0");
  return ratio;
}

/// Takes records at even steps, from the first on.
void AddSample(const Lines& lines, double ratio, const RecordOptions& options, RecordTyper& typer) {
  if (ratio >= 1 && typer.SurelyHolds(lines)) return;
  double credit = 1;
  for (size_t record = 0; record < lines.texts.size(); ++record, credit += ratio) {
    if (credit < 1) continue;
    credit -= 1;
    const std::optional<Misfit> misfit = typer.Add(lines.texts[record]);
    if (!misfit || options.mode == ParseMode::kDropMalformed) continue;
    if (options.mode == ParseMode::kFailFast) FailMisfit(lines, record, *misfit);
    typer.Widen(DataType::Struct({{options.corrupt_column, TypeId::kString}}));
  }
}

void CheckNestedNames(const DataType& type, const Settings& settings) {
  if (type.Is(TypeId::kStruct)) CheckDistinctNames({type.fields().begin(), type.fields().end()}, settings);
  for (const Field& field : type.fields()) CheckNestedNames(field.type, settings);
}

}  // namespace

ParseMode RecordMode(const OptionMap& options, const Schema& schema, const Settings& settings) {
  const bool keeps_corrupt = FindCorruptColumn(schema, CorruptColumnName(options, settings)).has_value();
  // Inference gives that column alone if no record could be read, as when multiLine was forgotten.
  return FindParseMode(options).value_or(keeps_corrupt && schema.size() > 1 ? ParseMode::kPermissive
                                                                            : ParseMode::kStrict);
}

void ApplyRecordDefaults(FileRead& read, const Settings& settings) {
  static const auto kSparkDefaults = std::to_array<Option>({{"mode", "PERMISSIVE"}});
  read.options = WithFileDefaults(read.options, kSparkDefaults, settings);
}

std::unique_ptr<FileSource> ScanRecords(const FileRead& read, std::span<const size_t> ordinals, RecordOptions options,
                                        NewDecoder new_decoder, QueryContext& context) {
  return std::make_unique<RecordScan>(read, ordinals, std::move(options), std::move(new_decoder), context);
}

void InferRecordSchema(FileRead& read, const RecordOptions& options, bool drops_null_fields,
                       const std::function<std::unique_ptr<RecordTyper>()>& new_typer, QueryContext& context) {
  const double ratio = SamplingRatio(OptionMap(read.options));
  const FileMorsels morsels = LineMorsels(read.files, options.lines, context);
  context.ExpectWork(TotalBytes(read.files));
  std::vector<std::unique_ptr<RecordTyper>> typers(std::clamp<size_t>(morsels.size(), 1, context.threads()));
  std::ranges::generate(typers, new_typer);
  std::atomic<size_t> next_morsel = 0;
  RunInParallel(typers.size(), [&](size_t worker) {
    LineReader reader(read.files, options.lines, context);
    for (size_t morsel = next_morsel++; morsel < morsels.size(); morsel = next_morsel++) {
      reader.Read(morsels[morsel], [&](const Lines& lines) {
        AddSample(lines, ratio, options, *typers[worker]);
        return Flow::kMore;
      });
    }
  });
  for (size_t worker = 1; worker < typers.size(); ++worker) typers.front()->Widen(typers[worker]->type());
  const DataType type = SettleInferredType(typers.front()->type(), drops_null_fields).value_or(DataType::Struct({}));
  CheckNestedNames(type, context.settings());
  read.schema.assign(type.fields().begin(), type.fields().end());
}

void EstimateRecordBytes(FileRead& read, const LineOptions& options, const Settings& settings) {
  constexpr double kUsualRecordBytes = 200;
  read.bytes_per_record = kUsualRecordBytes;
  if (options.is_whole_file || TotalBytes(read.files) == 0) return;
  QueryContext context(settings);  // Its own, since this is no part of the query's progress.
  LineOptions lenient = options;
  lenient.requires_utf8 = false;
  const FileMorsels morsels = LineMorsels(read.files, lenient, context);
  LineReader(read.files, lenient, context).Read(morsels[0], [&](const Lines& lines) {
    const uint64_t bytes = lines.OffsetOf(lines.texts.size() - 1) + lines.texts.back().size() + 1;
    read.bytes_per_record = static_cast<double>(bytes) / static_cast<double>(lines.texts.size());
    return Flow::kEnough;
  });
}

}  // namespace firesteel::core
