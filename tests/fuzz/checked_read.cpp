#include "fuzz/checked_read.h"

#include <fmt/base.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>

namespace firesteel::core::fuzz {
namespace {

/// A few bytes of a run-length encoding may honestly stand for billions of rows.
constexpr size_t kMostRows = 5000;

bool HasRunLengths(const ReadRequest& request) { return request.format == "parquet" || request.format == "orc"; }

void CheckError(const QueryError& error, const ReadRequest& request) {
  const std::string_view name = error.error_class().name;
  if (name == kInternalError.name || (name == kOutOfMemory.name && !HasRunLengths(request))) Abort(error.what());
}

/// An error of the analyzer is about the columns, whichever file they came from.
void CheckErrorNamesFile(const QueryError& error, const ReadRequest& request) {
  const auto& [name, sql_state, kind] = error.error_class();
  if (kind == ErrorKind::kAnalysis || name == kOutOfMemory.name || name == "AVRO_INVALID_SCHEMA") return;
  if (!error.message().contains(request.paths.front())) Abort(Format("the file is not named in {}", error.what()));
}

/// Later operators rely on bounds without testing them.
void CheckBounds(const Vector& column) {
  if (!column.bounds()) return;
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.IsNull(row)) continue;
    const Int128 value = column.GetValue(row).AsInt128();
    if (value < column.bounds()->min || value > column.bounds()->max) Abort("a value lies outside its vector's bounds");
  }
}

/// Batches are kept until the end, so a reused buffer would show.
std::vector<Batch> Scan(const Table& table, QueryContext& context) {
  std::vector<size_t> ordinals(table.schema().size());
  std::ranges::iota(ordinals, 0);
  const std::unique_ptr<Source> source = table.Open(ordinals, context);
  const std::unique_ptr<MorselReader> reader = source->NewReader();
  std::vector<Batch> batches;
  size_t rows = 0;
  for (size_t morsel = 0; morsel < source->MorselCount() && rows < kMostRows; ++morsel) {
    reader->Read(morsel, [&](const Batch& batch) {
      rows += batches.emplace_back(batch.Slice(0, std::min(batch.size(), kMostRows - rows))).size();
      return rows < kMostRows ? Flow::kMore : Flow::kEnough;
    });
  }
  return batches;
}

}  // namespace

void Abort(std::string_view fault) {
  fmt::print(stderr, "FAULT: {}\n", fault);
  std::abort();
}

std::string Store(std::string_view bytes, std::string_view extension) {
  static std::filesystem::path path;
  if (!path.empty()) std::filesystem::remove(path);
  path = std::filesystem::temp_directory_path() / Format("firesteel-fuzz-{}{}", getpid(), extension);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

Outcome ReadFile(const ReadRequest& request, const Settings& settings) {
  QueryContext context(settings);
  std::optional<std::vector<Batch>> batches;
  try {
    const TablePtr table = OpenDataSource(request, context);
    batches = Scan(*table, context);
    for (const Batch& batch : *batches) std::ranges::for_each(batch.columns(), CheckBounds);
    return {.lines = ToLines(ToText(table->schema(), *batches, settings))};
  } catch (const QueryError& error) {
    CheckError(error, request);
    if (!batches) CheckErrorNamesFile(error, request);
    return {.error = error.what()};
  }
}

void ReadFiltered(const ReadRequest& request, std::string_view filter) {
  static Session session;
  session.Set("spark.firesteel.threads", "1");
  try {
    RunToText(session, Format("SELECT * FROM {}.`{}` WHERE {} LIMIT {}", request.format, request.paths.front(), filter,
                              kMostRows));
  } catch (const QueryError& error) {
    CheckError(error, request);
  }
}

}  // namespace firesteel::core::fuzz
