#include "sources/line_scan.h"

#include <algorithm>

#include "column/batch.h"

namespace firesteel::core {
namespace {

constexpr uint64_t kLookahead = 4096;
constexpr size_t kNowhere = std::string_view::npos;

/// Finds one line separator after another, looking at each byte about once.
class SeparatorFinder {
 public:
  struct Found {
    size_t begin;
    size_t end;
  };

  SeparatorFinder(std::string_view text, std::string_view separator, bool ends_file)
      : text_(text), separator_(separator), ends_file_(ends_file) {
    if (!separator.empty()) return;
    line_feed_ = text.find('\n');
    return_ = text.find('\r');
  }

  std::optional<Found> Next(size_t from) {
    if (!separator_.empty()) {
      const size_t place = text_.find(separator_, from);
      return place == kNowhere ? std::nullopt : std::optional<Found>({place, place + separator_.size()});
    }
    if (line_feed_ < from) line_feed_ = text_.find('\n', from);
    if (return_ < from) return_ = text_.find('\r', from);
    if (line_feed_ < return_) return Found{line_feed_, line_feed_ + 1};
    // A CR at the very end may be half of a CRLF.
    if (return_ == kNowhere || (return_ + 1 == text_.size() && !ends_file_)) return std::nullopt;
    return Found{return_, return_ + (line_feed_ == return_ + 1 ? 2 : 1)};
  }

 private:
  std::string_view text_;
  std::string_view separator_;
  bool ends_file_;
  size_t line_feed_ = kNowhere;
  size_t return_ = kNowhere;
};

}  // namespace

LineOptions ParseLineOptions(const OptionMap& options, bool is_whole_file) {
  const std::optional<std::string> separator = options.Find("lineSep");
  if (separator && separator->empty()) FailInvalidOption("lineSep", "", "some text");
  const std::optional<std::string> encoding = options.Find("encoding", "charset");
  if (encoding) CheckEncoding(*encoding);
  return {.separator = separator.value_or(""),
          .is_whole_file = is_whole_file,
          .encoding = encoding.value_or("UTF-8"),
          .requires_utf8 = !encoding && !EqualsIgnoreCase(options.Find("mode").value_or(""), "PERMISSIVE")};
}

std::optional<std::string> MarkedEncoding(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ? std::optional("UTF-16") : std::nullopt;
}

bool CanSplit(const LineOptions& options) {
  const std::string& separator = options.separator;
  const bool may_overlap = !separator.empty() && separator.find(separator.front(), 1) != kNowhere;
  return !options.is_whole_file && !may_overlap && !options.splitter && IsUtf8(options.encoding);
}

FileMorsels LineMorsels(std::span<const ListedFile> files, const LineOptions& options, const QueryContext& context) {
  const int64_t test_bytes = context.settings().Get(kTestChunkBytes);
  const uint64_t bytes = test_bytes > 0 ? static_cast<uint64_t>(test_bytes) : options.morsel_bytes;
  return {files, CanSplit(options) ? bytes : FileMorsels::kWholeFiles, context};
}

bool Lines::IsUtf8() const {
  return is_known_utf8 || !window.FindNonUtf8(OffsetOf(0), OffsetOf(texts.size() - 1) + texts.back().size());
}

uint64_t Lines::OffsetOf(size_t line) const {
  return window.OffsetOf(static_cast<uint32_t>(texts[line].data() - window.buffer().data()));
}

Vector Lines::ToStrings() const {
  Buffer values = Buffer::Allocate<StringRef>(texts.size());
  std::ranges::transform(texts, values.mutable_data<StringRef>(),
                         [](std::string_view text) { return StringRef::FromPadded(text.data(), text.size()); });
  return Vector::Strings(TypeId::kString, texts.size(), std::move(values), {}, {window.buffer()});
}

void LineReader::Read(const FileMorsels::Morsel& place, const std::function<Flow(const Lines&)>& consume) {
  if (!file_ || file_index_ != place.file) Open(place.file);
  context_.CompleteWork(place.end - place.begin);
  splitter_ = options_.splitter;
  uint64_t end = file_->is_decoded() ? FileMorsels::kWholeFiles : place.end;
  const uint64_t back = std::min<uint64_t>(place.begin, std::max<size_t>(1, options_.separator.size()));
  window_.Load(*file_, place.begin - back, std::min(end, place.begin + options_.morsel_bytes) + kLookahead);

  uint64_t next = FindFirstLine(place.begin, end);
  if (place.begin == 0) end = std::max(end, next + 1);  // The first line is ours even after a byte-order mark.
  while (next < end) {
    context_.ThrowIfCancelled();
    const uint64_t begin = std::exchange(next, SplitWindow(next, end));
    CheckUtf8(begin, next);
    for (size_t done = 0; done < lines_.size(); done += kBatchRows) {
      const auto texts = std::span(lines_).subspan(done, std::min(kBatchRows, lines_.size() - done));
      if (consume({*file_, window_, texts, options_.requires_utf8}) == Flow::kEnough) return;
    }
    if (next >= end || window_.ends_file()) break;
    const uint64_t seen = window_.end() - next;
    if (seen >= TextWindow::kMaxBytes) {
      Fail(kFailedReadFile, "{}, line {}: the record is longer than the limit of 1 GiB.", file_->path(),
           file_->LineAt(next));
    }
    const uint64_t least = std::min(end - next, options_.morsel_bytes) + kLookahead;
    window_.Load(*file_, next, next + std::clamp<uint64_t>(2 * seen, least, TextWindow::kMaxBytes));
  }
}

void LineReader::Open(size_t file) {
  file_.emplace(files_[file], options_.encoding, context_);
  file_index_ = file;
  if (options_.stated_encoding == nullptr) return;
  window_.Load(*file_, 0, kLookahead);
  const std::optional<std::string> stated = options_.stated_encoding(window_.From(0));
  if (!stated || IsUtf8(*stated)) return;
  try {
    CheckEncoding(*stated);
  } catch (const QueryError&) {
    Fail(kFailedReadFile, "{} declares the encoding {}, which is unknown. Set the option encoding.", file_->path(),
         RecordExcerpt(*stated));
  }
  file_.emplace(files_[file], *stated, context_);
}

uint64_t LineReader::FindFirstLine(uint64_t begin, uint64_t end) {
  const std::string_view text = window_.From(window_.begin());
  if (begin == 0) return !options_.is_whole_file && text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const auto found = SeparatorFinder(text, options_.separator, window_.ends_file()).Next(0);
  return found ? window_.begin() + found->end : end;
}

/// Finds the complete lines from `begin` on that start before `end`, and returns the offset after them.
uint64_t LineReader::SplitWindow(uint64_t begin, uint64_t end) {
  const std::string_view text = window_.From(begin);
  lines_.clear();
  if (splitter_) return begin + splitter_(text, window_.ends_file(), lines_);
  SeparatorFinder finder(text, options_.separator, window_.ends_file());
  size_t place = 0;
  while (begin + place < end && place < text.size()) {
    const auto found = options_.is_whole_file ? std::nullopt : finder.Next(place);
    if (!found && !window_.ends_file()) break;
    lines_.push_back(text.substr(place, found ? found->begin - place : kNowhere));
    place = found ? found->end : text.size();
  }
  return begin + place;
}

void LineReader::CheckUtf8(uint64_t begin, uint64_t end) const {
  if (!options_.requires_utf8) return;
  if (const std::optional<uint64_t> invalid = window_.FindNonUtf8(begin, end)) file_->FailNotUtf8(*invalid);
}

}  // namespace firesteel::core
