#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

struct sqlite3;

namespace firesteel::core {

inline constexpr ErrorClass kCannotUseCatalog{"CANNOT_USE_CATALOG_FILE", "58030"};

/// A connection to a catalog's file, for one thread at a time. It waits while another process holds the file.
class Sqlite {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  /// Creates an empty file if there is none.
  explicit Sqlite(std::string path);

  /// Runs one statement, with an argument bound to each `?`. NULL comes back as empty text.
  Rows Run(const char* sql, std::initializer_list<std::string_view> arguments = {});

  /// Keeps other writers out until `work` has ended, and undoes it if it throws.
  template <typename Work>
  void InTransaction(const Work& work) {
    Run("BEGIN IMMEDIATE");
    try {
      work();
      Run("COMMIT");
    } catch (...) {
      RollBack();
      throw;
    }
  }

 private:
  void RollBack();
  void Require(bool succeeded) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace firesteel::core
