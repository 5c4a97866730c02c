#include "sources/attempt_files.h"

#include <filesystem>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "sources/folder_commit.h"
#include "sources/local_files.h"
#include "sources/stores/connections.h"
#include "sources/stores/stored_write.h"

namespace firesteel::core {
namespace {

struct AttemptToken {
  static constexpr std::string_view kName = "AttemptToken";
  std::string prefix;
  std::vector<Option> store_settings;
  bool syncs = false;
};

struct AttemptReceipt {
  static constexpr std::string_view kName = "AttemptReceipt";
  std::vector<std::string> paths;
  std::vector<std::string> names;
};

}  // namespace

std::string OpenToAttempts(StagedWrite& write) {
  const TakesAttempts::Place place = dynamic_cast<TakesAttempts&>(write).NewPlace();
  return ToBytes(AttemptToken{place.prefix.path, SettingsOfStore(place.prefix.store), place.syncs});
}

std::vector<std::string> AcceptAttempts(StagedWrite& write, std::span<const std::string> receipts) {
  std::vector<std::string> names;
  for (const std::string& bytes : receipts) {
    const auto receipt = FromBytes<AttemptReceipt>(bytes);
    for (size_t file = 0; file < receipt.names.size(); ++file) {
      dynamic_cast<TakesAttempts&>(write).Adopt(receipt.paths[file], receipt.names[file]);
      names.push_back(receipt.names[file]);
    }
  }
  return names;
}

AttemptFiles::AttemptFiles(std::string_view token, int64_t attempt_id) {
  const auto opened = FromBytes<AttemptToken>(token);
  prefix_.path = Format("{}{}-", opened.prefix, attempt_id);
  if (NormalStoreUrl(opened.prefix)) prefix_.store = ConnectTo(opened.prefix, opened.store_settings, Settings());
  syncs_ = opened.syncs;
}

std::unique_ptr<FileWriter> AttemptFiles::NewFile(const std::string& name) {
  names_.push_back(name);
  const std::string& path = paths_.emplace_back(Format("{}{}", prefix_.path, paths_.size()));
  if (prefix_.store != kLocalStore) return NewStoredFile(StoreOf(prefix_.store), path);
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
    Fail(kWriteFailed,
         "An executor does not see {}. On a cluster, write to a folder that all machines share, or to a store.",
         folder.parent_path().string());
  }
  return NewLocalFile(path, syncs_);
}

std::string AttemptFiles::Receipt() const { return ToBytes(AttemptReceipt{paths_, names_}); }

}  // namespace firesteel::core
