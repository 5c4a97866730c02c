#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/vector_builder.h"
#include "formats/text_output.h"
#include "sources/hive/options.h"

// How each SerDe turns lines into rows and back.
namespace firesteel::core::hive_files {

struct DecodedLines {
  std::vector<Vector> columns;
  BudgetVector<uint32_t> misfits;  ///< The lines that lost something, ascending.
  std::string cause;               ///< What was wrong with the first of them.
};

/// The columns of a file, and those of them that a scan wants.
struct WantedColumns {
  const Schema& schema;
  std::vector<size_t> ordinals;
  const TextOptions& options;
  const Settings& settings;
};

/// Appends a row to `columns`, which has a builder for each column of the file, or nullptr for one that is not wanted.
/// Gives the reason if something of the line was lost.
using LineDecoder = std::function<std::string(std::string_view line, std::span<VectorBuilder* const> columns)>;
DecodedLines DecodeEachLine(std::span<const std::string_view> lines, const WantedColumns& wanted,
                            const LineDecoder& decode);

DecodedLines DecodeDelimited(std::span<const std::string_view> lines, const WantedColumns& wanted);
DecodedLines DecodeOpenCsv(std::span<const std::string_view> lines, const WantedColumns& wanted);
DecodedLines DecodeJsonLines(std::span<const std::string_view> lines, const WantedColumns& wanted);

/// These give the line of each struct in `rows`, without a line break.
Vector EncodeDelimited(const Vector& rows, const TextOptions& options, const Settings& settings);
Vector EncodeOpenCsv(const Vector& rows, const TextOptions& options);
Vector EncodeJsonLines(const Vector& rows, const Settings& settings);

/// A string for each of `rows`, which `write` appends to the output.
Vector WriteEachRow(size_t rows, const std::function<void(size_t row, TextOutput& out)>& write);

/// For a value that would be read back as other rows or columns. `remedy` starts a sentence.
[[noreturn]] void FailAmbiguousValue(std::string_view value, std::string_view remedy);

}  // namespace firesteel::core::hive_files
