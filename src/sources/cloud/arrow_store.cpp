#include <arrow/io/interfaces.h>
#include <arrow/util/io_util.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <mutex>
#include <set>

#include "sources/cloud/clients.h"
#include "sources/file_faults.h"

namespace firesteel::core::cloud {
namespace {

bool IsMissing(const arrow::Status& status) {
  return arrow::internal::ErrnoFromStatus(status) == ENOENT || status.message().contains("NO_SUCH_KEY");
}

std::vector<StoredEntry> ChildrenAmong(std::span<const StoredEntry> descendants, const std::string& folder) {
  std::set<StoredEntry> children;
  for (const StoredEntry& entry : descendants) {
    const size_t slash = entry.path.find('/', folder.size() + 1);
    children.insert(slash == std::string::npos ? entry : StoredEntry{entry.path.substr(0, slash), /*is_folder=*/true});
  }
  return {children.begin(), children.end()};
}

class ArrowInput final : public InputFile {
 public:
  ArrowInput(std::shared_ptr<arrow::io::RandomAccessFile> file, std::string path, std::function<bool()> is_gone)
      : file_(std::move(file)), path_(std::move(path)), is_gone_(std::move(is_gone)) {}

  void Read(uint64_t offset, std::span<char> bytes) const override {
    arrow::Result<int64_t> count = file_->ReadAt(static_cast<int64_t>(offset), std::ssize(bytes), bytes.data());
    // The store's reason is written where the bytes would go, and is lost if they are too few to hold it.
    if (!count.ok() && (IsMissing(count.status()) || is_gone_())) FailVanished(path_);
    if (Expect(std::move(count), "read", path_) != std::ssize(bytes)) FailChanged(path_);
  }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string path_;
  std::function<bool()> is_gone_;
};

class ArrowWriter final : public FileWriter {
 public:
  ArrowWriter(std::shared_ptr<arrow::io::OutputStream> stream, std::string path)
      : stream_(std::move(stream)), path_(std::move(path)) {}
  ArrowWriter(const ArrowWriter&) = delete;
  ArrowWriter& operator=(const ArrowWriter&) = delete;

  /// Arrow would complete the object.
  ~ArrowWriter() override {
    if (!stream_->closed()) static_cast<void>(stream_->Abort());
  }

  void Write(std::string_view bytes) override { Expect(stream_->Write(bytes), "write", path_); }
  void Finish() override { Expect(stream_->Close(), "write", path_); }

 private:
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::string path_;
};

class ArrowStore final : public ObjectStore {
 public:
  ArrowStore(Client client, std::string url) : client_(std::move(client)), url_(std::move(url)) {}

  std::optional<StoredEntry> Stat(const std::string& path) override {
    const arrow::fs::FileInfo info = Expect(client_.files->GetFileInfo(ToArrow(path)), "find", path);
    if (info.type() == arrow::fs::FileType::NotFound) return std::nullopt;
    return EntryOf(info, path);
  }

  std::vector<StoredEntry> List(const std::string& folder, Depth depth) override {
    if (depth == Depth::kChildren && !client_.lists_subfolders) return ChildrenAmong(List(folder, Depth::kAll), folder);
    arrow::fs::FileSelector selector;
    selector.base_dir = ToArrow(folder);
    selector.allow_not_found = true;
    selector.recursive = depth == Depth::kAll;
    std::vector<StoredEntry> entries;
    for (const arrow::fs::FileInfo& info : Expect(client_.files->GetFileInfo(selector), "list", folder)) {
      std::string path = url_ + info.path().substr(client_.root.size());
      if (path.ends_with('/')) path.pop_back();
      if (path != folder) entries.push_back(EntryOf(info, std::move(path)));
    }
    return entries;
  }

