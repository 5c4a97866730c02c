#include "sources/local_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/memory.h"
#include "sources/file_faults.h"
#include "sources/folder_commit.h"

namespace firesteel::core {
namespace {

[[noreturn]] void FailFromErrno(std::string_view action, const std::string& path) {
  const int code = errno;
  if (code == ENOENT) FailVanished(path);
  Fail(kFailedReadFile, "Cannot {} {}: {}.", action, path, std::generic_category().message(code));
}

class LocalInput final : public InputFile {
 public:
  explicit LocalInput(std::string path)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) FailFromErrno("open", path_);
  }
  LocalInput(const LocalInput&) = delete;
  LocalInput& operator=(const LocalInput&) = delete;
  ~LocalInput() override { close(descriptor_); }

  uint64_t Size() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) FailFromErrno("open", path_);
    return static_cast<uint64_t>(status.st_size);
  }

  void Read(uint64_t offset, std::span<char> bytes) const override { ReadExactly(descriptor_, offset, bytes, path_); }

 private:
  std::string path_;
  int descriptor_;
};

/// It is open only while bytes go out.
class LocalWriter final : public FileWriter {
 public:
  LocalWriter(std::filesystem::path path, bool syncs) : path_(std::move(path)), syncs_(syncs) {
    std::error_code reported_on_opening;
    std::filesystem::create_directories(path_.parent_path(), reported_on_opening);
  }

  void Write(std::string_view bytes) override {
    if (const size_t total = pending_.size() + bytes.size(); total >= kBlockBytes) {
      const size_t taken = bytes.size() - (total % kBlockBytes);
      Flush(bytes.substr(0, taken), false);
      bytes.remove_prefix(taken);
    }
    const size_t size = pending_.size();
    pending_.resize(size + bytes.size());
    std::ranges::copy(bytes, pending_.data() + size);
  }

  void Finish() override { Flush({}, syncs_); }

 private:
  /// The kernel takes whole, aligned blocks at about half the cost, since it can give each a few large pages.
  static constexpr size_t kBlockBytes = size_t{128} << 10U;

  void Flush(std::string_view more, bool syncs) {
    std::FILE* const file = std::fopen(path_.c_str(), "abe");
    if (file == nullptr) FailToWrite("create", path_);
    bool is_written = true;
    for (std::string_view pending(pending_.data(), pending_.size()); is_written && pending.size() + more.size() > 0;) {
      const std::array<iovec, 2> pieces = {ToPiece(pending),
                                           ToPiece(more.substr(0, (2 * kBlockBytes) - pending.size()))};
      const ssize_t count = writev(fileno(file), pieces.data(), pieces.size());
      is_written = count >= 0 || errno == EINTR;
      const size_t written = std::max<ssize_t>(count, 0);
      more.remove_prefix(written - std::min(written, pending.size()));
      pending.remove_prefix(std::min(written, pending.size()));
    }
    is_written = is_written && (!syncs || fdatasync(fileno(file)) == 0);
    if (std::fclose(file) != 0 || !is_written) FailToWrite("write", path_);
    pending_.clear();
  }

  static iovec ToPiece(std::string_view bytes) { return {const_cast<char*>(bytes.data()), bytes.size()}; }

  std::filesystem::path path_;
  bool syncs_;
  BudgetVector<char> pending_;
};

}  // namespace

std::shared_ptr<const InputFile> OpenLocalFile(const ListedFile& file) {
  auto input = std::make_shared<LocalInput>(file.path);
  if (input->Size() != file.size) FailChanged(file.path);
  return input;
}

void ReadExactly(int descriptor, uint64_t offset, std::span<char> bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) FailFromErrno("read", path);
    if (count == 0) FailChanged(path);
    offset += static_cast<size_t>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

std::unique_ptr<FileWriter> NewLocalFile(std::filesystem::path path, bool syncs) {
  return std::make_unique<LocalWriter>(std::move(path), syncs);
}

}  // namespace firesteel::core
