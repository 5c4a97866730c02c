#include "sources/text_file.h"

#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <vector>

#include "formats/option_map.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFileVanished{"FAILED_READ_FILE.FILE_NOT_EXIST", "KD001"};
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

[[noreturn]] void FailFromErrno(std::string_view action, const std::string& path) {
  const int code = errno;
  Fail(code == ENOENT ? kFileVanished : kFailedReadFile, "Cannot {} {}: {}.", action, path,
       std::generic_category().message(code));
}

[[noreturn]] void FailChanged(const std::string& path) {
  Fail(kFailedReadFile, "{} has changed since it was listed. Create the view or DataFrame again.", path);
}

}  // namespace

bool IsUtf8(const std::string& encoding) { return ucnv_compareNames(encoding.c_str(), "UTF-8") == 0; }

void CheckEncoding(const std::string& encoding) {
  if (!IsUtf8(encoding)) OpenConverter(encoding);
}

void TextFile::Closer::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

TextFile::TextFile(const ListedFile& file, const std::string& encoding, const QueryContext& context)
    : path_(file.path), size_(file.size), handle_(std::fopen(path_.c_str(), "rbe")) {
  struct stat status{};
  if (handle_ == nullptr || fstat(fileno(handle_.get()), &status) != 0) FailFromErrno("open", path_);
  if (static_cast<uint64_t>(status.st_size) != size_) FailChanged(path_);
  if (!IsUtf8(encoding)) ConvertFrom(encoding, context);
}

void TextFile::Read(uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(fileno(handle_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) FailFromErrno("read", path_);
    if (count == 0) FailChanged(path_);
    offset += static_cast<size_t>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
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
  Fail(kFailedReadFile,
       "{}, line {}: the text is not UTF-8. Set the option encoding to the file's character set, such as windows-1252 "
       "or ISO-8859-1, or set the option mode to PERMISSIVE to read replacement characters.",
       path_, LineAt(offset));
}

void TextFile::ConvertFrom(const std::string& encoding, const QueryContext& context) {
  Handle converted(std::tmpfile());
  if (converted == nullptr) FailFromErrno("create a temporary file to decode", path_);
  const Converter from = OpenConverter(encoding);
  const Converter to = OpenConverter("UTF-8");
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::vector<char> input;
  std::vector<char> output(kBlockBytes);
  uint64_t converted_size = 0;

  for (uint64_t done = 0; done < size_; done += input.size()) {
    context.ThrowIfCancelled();
    input.resize(std::min<uint64_t>(kBlockBytes, size_ - done));
    Read(done, input);
    const char* next = input.data();
    const auto is_last = static_cast<UBool>(done + input.size() == size_);
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* end = output.data();
      ucnv_convertEx(to.get(), from.get(), &end, output.data() + output.size(), &next, input.data() + input.size(),
                     pivot.data(), &pivot_read, &pivot_written, pivot.data() + pivot.size(), 0, is_last, &status);
      const auto size = static_cast<size_t>(end - output.data());
      if (std::fwrite(output.data(), 1, size, converted.get()) != size) FailFromErrno("write a decoded copy of", path_);
      converted_size += size;
    }
    if (status > U_ZERO_ERROR) Fail(kFailedReadFile, "{} is not {}: {}.", path_, encoding, u_errorName(status));
  }
  if (std::fflush(converted.get()) != 0) FailFromErrno("write a decoded copy of", path_);
  handle_ = std::move(converted);
  size_ = converted_size;
}

}  // namespace firesteel::core
