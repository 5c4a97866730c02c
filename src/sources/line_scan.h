#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "column/vector.h"
#include "formats/option_map.h"
#include "sources/file_morsels.h"
#include "sources/text_window.h"

// Files whose records are lines, for the formats text, JSON and XML.
namespace firesteel::core {

/// Adds the whole records at the start of `text` to `records`, and returns the bytes that it is done with: all of them
/// if the text ends the file. It may keep state, since each file gets a copy and is read in order.
using RecordSplitter =
    std::function<size_t(std::string_view text, bool ends_file, BudgetVector<std::string_view>& records)>;

struct LineOptions {
  static constexpr uint64_t kUsualMorselBytes = uint64_t{256} << 10U;

  std::string separator;  ///< When empty, each of LF, CRLF and CR ends a line.
  bool is_whole_file = false;
  std::string encoding;
  bool requires_utf8 = true;
  /// The encoding that the start of a file states, if any. Only for files that are not cut into morsels.
  std::optional<std::string> (*stated_encoding)(std::string_view start) = nullptr;
  RecordSplitter splitter;  ///< For records that are not lines.
  uint64_t morsel_bytes = kUsualMorselBytes;
};

/// Reads lineSep, encoding and mode.
LineOptions ParseLineOptions(const OptionMap& options, bool is_whole_file);

/// UTF-16, if `start` has its byte-order mark.
std::optional<std::string> MarkedEncoding(std::string_view start);

/// With a separator that can overlap itself, such as "||", only reading from the start tells where lines begin.
bool CanSplit(const LineOptions& options);

/// A morsel has the lines that start in it.
FileMorsels LineMorsels(std::span<const ListedFile> files, const LineOptions& options, const QueryContext& context);

/// Some lines of a file, without their separators.
struct Lines {
  const TextFile& file;
  const TextWindow& window;
  std::span<const std::string_view> texts;  ///< They point into the window.
  bool is_known_utf8;

  bool IsUtf8() const;
  uint64_t OffsetOf(size_t line) const;
  Vector ToStrings() const;
};

/// Belongs to one thread. The arguments outlive it.
class LineReader {
 public:
  LineReader(std::span<const ListedFile> files, const LineOptions& options, QueryContext& context)
      : files_(files), options_(options), context_(context) {}

  /// Unless `place` is a whole file, it is no longer than morsel_bytes.
  void Read(const FileMorsels::Morsel& place, const std::function<Flow(const Lines&)>& consume);

 private:
  void Open(size_t file);
  uint64_t FindFirstLine(uint64_t begin, uint64_t end);
  uint64_t SplitWindow(uint64_t begin, uint64_t end);
  void CheckUtf8(uint64_t begin, uint64_t end) const;

  std::span<const ListedFile> files_;
  const LineOptions& options_;
  QueryContext& context_;
  size_t file_index_ = 0;
  std::optional<TextFile> file_;
  RecordSplitter splitter_;
  TextWindow window_;
  BudgetVector<std::string_view> lines_;
};

}  // namespace firesteel::core
