#include "sources/text_file.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

#include "formats/option_map.h"
#include "formats/utf8.h"
#include "sources/compression.h"
#include "sources/file_faults.h"
#include "sources/local_files.h"

namespace firesteel::core {
namespace {

constexpr size_t kBlockBytes = size_t{64} << 10U;

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

Converter OpenConverter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  if (converter == nullptr || encoding.empty()) {
    FailInvalidOption("encoding", encoding, "a character set, such as UTF-8, ISO-8859-1 or UTF-16");
  }
  return converter;
}

struct Closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

class Utf8Converter final : public Transcoder {
 public:
  Utf8Converter(std::string encoding, std::string path)
      : encoding_(std::move(encoding)), path_(std::move(path)), from_(OpenConverter(encoding_)) {}

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    const char* next = input.data();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* end = output_.data();
      ucnv_convertEx(to_.get(), from_.get(), &end, output_.data() + output_.size(), &next, input.data() + input.size(),
                     pivot_.data(), &pivot_read_, &pivot_written_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(is_last), &status);
      emit({output_.data(), end});
    }
    if (status > U_ZERO_ERROR) Fail(kFailedReadFile, "{} is not {}: {}.", path_, encoding_, u_errorName(status));
  }

 private:
  std::string encoding_;
  std::string path_;
  Converter from_;
  Converter to_ = OpenConverter("UTF-8");
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  std::vector<char> output_ = std::vector<char>(kBlockBytes);
};

}  // namespace

bool IsUtf8(const std::string& encoding) { return ucnv_compareNames(encoding.c_str(), "UTF-8") == 0; }

void CheckEncoding(const std::string& encoding) {
  if (!IsUtf8(encoding)) OpenConverter(encoding);
}

class TextFile::DecodedCopy {
 public:
  DecodedCopy(const TextFile& file, std::vector<std::unique_ptr<Transcoder>> stages, const QueryContext& context)
      : file_(file), context_(context), stages_(std::move(stages)), handle_(std::tmpfile()) {
    if (handle_ == nullptr) FailToKeep();
  }

  void Read(uint64_t offset, std::span<char> bytes) const {
    ReadExactly(fileno(handle_.get()), offset, bytes, file_.path_);
  }

  /// An error is kept until the text that came before it has been asked for.
  uint64_t Clamp(uint64_t offset) {
    const std::scoped_lock lock(mutex_);
    try {
      while (size_ < offset && decoded_ < file_.stored_size_ && !error_) DecodeBlock();
    } catch (const QueryError&) {
      error_ = std::current_exception();
    }
    if (std::fflush(handle_.get()) != 0) FailToKeep();
    if (size_ < offset && error_) std::rethrow_exception(error_);
    return std::min(offset, size_);
  }

 private:
  void DecodeBlock() {
    constexpr uint64_t kInputBytes = uint64_t{16} << 10U;
    input_.resize(std::min(kInputBytes, file_.stored_size_ - decoded_));
    file_.stored_->Read(decoded_, input_);
    decoded_ += input_.size();
    Pass(0, {input_.data(), input_.size()}, /*is_last=*/false);
    if (decoded_ < file_.stored_size_) return;
    for (size_t stage = 0; stage < stages_.size(); ++stage) Pass(stage, "", /*is_last=*/true);
  }

  void Pass(size_t stage, std::string_view bytes, bool is_last) {
    context_.ThrowIfCancelled();
    if (stage < stages_.size()) {
      stages_[stage]->Feed(bytes, is_last, [&](std::string_view output) { Pass(stage + 1, output, false); });
      return;
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), handle_.get()) != bytes.size()) FailToKeep();
    size_ += bytes.size();
  }

  [[noreturn]] void FailToKeep() const {
    throw RecordError(kFailedReadFile, Format("Cannot keep a decoded copy of {} in the temporary folder: {}.",
                                              file_.path_, std::generic_category().message(errno)));
  }

  const TextFile& file_;
  const QueryContext& context_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Transcoder>> stages_;
  std::unique_ptr<std::FILE, Closer> handle_;
  std::vector<char> input_;
  uint64_t decoded_ = 0;  ///< Of the stored bytes.
  uint64_t size_ = 0;
  std::exception_ptr error_;
};

TextFile::TextFile(const ListedFile& file) : path_(file.path), stored_size_(file.size), stored_(OpenInputFile(file)) {}

TextFile::TextFile(const ListedFile& file, const std::string& encoding, const QueryContext& context) : TextFile(file) {
  std::vector<std::unique_ptr<Transcoder>> stages;
  if (const Codec codec = CodecOfFile(path_); codec != Codec::kNone) stages.push_back(NewDecompressor(codec, path_));
  if (!IsUtf8(encoding)) stages.push_back(std::make_unique<Utf8Converter>(encoding, path_));
  if (!stages.empty()) copy_ = std::make_unique<DecodedCopy>(*this, std::move(stages), context);
}

TextFile::~TextFile() = default;

uint64_t TextFile::Clamp(uint64_t offset) const {
  return is_decoded() ? copy_->Clamp(offset) : std::min(offset, stored_size_);
}

void TextFile::Read(uint64_t offset, std::span<char> bytes) const {
  if (is_decoded()) return copy_->Read(offset, bytes);
  stored_->Read(offset, bytes);
}

uint64_t TextFile::LineAt(uint64_t offset) const {
  uint64_t line_feeds = 0;
  uint64_t returns = 0;
  std::vector<char> block;
  for (uint64_t done = 0; done < offset; done += block.size()) {
    block.resize(std::min<uint64_t>(kBlockBytes, offset - done));
    Read(done, block);
    line_feeds += static_cast<uint64_t>(std::ranges::count(block, '\n'));
    returns += static_cast<uint64_t>(std::ranges::count(block, '\r'));
  }
  return std::max(line_feeds, returns) + 1;
}

void TextFile::FailNotUtf8(uint64_t offset) const {
  throw RecordError(
      kFailedReadFile,
      Format("{}, line {}: the text is not UTF-8. Set the option encoding to the file's character set, such "
             "as windows-1252 or ISO-8859-1, or set the option mode to PERMISSIVE to read replacement "
             "characters.",
             path_, LineAt(offset)));
}

void TextFile::FailRecord(uint64_t offset, std::string_view record, std::string_view cause,
                          std::string_view remedy) const {
  throw RecordError(kFailedReadFile,
                    Format("{}, line {}: {}. {}, or set the option mode to PERMISSIVE to read what fits or to "
                           "DROPMALFORMED to skip such records. The record is: {}",
                           path_, LineAt(offset), cause, remedy, RecordExcerpt(record)));
}

std::string RecordExcerpt(std::string_view text) {
  constexpr size_t kMostBytes = 100;
  std::string excerpt = RepairUtf8(text.substr(0, kMostBytes));
  std::ranges::replace_if(excerpt, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, ' ');
  return text.size() > kMostBytes ? excerpt + "..." : excerpt;
}

}  // namespace firesteel::core
