#include "cli/sql_command.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "cli/run_statement.h"
#include "cli/shell.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotReadScript{"CANNOT_READ_SCRIPT", "58030"};

/// Also ends the reading of something endless, such as a device.
constexpr size_t kMaxScriptMebibytes = 256;

[[noreturn]] void FailToRead(std::string_view name) {
  Fail(kCannotReadScript, "Cannot read {}: {}.", name, std::strerror(errno));
}

std::string ReadAll(std::FILE* stream, std::string_view name) {
  std::string text;
  std::array<char, 1U << 16U> block{};
  while (std::feof(stream) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), stream));
    if (std::ferror(stream) != 0) FailToRead(name);
    if (text.size() > kMaxScriptMebibytes << 20U) {
      Fail(kCannotReadScript, "There is more than {} MiB of SQL in {}. Split it, or keep its data in files.",
           kMaxScriptMebibytes, name);
    }
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string ReadScript(const SqlOptions& options) {
  if (options.text) return *options.text;
  if (!options.file) return ReadAll(stdin, "standard input");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(options.file->c_str(), "rb"), std::fclose);
  if (file == nullptr) FailToRead(*options.file);
  return ReadAll(file.get(), *options.file);
}

}  // namespace

void RunSqlCommand(const SqlOptions& options) {
  Session session(ApplyEngineOptions(options.engine));
  if (!options.text && !options.file && isatty(STDIN_FILENO) == 1) {
    RunShell(session, options.format);
    return;
  }
  for (const Origin& statement : SplitStatements(ReadScript(options)).statements) {
    RunStatement(session, statement, options.format);
  }
}

}  // namespace firesteel::core
