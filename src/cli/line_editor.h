#pragma once

#include <histedit.h>

#include <cstdint>
#include <expected>
#include <memory>
#include <string>

namespace firesteel::core {

/// Reads lines from the terminal, with editing and with a history that only the user can read.
class LineEditor {
 public:
  enum class NoLine : uint8_t { kInterrupted, kEndOfInput };

  /// With an empty path, the history lasts only as long as the editor.
  explicit LineEditor(std::string history_path);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  /// The line keeps its line feed.
  std::expected<std::string, NoLine> Read(std::string prompt);

  /// Adds an entry, which may have several lines, and saves the history.
  void Remember(const std::string& entry);

 private:
  static char* Prompt(EditLine* editor);

  std::string history_path_;
  std::string prompt_;
  std::unique_ptr<History, void (*)(History*)> history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
};

}  // namespace firesteel::core
