#include "cli/shell.h"

#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>

#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/line_editor.h"
#include "cli/run_statement.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

std::string HistoryPath() {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : Format("{}/.firesteel_history", home);
}

bool AsksToLeave(std::string_view text) {
  text = Trim(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  return EqualsIgnoreCase(text, "exit") || EqualsIgnoreCase(text, "quit");
}

/// Reads lines until they end with a whole statement. Nothing when the user leaves.
std::optional<Script> ReadStatements(LineEditor& editor) {
  std::string text;
  while (true) {
    const auto line = editor.Read(text.empty() ? "firesteel> " : "        -> ");
    if (!line) {
      PrintNote("");
      if (line.error() == LineEditor::NoLine::kEndOfInput) return std::nullopt;
      return Script{};
    }
    text += *line;
    if (AsksToLeave(text)) return std::nullopt;
    Script script = SplitStatements(text);
    if (!script.complete) continue;
    if (!script.statements.empty()) editor.Remember(std::string(Trim(text)));
    return script;
  }
}

void RunAndTime(Session& session, const Origin& statement, ResultFormat format) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<size_t> rows = RunStatement(session, statement, format);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const std::string outcome = rows ? Format("{} {}", *rows, *rows == 1 ? "row" : "rows") : "Done";
  PrintNote(Format("{} in {:.3f} s", outcome, elapsed.count()));
}

}  // namespace

void RunShell(Session& session, ResultFormat format) {
  const InterruptScope interrupt;
  LineEditor editor(HistoryPath());
  PrintNote("Firesteel " FIRESTEEL_VERSION ". End each statement with a semicolon. Ctrl-C cancels, Ctrl-D leaves.");
  while (const std::optional<Script> script = ReadStatements(editor)) {
    try {
      for (const Origin& statement : script->statements) RunAndTime(session, statement, format);
    } catch (const std::exception& error) {
      PrintError(error);
    }
  }
}

}  // namespace firesteel::core
