#include "connect/artifacts.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "connect/identifiers.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr ErrorClass kInvalidArtifactPath{"INVALID_ARTIFACT_PATH", "58030", ErrorKind::kIllegalArgument};
constexpr ErrorClass kArtifactExists{"ARTIFACT_ALREADY_EXISTS", "42713", ErrorKind::kRuntime};
constexpr ErrorClass kCannotStoreArtifact{"CANNOT_STORE_ARTIFACT", "58030"};

/// Jars and classes are kept so that the JVM client can start. Running their code is what gets refused.
constexpr std::array<std::string_view, 7> kKinds{"archives", "broadcasts", "cache",  "classes",
                                                 "files",    "jars",       "pyfiles"};

bool IsValidName(std::string_view name) {
  const auto is_step_down = [](const fs::path& part) { return !part.empty() && part != "." && part != ".."; };
  return name.contains('/') && !name.contains('\0') && std::ranges::contains(kKinds, name.substr(0, name.find('/'))) &&
         std::ranges::all_of(fs::path(name), is_step_down);
}

bool HaveSameBytes(const fs::path& left, const fs::path& right) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first(left, std::ios::binary);
  std::ifstream second(right, std::ios::binary);
  return fs::file_size(left) == fs::file_size(right) && std::equal(Bytes(first), Bytes(), Bytes(second));
}

/// Writes beside the artifacts, so that none is ever seen in part.
class FileUpload final : public Artifacts::Upload {
 public:
  FileUpload(const fs::path& folder, std::string_view name)
      : name_(name), target_(folder / name), draft_(folder / NewUuid()), file_(draft_, std::ios::binary) {}

  ~FileUpload() override {
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }

  void Append(std::string_view bytes) override { file_.write(bytes.data(), std::ssize(bytes)); }

  void Commit() override {
    file_.close();
    if (!file_) FailToStore({errno, std::generic_category()});
    std::error_code error;
    fs::create_directories(target_.parent_path(), error);
    if (!error) fs::create_hard_link(draft_, target_, error);  // Unlike a rename, it never replaces.
    if (!error) return;
    if (error != std::errc::file_exists || !fs::is_regular_file(target_)) FailToStore(error);
    if (!HaveSameBytes(draft_, target_)) {
      Fail(kArtifactExists, "The session has the artifact {} already, with other contents. Choose another name.",
           name_);
    }
  }

 private:
  [[noreturn]] void FailToStore(std::error_code error) const {
    Fail(kCannotStoreArtifact, "The artifact {} could not be stored: {}.", name_, error.message());
  }

  std::string name_;
  fs::path target_;
  fs::path draft_;
  std::ofstream file_;
};

}  // namespace

Artifacts::~Artifacts() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

std::string Artifacts::folder() {
  const std::scoped_lock lock(mutex_);
  if (folder_.empty()) {
    std::string path = fs::temp_directory_path() / "firesteel-session-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
      Fail(kCannotStoreArtifact, "The folder {} could not be made: {}.", path, std::generic_category().message(errno));
    }
    folder_ = path;
  }
  return folder_;
}

std::unique_ptr<Artifacts::Upload> Artifacts::StartUpload(std::string_view name) {
  if (name.starts_with("forward_to_fs/")) {
    Fail(kUnsupportedFeature, "copyFromLocalToFs is not supported. Use addArtifact, or copy the file yourself.");
  }
  if (!IsValidName(name)) {
    Fail(kInvalidArtifactPath,
         "'{}' cannot name an artifact. A name is a relative path without '..', such as files/NAME or pyfiles/NAME.",
         name);
  }
  return std::make_unique<FileUpload>(folder(), name);
}

bool Artifacts::Contains(std::string_view name) {
  std::error_code ignored;
  return IsValidName(name) && fs::is_regular_file(fs::path(folder()) / name, ignored);
}

std::optional<Buffer> Artifacts::ReadCached(std::string_view hash) {
  const std::string name = Format("cache/{}", hash);
  if (!Contains(name)) return std::nullopt;
  const fs::path path = fs::path(folder()) / name;
  Buffer bytes = Buffer::Allocate(fs::file_size(path));
  if (!std::ifstream(path, std::ios::binary).read(bytes.mutable_data(), static_cast<std::streamsize>(bytes.size()))) {
    Fail(kCannotStoreArtifact, "The artifact {} could not be read back.", name);
  }
  return bytes;
}

void Artifacts::CopyFrom(Artifacts& other) {
  for (const std::string_view kind : kKinds) {
    const fs::path source = fs::path(other.folder()) / kind;
    if (fs::exists(source)) {
      fs::copy(source, fs::path(folder()) / kind, fs::copy_options::recursive | fs::copy_options::create_hard_links);
    }
  }
}

}  // namespace firesteel::core
