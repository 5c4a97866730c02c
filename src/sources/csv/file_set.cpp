#include "sources/csv/file_set.h"

#include <algorithm>
#include <bit>

#include "plan/table_sample.h"

namespace firesteel::core::csv {
namespace {

/// A chunk and its fences must leave most of a core's own cache to the tables of the operators that follow. Long
/// records need more to fill a batch.
uint64_t ChunkBytes(double bytes_per_record, const Settings& settings) {
  constexpr uint64_t kLeastBytes = uint64_t{64} << 10U;
  constexpr uint64_t kMostBytes = uint64_t{4} << 20U;
  constexpr double kLeastRecords = 768;
  if (const int64_t bytes = settings.Get(kTestChunkBytes); bytes > 0) {
    return std::min(static_cast<uint64_t>(bytes), kMostBytes);
  }
  return std::clamp(std::bit_ceil(static_cast<uint64_t>(bytes_per_record * kLeastRecords)), kLeastBytes, kMostBytes);
}

}  // namespace

FileSet::FileSet(std::span<const ListedFile> files, ReadOptions options, std::vector<std::string> columns,
                 double bytes_per_record, QueryContext& context)
    : files_(files),
      options_(std::move(options)),
      columns_(std::move(columns)),
      context_(context),
      chunk_bytes_(ChunkBytes(bytes_per_record, context.settings())),
      trusts_guesses_(context.settings().Get(kReadsSample)),
      morsels_(files, IsUtf8(options_.encoding) ? chunk_bytes_ : FileMorsels::kWholeFiles, context),
      slots_(files.size()) {}

std::shared_ptr<CsvFile> FileSet::StartMorselOf(size_t file) {
  Slot& slot = slots_[file];
  const std::scoped_lock lock(slot.mutex);
  if (slot.file == nullptr) {
    slot.file = std::make_shared<CsvFile>(files_[file], options_, columns_, chunk_bytes_, context_);
  }
  return ++slot.started_morsels == morsels_.CountIn(file) ? std::move(slot.file) : slot.file;
}

void FileSet::ReadOnly(std::span<const PieceRange> pieces) {
  if (options_.dialect.quoted_line_break != QuotedLineBreak::kText) guessed_shares_ = pieces;
}

FileSet::Reader::Reader(FileSet& set) : set_(set), records_(set.context_.settings().Get(kTestScalarParser)) {}

void FileSet::Reader::Read(size_t morsel, std::span<const size_t> wanted,
                           const std::function<Flow(Records&)>& consume) {
  const FileMorsels::Morsel place = set_.morsels_[morsel];
  const std::shared_ptr<CsvFile> file = set_.StartMorselOf(place.file);
  const auto is_in_morsel = [&](size_t index) {
    return file->text.is_decoded() ? file->text.HasByteAt(index * file->chunk_bytes) : index == place.piece;
  };
  const PieceRange share = set_.guessed_shares_.empty() ? PieceRange() : set_.guessed_shares_[place.file];
  if (place.piece > 0 && place.piece == share.begin) StartShare(*file, place.piece);
  for (size_t index = place.piece; is_in_morsel(index); ++index) {
    set_.context_.ThrowIfCancelled();
    ReadChunk(*file, index);
    if (index + 1 == share.end && share.end < set_.morsels_.CountIn(place.file)) CheckNextShare(*file, share.end);
    if (chunk_.extent().begin == chunk_.extent().end) continue;
    records_.Start(*file, chunk_, wanted);
    if (consume(records_) == Flow::kEnough) break;
  }
  set_.context_.CompleteWork(place.end - place.begin);
}

void FileSet::Reader::StartShare(CsvFile& file, size_t index) {
  if (const std::optional<Extent> guess = earlier_chunk_.ReadGuessing(file, index))
    file.chain.StartAt(index, guess->begin);
}

void FileSet::Reader::CheckNextShare(CsvFile& file, size_t index) {
  const std::optional<Extent> guess = earlier_chunk_.ReadGuessing(file, index);
  if (!guess || guess->begin == chunk_.extent().end) return;
  // Not a fault of the file, which ignoreCorruptFiles would hide.
  Fail(kUnsupportedFeature,
       "{}, line {}: line breaks between quotes hide where a record starts, so the file cannot be divided among tasks. "
       "Set the option multiLine to true.",
       file.text.path(), file.text.LineAt(chunk_.extent().end));
}

void FileSet::Reader::ReadChunk(CsvFile& file, size_t index) {
  std::optional<uint64_t> begin = file.chain.KnownBegin(index);
  if (!begin) {
    const std::optional<Extent> guess = file.chain.Link(index, [&] { return chunk_.ReadGuessing(file, index); });
    if (guess && set_.trusts_guesses_) return;
    begin = file.chain.Confirm(index, [&](size_t earlier, uint64_t earlier_begin) {
      set_.context_.ThrowIfCancelled();
      return earlier_chunk_.ReadFrom(file, earlier, earlier_begin).end;
    });
    if (guess && guess->begin == *begin) return;
  }
  file.chain.Link(index, [&] { return chunk_.ReadFrom(file, index, *begin); });
}

}  // namespace firesteel::core::csv
