#include "sources/csv/chunk.h"

#include <algorithm>

#include "sources/csv/record_cursor.h"

namespace firesteel::core::csv {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr Structure kIrregular{.is_regular = false, .has_quotes = true, .is_ascii = false};

/// The place after the first line separator at or after `from`.
size_t NextLine(std::string_view text, size_t from, const CsvDialect& dialect) {
  if (!dialect.line_separator.empty()) {
    const size_t found = text.find(dialect.line_separator, from);
    return found == kNowhere ? kNowhere : found + dialect.line_separator.size();
  }
  const auto found =
      std::find_if(text.begin() + from, text.end(), [](char byte) { return byte == '\n' || byte == '\r'; });
  const auto place = static_cast<size_t>(found - text.begin());
  if (place == text.size() || text.substr(place) == "\r") return kNowhere;
  return place + (text.substr(place).starts_with("\r\n") ? 2 : 1);
}

/// Whether `text`, which starts a line, seems to start between quotes. The first quote that has the edge of a field on
/// just one side tells: it opens a field or closes one.
bool StartsBetweenQuotes(std::string_view text, const CsvDialect& dialect) {
  const char quote = *dialect.quote;
  const auto is_edge = [&](char byte) { return byte == '\n' || byte == '\r' || dialect.separator.contains(byte); };
  bool has_flipped = false;
  for (size_t place = text.find(quote); place < text.size() - 1; place = text.find(quote, place + 1)) {
    const char before = place == 0 ? '\n' : text[place - 1];
    const char after = text[place + 1];
    if (before == '\\') continue;
    if (before != quote && after != quote && is_edge(before) != is_edge(after)) return is_edge(after) != has_flipped;
    has_flipped = !has_flipped;
  }
  return false;
}

bool HasCommentLine(std::string_view text, char comment) {
  for (size_t place = text.find(comment); place != kNowhere; place = text.find(comment, place + 1)) {
    if (place == 0 || text[place - 1] == '\n') return true;
  }
  return false;
}

bool MayQuoteLineBreaks(const CsvDialect& dialect) {
  return dialect.quote && dialect.quoted_line_break != QuotedLineBreak::kEndsRecord;
}

}  // namespace

std::optional<Extent> Chunk::ReadGuessing(CsvFile& file, size_t index) {
  const uint64_t first = index * file.chunk_bytes;
  const uint64_t limit = first + file.chunk_bytes;
  window_.Load(file.text, first, limit + file.lookahead);
  const std::optional<uint64_t> begin = GuessRecordStart(file, first);
  if (!begin) return std::nullopt;
  extent_.begin = *begin;
  return FindEnd(file, limit) ? std::optional(extent_) : std::nullopt;
}

Extent Chunk::ReadFrom(CsvFile& file, size_t index, uint64_t begin) {
  const uint64_t first = index * file.chunk_bytes;
  const uint64_t limit = first + file.chunk_bytes;
  extent_ = {begin, begin};
  if (begin > limit) return extent_;
  window_.Load(file.text, first, limit + file.lookahead);
  while (!FindEnd(file, limit)) WidenWindow(file.text, first, extent_.end, window_);
  return extent_;
}

size_t Chunk::UniformWidth() const {
  if (!structure_.is_regular) return 0;
  const std::string_view flags(reinterpret_cast<const char*>(ends_line_.data()), structure_.field_count);
  const size_t width = flags.find('\1') + 1;
  return flags.starts_with(flags.substr(width)) ? width : 0;
}

/// Always the start of a line after `offset`, or the end of the file.
std::optional<uint64_t> Chunk::GuessRecordStart(const CsvFile& file, uint64_t offset) const {
  if (!file.text.HasByteAt(offset)) return file.text.Clamp(offset);
  const CsvDialect& dialect = file.head.dialect;
  const std::string_view text = window_.From(offset).substr(0, file.lookahead);
  size_t line = NextLine(text, 0, dialect);
  if (line == kNowhere) return std::nullopt;
  bool is_quoted = MayQuoteLineBreaks(dialect) && StartsBetweenQuotes(text.substr(line), dialect);
  while (is_quoted) {
    const size_t next = NextLine(text, line, dialect);
    if (next == kNowhere) return std::nullopt;
    is_quoted = std::ranges::count(text.substr(line, next - line), *dialect.quote) % 2 == 0;
    line = next;
  }
  return offset + line;
}

/// Sets the end of the extent. If the window is too short for that, it is set to the record that is cut off.
bool Chunk::FindEnd(CsvFile& file, uint64_t limit) {
  const std::optional<uint64_t> guess = GuessRecordStart(file, limit);
  const std::string_view text = window_.From(extent_.begin);
  dialect_ = &file.escapes.usual();
  structure_ = kIrregular;
  if (guess) Index(*guess);
  if (structure_.has_quotes || !structure_.is_regular) {
    dialect_ = &file.escapes.DialectOf(text);
    if (guess && dialect_ != &file.escapes.usual()) Index(*guess);
  }
  const auto lines_are_records = [&] {
    return dialect_->line_separator.size() <= 1 && (!MayQuoteLineBreaks(*dialect_) || !text.contains(*dialect_->quote));
  };
  if (!guess || !(structure_.is_regular || lines_are_records())) return ParseUpTo(guess.value_or(limit + 1));
  extent_.end = *guess;
  return true;
}

void Chunk::Index(uint64_t end) {
  const std::string_view text = window_.Between(extent_.begin, end);
  structure_ = kIrregular;
  if (text.empty() || !HasSimdStructure(*dialect_)) return;
  if (dialect_->comment && HasCommentLine(text, *dialect_->comment)) return;
  // The line feed that follows a window stands in for one that the file lacks.
  const bool lacks_line_feed = !text.ends_with('\n');
  if (lacks_line_feed && (end != window_.end() || !window_.ends_file())) return;

  const uint32_t first = window_.PlaceOf(extent_.begin);
  const uint32_t last = window_.PlaceOf(end) + (lacks_line_feed ? 1 : 0);
  const size_t most_fences = 1 + (last - first) + kFieldEndsSlack;
  if (fences_.size() < most_fences) {
    fences_ = BudgetVector<uint32_t>(most_fences + (most_fences / 8));
    ends_line_ = BudgetVector<uint8_t>(fences_.size());
    has_escape_ = BudgetVector<uint8_t>(fences_.size());
  }
  fences_[0] = first - 1;
  structure_ =
      FindStructure(window_.buffer().data(), first, last, *dialect_,
                    {.ends = fences_.data() + 1, .ends_line = ends_line_.data(), .has_escape = has_escape_.data()});
}

bool Chunk::ParseUpTo(uint64_t limit) {
  CsvRecordParser parser(*dialect_);
  for (extent_.end = extent_.begin; extent_.end < limit; extent_.end += parser.consumed()) {
    if (extent_.end == window_.end()) return window_.ends_file();
    const auto outcome = parser.Parse(window_.From(extent_.end), window_.ends_file());
    if (outcome == CsvRecordParser::Outcome::kIncomplete) return false;
  }
  return true;
}

}  // namespace firesteel::core::csv
