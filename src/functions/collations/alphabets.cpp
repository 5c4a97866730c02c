// The functions that take a set of characters, under a collation.
#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "column/collator.h"
#include "functions/collations/kernels.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

/// The characters of a text, to look up under a collation. It keeps the latest text's.
class Alphabet {
 public:
  struct Letter {
    size_t size;      ///< Of its spelling in the text that was searched, in bytes.
    size_t position;  ///< Of its first occurrence in the alphabet, in characters.
  };

  explicit Alphabet(CollationId id) {
    Collation collation = Collation::Of(id);
    collation.ignores_trailing_spaces = false;
    collation_ = collation.id();
    longest_spelling_ = collation.kind == Collation::Kind::kIcu ? 3 : 2;
  }

  void Set(std::string_view characters) {
    if (characters == characters_) return;
    characters_ = characters;
    is_ascii_ = IsAscii(characters);
    by_byte_ = {};
    positions_.clear();
    for (size_t position = 0; !characters.empty(); ++position) {
      positions_.emplace(KeyOf(TakeCharacter(characters)), position);
    }
  }

  /// One letter may be spelled with several characters, as é with e and an accent. The longest spelling wins.
  std::optional<Letter> AtStart(std::string_view text) {
    if (StandsAlone(text.substr(0, 2))) return OfByte(text.front());
    std::optional<Letter> letter;
    for (size_t count = 0, size = 0; count < longest_spelling_ && size < text.size(); ++count) {
      size = SkipCharacters(text, size, 1);
      Try(text.substr(0, size), letter);
    }
    return letter;
  }

  std::optional<Letter> AtEnd(std::string_view text) {
    if (StandsAlone(text.substr(text.size() < 2 ? 0 : text.size() - 2))) return OfByte(text.back());
    std::optional<Letter> letter;
    for (size_t count = 0, start = text.size(); count < longest_spelling_ && start > 0; ++count) {
      start -= LastCharacter(text.substr(0, start)).size();
      Try(text.substr(start), letter);
    }
    return letter;
  }

 private:
  struct KnownByte {
    bool is_known = false;
    std::optional<Letter> letter;
  };

  /// Printable ASCII characters never spell an ASCII letter together.
  bool StandsAlone(std::string_view neighbours) const {
    const auto is_printable = [](char byte) { return byte >= ' ' && byte <= '~'; };
    return is_ascii_ && !neighbours.empty() && std::ranges::all_of(neighbours, is_printable);
  }

  std::optional<Letter> OfByte(char byte) {
    KnownByte& known = by_byte_[static_cast<uint8_t>(byte)];
    if (!std::exchange(known.is_known, true)) Try({&byte, 1}, known.letter);
    return known.letter;
  }

  std::string_view KeyOf(std::string_view text) {
    key_.clear();
    AppendCollationKey(collation_, text, key_);
    return std::string_view(key_);
  }

  void Try(std::string_view spelling, std::optional<Letter>& letter) {
    if (const auto found = positions_.find(KeyOf(spelling)); found != positions_.end()) {
      letter = Letter{spelling.size(), found->second};
    }
  }

  CollationId collation_;
  size_t longest_spelling_;
  std::string characters_;
  bool is_ascii_ = true;
  std::array<KnownByte, '~' + 1> by_byte_{};
  std::map<std::string, size_t, std::less<>> positions_;
  BudgetVector<char> key_;
};

struct Trimmer {
  Alphabet alphabet;
  bool leading;
  bool trailing;
  bool ignores_trailing_spaces;

  std::string_view operator()(std::string_view text, std::string_view characters, StringWriter& out) {
    alphabet.Set(characters);
    while (const auto letter = leading ? alphabet.AtStart(text) : std::nullopt) text.remove_prefix(letter->size);
    if (!trailing) return text;
    // Ignored spaces stay, but do not protect what comes before them.
    const bool keeps_spaces = ignores_trailing_spaces && !characters.contains(' ');
    const std::string_view spaces = text.substr(keeps_spaces ? WithoutTrailingSpaces(text).size() : text.size());
    text.remove_suffix(spaces.size());
    while (const auto letter = alphabet.AtEnd(text)) text.remove_suffix(letter->size);
    if (spaces.empty()) return text;
    out.Append(text);
    out.Append(spaces);
    return out.view();
  }
};

}  // namespace

Kernel CollatedTranslate(const BindRequest& request, CollationId collation, const Kernel& plain) {
  if (Collation::Of(collation).kind == Collation::Kind::kBytes) return plain;
  const auto translate = [alphabet = Alphabet(collation)](std::string_view text, std::string_view from,
                                                          std::string_view to, StringWriter& out) mutable {
    alphabet.Set(from);
    while (!text.empty()) {
      const std::optional<Alphabet::Letter> letter = alphabet.AtStart(text);
      if (!letter) {
        out.Append(TakeCharacter(text));
        continue;
      }
      const std::string_view replacement = FirstCharacter(to.substr(SkipCharacters(to, 0, letter->position)));
      if (!replacement.starts_with('\0')) out.Append(replacement);
      text.remove_prefix(letter->size);
    }
    return out.view();
  };
  return RowLogic(translate).MakeKernel(request.mode);
}

Kernel CollatedTrim(const BindRequest& request, CollationId collation, const Kernel& plain) {
  if (request.arguments.size() == 1) return plain;
  Trimmer trimmer{.alphabet = Alphabet(collation),
                  .leading = request.name != "rtrim",
                  .trailing = request.name != "ltrim",
                  .ignores_trailing_spaces = Collation::Of(collation).ignores_trailing_spaces};
  if (request.name == "btrim") return RowLogic(trimmer).MakeKernel(request.mode);
  const auto text_last = [trimmer](std::string_view characters, std::string_view text, StringWriter& out) mutable {
    return trimmer(text, characters, out);
  };
  return RowLogic(text_last).MakeKernel(request.mode);
}

}  // namespace firesteel::core
