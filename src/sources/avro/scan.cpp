#include <algorithm>

#include "sources/avro/codecs.h"
#include "sources/avro/container.h"
#include "sources/avro/decoder.h"
#include "sources/avro/format.h"
#include "sources/column_matching.h"
#include "sources/open_file_set.h"

// Files are cut by bytes. A block belongs to the piece in which the marker before it starts.
namespace firesteel::core::avro_files {
namespace {

struct WantedColumns {
  Schema fields;
  std::optional<Node> given;
  Calendar calendar = Calendar::kGregorian;  ///< For files that Spark did not write.
};

Calendar CalendarOf(const Container& file, Calendar otherwise) {
  const std::optional<std::string> version = file.FindNote(kVersionKey);
  if (!version.has_value()) return otherwise;
  return *version < "3.0.0" || file.FindNote(kJulianKey) ? Calendar::kJulian : Calendar::kGregorian;
}

struct OpenFile {
  struct Column {
    std::optional<size_t> field;  ///< Its place in the record, if the file has it.
    CastKernel match;
  };

  OpenFile(const ListedFile& listed, const WantedColumns& wanted, const QueryContext& context)
      : container(listed, context), record(ParseStoredSchema(*container.FindNote(kSchemaKey))) {
    if (wanted.given.has_value()) Evolve(record, *wanted.given);
    const Settings& settings = context.settings();
    Reinterpret(record, DataType::Struct(wanted.fields), settings.Get(kCaseSensitive));
    const TimeZone zone = container.FindNote(kTimeZoneKey).and_then(TimeZone::Find).value_or(SessionTimeZone(settings));
    const ColumnMatcher matcher{settings, CalendarOf(container, wanted.calendar), zone};
    for (const Field& field : wanted.fields) {
      const std::optional<size_t> place =
          FindStoredField(record.type.fields(), field.name, settings.Get(kCaseSensitive));
      columns.emplace_back(place,
                           matcher.Bind(field.name, place ? record.children[*place].type : DataType(), field.type));
    }
  }

  Container container;
  Node record;
  std::vector<Column> columns;
};

/// Gathers rows from any number of blocks.
class BatchBuilder {
 public:
  explicit BatchBuilder(const OpenFile& file) : file_(file), by_field_(file.record.children.size()) {}

  size_t size() const { return rows_; }

  /// Takes as many rows as fit.
  void ReadFrom(BlockDecoder& block) {
    if (builders_.empty()) AddBuilders();
    const size_t rows = std::min<uint64_t>(kBatchRows - rows_, block.rows_left());
    block.ReadRows(rows, by_field_);
    rows_ += rows;
  }

  Batch Take() {
    std::vector<Vector> columns;
    for (const auto& [field, match] : file_.columns) {
      columns.push_back(match(field ? by_field_[*field]->Finish() : Vector::Null(TypeId::kNull, rows_)));
    }
    builders_.clear();
    return {std::move(columns), std::exchange(rows_, 0)};
  }

 private:
  void AddBuilders() {
    builders_.reserve(file_.columns.size());
    for (const auto& [field, match] : file_.columns) {
      if (!field.has_value()) continue;
      // A nested type may have any number of parts, most of them empty.
      const DataType& type = file_.record.children[*field].type;
      by_field_[*field] = &builders_.emplace_back(type, type.IsNested() ? 0 : kBatchRows);
    }
  }

  const OpenFile& file_;
  std::vector<VectorBuilder> builders_;
  std::vector<VectorBuilder*> by_field_;
  size_t rows_ = 0;
};

class Scan final : public FileSource {
 public:
  Scan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : read_(read),
        context_(context),
        morsels_(read.files, StoredMorselBytes(context.settings()), context),
        open_files_(read.files.size(), morsels_) {
    const OptionMap options(read.options);
    for (const size_t ordinal : ordinals) wanted_.fields.push_back(read.schema[ordinal]);
    wanted_.given = options.Find("avroSchema").transform(ParseGivenSchema);
    wanted_.calendar = FindCalendar("avro", options, "datetimeRebaseMode", "Read", context.settings());
  }

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(Scan& scan) : scan_(scan) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const FileMorsels::Morsel piece = scan_.morsels_[morsel];
      const ListedFile& listed = scan_.read_.files[piece.file];
      if (IsWanted(listed, scan_.read_.options)) {
        const auto open = [&] { return std::make_shared<OpenFile>(listed, scan_.wanted_, scan_.context_); };
        NamingFile(kFormat, listed,
                   [&] { ReadPiece(*scan_.open_files_.StartMorselOf(piece.file, open), piece, emit); });
      }
      scan_.context_.CompleteWork(piece.end - piece.begin);
    }

   private:
    void ReadPiece(const OpenFile& file, const FileMorsels::Morsel& piece, const BatchCallback& emit) {
      const std::unique_ptr<BlockCodec> codec =
          NewBlockCodec(file.container.FindNote(kCodecKey).value_or("null"), scan_.read_.files[piece.file].path);
      BatchBuilder rows(file);
      for (uint64_t marker = file.container.FindMarker(piece.begin, piece.end, buffer_); marker < piece.end;) {
        const std::optional<Block> block = file.container.BlockAfter(marker, buffer_);
        if (!block.has_value()) break;
        marker = block->marker;
        BlockDecoder decoder(file.record, codec->Decompress(block->bytes), block->rows);
        do {
          scan_.context_.ThrowIfCancelled();
          rows.ReadFrom(decoder);
          if (rows.size() == kBatchRows && emit(rows.Take()) == Flow::kEnough) return;
        } while (decoder.rows_left() > 0);
      }
      if (rows.size() > 0) emit(rows.Take());
    }

    Scan& scan_;
    ByteWriter buffer_;
  };

  const FileRead& read_;
  QueryContext& context_;
  FileMorsels morsels_;
  OpenFileSet<OpenFile> open_files_;
  WantedColumns wanted_;
};

}  // namespace

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<Scan>(read, ordinals, context);
}

}  // namespace firesteel::core::avro_files
