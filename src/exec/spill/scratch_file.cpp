#include "exec/spill/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/threads.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kScratchFileFailed{"SCRATCH_FILE_FAILED", "58030"};

/// The system takes about a second to let go of 10 GB, for which a query, and its cancellation, need not wait.
constexpr uint64_t kMostBytesToCloseAtOnce = uint64_t{64} << 20U;

std::string ScratchFolder(const Settings& settings) {
  const std::string folders = settings.Get(kLocalFolders);
  if (!folders.empty()) return folders.substr(0, folders.find(','));
  const char* temporary = std::getenv("TMPDIR");
  return temporary != nullptr ? temporary : P_tmpdir;
}

}  // namespace

ScratchFile::ScratchFile(const Settings& settings) : folder_(ScratchFolder(settings)) {}

void ScratchFile::Create() {
  std::error_code reported_by_mkostemp;
  std::filesystem::create_directories(folder_, reported_by_mkostemp);
  std::string path = folder_ + "/firesteel-blocks-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) FailTo("create");
  unlink(path.c_str());
}

ScratchFile::~ScratchFile() {
  if (descriptor_ < 0) return;
  if (size_ <= kMostBytesToCloseAtOnce) {
    close(descriptor_);
    return;
  }
  try {
    StartInBackground([descriptor = descriptor_] { close(descriptor); });
  } catch (const QueryError&) {
    close(descriptor_);  // No thread could be started.
  }
}

uint64_t ScratchFile::Reserve(size_t bytes) {
  const std::scoped_lock lock(reserving_);
  if (descriptor_ < 0) Create();
  return std::exchange(size_, size_ + bytes);
}

uint64_t ScratchFile::Append(const Buffer& bytes) {
  const uint64_t offset = Reserve(bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) FailTo("write");
    done += static_cast<size_t>(count);
  }
  return offset;
}

Buffer ScratchFile::Read(uint64_t offset, size_t size) const {
  Buffer bytes = Buffer::Allocate(size);
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        pread(descriptor_, bytes.mutable_data() + done, size - done, static_cast<off_t>(offset + done));
    if (count <= 0) FailTo("read");
    done += static_cast<size_t>(count);
  }
  return bytes;
}

void ScratchFile::FailTo(std::string_view action) const {
  Fail(kScratchFileFailed, "Could not {} a scratch file in {}: {}. Set {} to a folder with room, or raise --memory.",
       action, folder_, std::generic_category().message(errno), kLocalFolders.key());
}

}  // namespace firesteel::core
