#pragma once

#include <arrow/filesystem/filesystem.h>
#include <arrow/result.h>

#include <memory>
#include <string>

#include "sources/stores/object_store.h"

// Arrow's file systems, set up from Hadoop's settings.
namespace firesteel::core::cloud {

struct Client {
  std::shared_ptr<arrow::fs::FileSystem> files;
  std::string root;              ///< What Arrow calls the address's bucket or container.
  bool lists_subfolders = true;  ///< Else a listing of children leaves out the folders that have no marker object.
};

Client ConnectToS3(const StoreAddress& address);
Client ConnectToGoogle(const StoreAddress& address);
Client ConnectToAzure(const StoreAddress& address);
Client ConnectToHadoop(const StoreAddress& address);

/// Throws unless `status` is OK. `action` is a verb, such as "list".
void Expect(const arrow::Status& status, std::string_view action, std::string_view path);

template <typename T>
T Expect(arrow::Result<T> result, std::string_view action, std::string_view path) {
  Expect(result.status(), action, path);
  return std::move(result).ValueUnsafe();
}

/// Never quotes the value, which may be a secret.
[[noreturn]] void FailUnsupportedSetting(std::string_view key, std::string_view remedy);

/// Nothing if it is unset or empty.
std::optional<std::string> FindVariable(const char* name);

}  // namespace firesteel::core::cloud
