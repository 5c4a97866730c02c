#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sources/stores/connections.h"

namespace firesteel::core {

/// What an executor needs before it can open files that the driver has listed.
struct StoreAccess {
  struct Store {
    StoreId id = kLocalStore;
    std::string url;
    std::vector<Option> settings;
  };

  void Add(const ListedFile& file) {
    if (file.store == kLocalStore || std::ranges::contains(stores, file.store, &Store::id)) return;
    stores.push_back({file.store, file.path, SettingsOfStore(file.store)});
  }

  void Connect() const {
    for (const Store& store : stores) ConnectTo(store.url, store.settings, Settings());
  }

  std::vector<Store> stores;
};

}  // namespace firesteel::core
