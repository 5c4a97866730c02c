#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/record_values.h"
#include "sources/file_table.h"
#include "sources/line_scan.h"

// What JSON and XML share: their records name their own fields, and are parsed one by one.
namespace firesteel::core {

struct RecordOptions {
  LineOptions lines;
  ParseMode mode = ParseMode::kStrict;
  std::string corrupt_column;

  bool stops() const { return mode == ParseMode::kStrict || mode == ParseMode::kFailFast; }
};

/// The option `mode`. If it is unset, a corrupt-record column beside others in `schema` makes it permissive.
ParseMode RecordMode(const OptionMap& options, const Schema& schema, const Settings& settings);

/// Adds Spark's default mode to the options if the session asks for it.
void ApplyRecordDefaults(FileRead& read, const Settings& settings);

struct DecodedRecords {
  std::vector<Vector> columns;
  BudgetVector<uint32_t> record_of_row;  ///< A record may give any number of rows.
  BudgetVector<uint32_t> misfits;        ///< Records; the first is the least.
};

/// Why a record does not fit, in the words that TextFile::FailRecord takes.
struct Misfit {
  std::string cause;
  std::string remedy;
};

/// Belongs to one thread.
class RecordDecoder {
 public:
  virtual ~RecordDecoder() = default;
  virtual DecodedRecords Decode(std::span<const std::string_view> records) = 0;

  /// The same by a quicker way, if there is one for these records.
  virtual std::optional<DecodedRecords> DecodeUsual(const Lines& /*lines*/) { return std::nullopt; }

  virtual Misfit Explain(std::string_view record) = 0;
};

/// `new_decoder` is given the wanted fields, without the corrupt-record column.
std::unique_ptr<FileSource> ScanRecords(const FileRead& read, std::span<const size_t> ordinals, RecordOptions options,
                                        std::function<std::unique_ptr<RecordDecoder>(const Schema&)> new_decoder,
                                        QueryContext& context);

/// The struct that fits the records so far. Belongs to one thread.
class RecordTyper {
 public:
  virtual ~RecordTyper() = default;

  /// Gives the fault if the text is not a record at all.
  virtual std::optional<Misfit> Add(std::string_view record) = 0;

  /// True only if all of these are records, and none would widen the type.
  virtual bool SurelyHolds(const Lines& /*lines*/) { return false; }

  virtual void Widen(const DataType& other) = 0;
  virtual const DataType& type() const = 0;
};

/// Sets the schema of `read`, from the share of its records that the option samplingRatio names.
void InferRecordSchema(FileRead& read, const RecordOptions& options, bool drops_null_fields,
                       const std::function<std::unique_ptr<RecordTyper>()>& new_typer, QueryContext& context);

/// Sets the bytes per record of `read`, from the start of its first file.
void EstimateRecordBytes(FileRead& read, const LineOptions& options, const Settings& settings);

}  // namespace firesteel::core
