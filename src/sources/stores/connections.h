#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sources/stores/object_store.h"

namespace firesteel::core {

/// `path` without doubled or trailing slashes, if it is the URL of a store. Throws if it holds credentials.
std::optional<std::string> NormalStoreUrl(std::string_view path);

/// "s3a://bucket" for "s3a://bucket/a/b".
std::string_view StoreRoot(std::string_view url);

/// The connection for a normal URL. All who give the same settings share one, which lasts as long as the process.
StoreId ConnectTo(std::string_view url, std::span<const Option> options, const Settings& settings);

ObjectStore& StoreOf(StoreId id);

/// With these as its options, ConnectTo() gives `id` in any process. They may hold credentials.
std::vector<Option> SettingsOfStore(StoreId id);

inline std::string_view LastName(std::string_view path) { return path.substr(path.rfind('/') + 1); }
inline std::string ParentOf(std::string_view path) { return std::string(path.substr(0, path.rfind('/'))); }

}  // namespace firesteel::core
