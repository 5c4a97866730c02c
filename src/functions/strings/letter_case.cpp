#include "functions/strings/letter_case.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

enum class Case : uint8_t { kLower, kUpper, kTitle };

class WriterSink : public icu::ByteSink {
 public:
  explicit WriterSink(StringWriter& out) : out_(&out) {}
  void Append(const char* bytes, int32_t size) override { out_->Append({bytes, static_cast<size_t>(size)}); }

 private:
  StringWriter* out_;
};

void WriteUnicode(std::string_view text, Case target, StringWriter& out) {
  const icu::StringPiece source(text.data(), static_cast<int32_t>(text.size()));
  WriterSink sink(out);
  UErrorCode status = U_ZERO_ERROR;
  if (target == Case::kLower) {
    icu::CaseMap::utf8ToLower("", 0, source, sink, nullptr, status);
  } else if (target == Case::kUpper) {
    icu::CaseMap::utf8ToUpper("", 0, source, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, nullptr, source, sink,
                              nullptr, status);
  }
  Check(U_SUCCESS(status) != 0, "ICU maps the case of any bytes");
}

void WriteAscii(std::string_view text, Case target, StringWriter& out) {
  constexpr uint8_t kLetters = 26;
  const char changed = target == Case::kLower ? 'A' : 'a';
  const int shift = target == Case::kLower ? 'a' - 'A' : 'A' - 'a';
  std::ranges::transform(text, out.Extend(text.size()), [=](char byte) {
    return static_cast<char>(static_cast<uint8_t>(byte - changed) < kLetters ? byte + shift : byte);
  });
}

std::string_view WriteInCase(std::string_view text, Case target, StringWriter& out) {
  if (!IsAscii(text)) {
    WriteUnicode(text, target, out);
  } else if (target != Case::kTitle) {
    WriteAscii(text, target, out);
  } else if (!text.empty()) {
    WriteAscii(text.substr(0, 1), Case::kUpper, out);
    WriteAscii(text.substr(1), Case::kLower, out);
  }
  return out.view();
}

std::string_view CapitalizeWords(std::string_view text, StringWriter& out) {
  while (!text.empty()) {
    const size_t size = std::min(text.find(' '), text.size() - 1) + 1;
    WriteInCase(text.substr(0, size), Case::kTitle, out);
    text.remove_prefix(size);
  }
  return out.view();
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"lower", "lcase"},
                       .summary = "The text in lower case.",
                       .example = "SELECT lower('ÉCOLE')",
                       .result = "école",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<WriteLowerCase>())});
  functions.push_back({.names = {"upper", "ucase"},
                       .summary = "The text in upper case.",
                       .example = "SELECT upper('straße')",
                       .result = "STRASSE",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<WriteUpperCase>())});
  functions.push_back({.names = {"initcap"},
                       .summary = "The text in lower case, with a capital at the start and after each space.",
                       .example = "SELECT initcap('new YORK')",
                       .result = "New York",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<CapitalizeWords>())});
}

const FunctionFamily kLetterCase{"Strings", Declare};

}  // namespace

std::string_view WriteLowerCase(std::string_view text, StringWriter& out) {
  return WriteInCase(text, Case::kLower, out);
}
std::string_view WriteUpperCase(std::string_view text, StringWriter& out) {
  return WriteInCase(text, Case::kUpper, out);
}

}  // namespace firesteel::core
