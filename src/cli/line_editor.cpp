#include "cli/line_editor.h"

#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cli/console.h"

namespace firesteel::core {
namespace {

constexpr int kHistoryEntries = 1000;

EditLine* NewEditor() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // SQL is UTF-8, and in the plain C locale libedit drops all but ASCII.
  // A packaged ncurses would look only in the environment that it was built for.
  setenv("TERMINFO_DIRS", ":/etc/terminfo:/lib/terminfo:/usr/share/terminfo", /*replace=*/0);
  return el_init("firesteel", stdin, stdout, stderr);
}

}  // namespace

LineEditor::LineEditor(std::string history_path)
    : history_path_(std::move(history_path)), history_(history_init(), history_end), editor_(NewEditor(), el_end) {
  Check(history_ != nullptr && editor_ != nullptr, "there is memory for a line editor");
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  history(history_.get(), &event, H_LOAD, history_path_.c_str());

  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT, Prompt);
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_BIND, "^I", "ed-insert", nullptr);  // Pasted SQL has tabs.
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
}

char* LineEditor::Prompt(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<LineEditor*>(self)->prompt_.data();
}

std::expected<std::string, LineEditor::NoLine> LineEditor::Read(std::string prompt) {
  prompt_ = std::move(prompt);
  el_set(editor_.get(), EL_PREP_TERM,
         1);  // Before the prompt shows, so that no key is read in the terminal's line mode.
  int count = 0;
  if (const char* line = el_gets(editor_.get(), &count)) return line;
  return std::unexpected(count < 0 && errno == EINTR ? NoLine::kInterrupted : NoLine::kEndOfInput);
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, entry.c_str());
  if (history_path_.empty() || history(history_.get(), &event, H_SAVE, history_path_.c_str()) >= 0) return;
  PrintNote(Format("Cannot write {}, so this session's history will not be kept.", history_path_));
  history_path_.clear();
}

}  // namespace firesteel::core