  std::unique_ptr<InputFile> Open(const std::string& path, uint64_t size) override {
    auto opened = client_.files->OpenInputFile(ToArrow(path));
    if (IsMissing(opened.status())) FailVanished(path);
    std::shared_ptr<arrow::io::RandomAccessFile> file = Expect(std::move(opened), "open", path);
    if (std::cmp_not_equal(Expect(file->GetSize(), "open", path), size)) FailChanged(path);
    const auto is_gone = [files = client_.files, name = ToArrow(path)] {
      const arrow::Result<arrow::fs::FileInfo> info = files->GetFileInfo(name);
      return info.ok() && info->type() == arrow::fs::FileType::NotFound;
    };
    return std::make_unique<ArrowInput>(std::move(file), path, is_gone);
  }

  std::unique_ptr<FileWriter> Create(const std::string& path) override {
    return std::make_unique<ArrowWriter>(Expect(client_.files->OpenOutputStream(ToArrow(path)), "write", path), path);
  }

  void Copy(const std::string& from, const std::string& to) override {
    Expect(client_.files->CopyFile(ToArrow(from), ToArrow(to)), "copy to", to);
  }

  /// The clients do not agree on how to say that there was nothing to delete.
  void Delete(const std::string& path) override {
    const arrow::Status status = client_.files->DeleteFile(ToArrow(path));
    if (!status.ok() && !IsMissing(status) && Stat(path)) Expect(status, "delete", path);
  }

 private:
  std::string ToArrow(const std::string& path) const {
    const std::string inner = client_.root + path.substr(url_.size());
    return inner.empty() ? "/" : inner;
  }

  static StoredEntry EntryOf(const arrow::fs::FileInfo& info, std::string path) {
    if (info.IsDirectory()) return {.path = std::move(path), .is_folder = true};
    return {.path = std::move(path),
            .size = static_cast<uint64_t>(info.size()),
            .modified_nanos = info.mtime().time_since_epoch().count()};
  }

  Client client_;
  std::string url_;
};

/// The TLS library knows only the certificates of the machine that it was built on.
arrow::fs::FileSystemGlobalOptions TrustedCertificates() {
  static constexpr std::array kSystemFiles = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                              "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
  const auto* system = std::ranges::find_if(kSystemFiles, [](const char* path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  });
  const std::string usual = FindVariable("SSL_CERT_FILE").value_or(system != kSystemFiles.end() ? *system : "");
  return {.tls_ca_file_path = FindVariable("AWS_CA_BUNDLE").value_or(usual),
          .tls_ca_dir_path = FindVariable("SSL_CERT_DIR").value_or("")};
}

std::unique_ptr<ObjectStore> Connect(const StoreAddress& address) {
  std::string url = Format("{}://{}", address.scheme, address.authority);
  static std::once_flag once;
  std::call_once(once, [&] {
    Expect(arrow::fs::Initialize(TrustedCertificates()), "connect to", url);
    // This also sets how many connections a client may have.
    Expect(arrow::io::SetIOThreadPoolCapacity(4 * kParallelRequests), "connect to", url);
  });
  static constexpr std::array kByKind = {ConnectToS3, ConnectToGoogle, ConnectToAzure, ConnectToHadoop};
  return std::make_unique<ArrowStore>(kByKind[std::to_underlying(address.kind)](address), std::move(url));
}

}  // namespace

void Expect(const arrow::Status& status, std::string_view action, std::string_view path) {
  if (status.ok()) return;
  static constexpr std::array kRefusals = {"ACCESS_DENIED",     "INVALID_ACCESS_KEY_ID", "SIGNATURE_DOES_NOT_MATCH",
                                           "PERMISSION_DENIED", "UNAUTHENTICATED",       "AuthorizationPermission"};
  if (std::ranges::any_of(kRefusals, [&](const char* code) { return status.message().contains(code); })) {
    Fail(kStoreRefused, "Cannot {} {}. Check the credentials and their rights. {}", action, path, status.message());
  }
  // What follows the first line is a response's headers, or every place where a library was sought.
  Fail(kStoreFailed, "Cannot {} {}. {}", action, path, status.message().substr(0, status.message().find('\n')));
}

void FailUnsupportedSetting(std::string_view key, std::string_view remedy) {
  Fail(kUnsupportedFeature, "This value of {} is not supported. {}", key, remedy);
}

std::optional<std::string> FindVariable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

extern "C" const StoreModule kFiresteelStores{Connect};

}  // namespace firesteel::core::cloud
