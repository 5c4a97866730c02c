#include "session/sqlite.h"

#include <sqlite3.h>

#include <utility>

namespace firesteel::core {

Sqlite::Sqlite(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  constexpr int kMillisToWait = 60'000;
  Require(sqlite3_open(path_.c_str(), std::out_ptr(connection_)) == SQLITE_OK);
  sqlite3_busy_timeout(connection_.get(), kMillisToWait);
}

Sqlite::Rows Sqlite::Run(const char* sql, std::initializer_list<std::string_view> arguments) {
  sqlite3_stmt* statement = nullptr;
  Require(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) == SQLITE_OK);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> cleanup(statement, sqlite3_finalize);
  int place = 0;
  for (const std::string_view text : arguments) {
    const char* bytes = text.empty() ? "" : text.data();
    Require(sqlite3_bind_text64(statement, ++place, bytes, text.size(), SQLITE_STATIC, SQLITE_UTF8) == SQLITE_OK);
  }
  Rows rows;
  for (int status = sqlite3_step(statement); status != SQLITE_DONE; status = sqlite3_step(statement)) {
    Require(status == SQLITE_ROW);
    std::vector<std::string>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text == nullptr ? "" : text);
    }
  }
  return rows;
}

/// It fails harmlessly if the error has ended the transaction already.
void Sqlite::RollBack() { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

void Sqlite::Require(bool succeeded) const {
  if (succeeded) return;
  Fail(kCannotUseCatalog, "The catalog {} cannot be used: {}. The setting spark.firesteel.catalog.path names it.",
       path_, sqlite3_errmsg(connection_.get()));
}

}  // namespace firesteel::core
