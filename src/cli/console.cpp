#include "cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "formats/utf8.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotWriteOutput{"CANNOT_WRITE_OUTPUT", "58030"};

/// Each symbol is one column wide, as a table's layout assumed the character to be.
std::string WithVisibleControls(std::string_view bytes) {
  constexpr std::string_view kControlPicture = "\xE2\x90";  // With one more byte, U+2400 to U+241F.
  constexpr std::string_view kReplacement = "\uFFFD";
  const std::string text = RepairUtf8(bytes);
  std::string visible;
  for (size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    if (byte < ' ' && byte != '\n' && byte != '\t') {
      visible += kControlPicture;
      visible += static_cast<char>(0x80 + byte);
    } else if (byte == 0x7F) {
      visible += kReplacement;
    } else if (byte == 0xC2 && static_cast<unsigned char>(text[index + 1]) < 0xA0) {  // U+0080 to U+009F
      visible += kReplacement;
      ++index;
    } else {
      visible += text[index];
    }
  }
  return visible;
}

/// Leaves the cause of a failure in errno.
bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool Print(int descriptor, std::string_view text) {
  return isatty(descriptor) == 1 ? WriteAll(descriptor, WithVisibleControls(text)) : WriteAll(descriptor, text);
}

}  // namespace

void PrintOutput(std::string_view text) {
  if (Print(STDOUT_FILENO, text)) return;
  Fail(errno == EPIPE ? kOutputClosed : kCannotWriteOutput, "Cannot write the result to standard output: {}.",
       std::strerror(errno));
}

void PrintNote(std::string_view text) { Print(STDERR_FILENO, Format("{}\n", text)); }

void PrintError(const std::exception& error) { PrintNote(Format("Error: {}", error.what())); }

}  // namespace firesteel::core
