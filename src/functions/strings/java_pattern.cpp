#include "functions/strings/java_pattern.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "base/error.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kSpecialCharacters = R"(\.[]{}()*+?^$|)";
constexpr std::string_view kAnyButLineBreak = R"([^\n\r\x{85}\x{2028}\x{2029}])";
constexpr int kMaxClassNesting = 100;

/// Java's names for ASCII classes, as in \p{Alpha}, and the POSIX names for them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kAsciiClasses{{{"Lower", "lower"},
                                                                                       {"Upper", "upper"},
                                                                                       {"ASCII", "ascii"},
                                                                                       {"Alpha", "alpha"},
                                                                                       {"Digit", "digit"},
                                                                                       {"Alnum", "alnum"},
                                                                                       {"Punct", "punct"},
                                                                                       {"Graph", "graph"},
                                                                                       {"Print", "print"},
                                                                                       {"Blank", "blank"},
                                                                                       {"Cntrl", "cntrl"},
                                                                                       {"XDigit", "xdigit"},
                                                                                       {"Space", "space"}}};

bool IsAsciiAlphanumeric(char byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

std::string Quote(std::string_view literal) {
  std::string quoted;
  for (const char byte : literal) {
    if (byte > ' ' && byte <= '~' && !IsAsciiAlphanumeric(byte)) quoted += '\\';
    quoted += byte;
  }
  return quoted;
}

/// The flags in force that change the translation.
struct Flags {
  bool dot_matches_all = false;
  bool multiline = false;
  bool ignores_case = false;
  bool unicode_case = false;
};

class Translator {
 public:
  Translator(std::string_view pattern, Alphabet alphabet) : rest_(pattern), alphabet_(alphabet) {}

  TranslatedPattern Run() && {
    while (!rest_.empty()) result_.text += NextItem();
    return std::move(result_);
  }

 private:
  bool Accept(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Skips `end` as well.
  std::string_view TakeUntil(std::string_view end) {
    const std::string_view taken = Take(rest_.find(end));
    Accept(end);
    return taken;
  }

  std::string NextItem() {
    if (rest_.starts_with("\\Q") && Accept("\\")) return Escape(false);
    if (Accept("\\")) return WithJavaCase(Escape(false));
    if (Accept("[")) return WithJavaCase(CharacterClass(0));
    if (Accept("(")) return OpenGroup();
    if (Accept(".")) return std::string(flags_.back().dot_matches_all ? "." : kAnyButLineBreak);
    if (rest_.starts_with('$')) result_.has_end_anchor = true;
    // No line ends in the middle of a CRLF.
    if (flags_.back().multiline && Accept("$")) return R"((?:$(?<!\r(?=\n))))";
    if (rest_.starts_with(')') && flags_.size() > 1) flags_.pop_back();
    return WithJavaCase(std::string(TakeCharacter(rest_)));
  }

  /// `item` matches one character. Both engines fold the case of all letters, and Java that of ASCII unless (?u) is
  /// set.
  std::string WithJavaCase(std::string item) const {
    const bool folds_only_ascii = flags_.back().ignores_case && !flags_.back().unicode_case;
    if (!folds_only_ascii || (IsAscii(item) && !item.contains("\\x"))) return item;
    if (!IsAscii(item.substr(0, 1))) return Format("(?-i:{})", item);
    return Format("(?:(?=(?-i:[[:ascii:]])){0}|(?-i:(?![[:ascii:]]){0}))", item);
  }

  std::string OpenGroup() {
    const size_t end = rest_.starts_with('?') ? rest_.find_first_not_of("idmsuxU-", 1) : std::string_view::npos;
    if (end == std::string_view::npos || (rest_[end] != ')' && rest_[end] != ':')) {
      flags_.push_back(flags_.back());
      return "(";
    }
    const std::string_view flags = Take(end).substr(1);
    const std::string_view ending = Take(1);
    if (ending == ":") flags_.push_back(flags_.back());

    std::string kept;
    for (const char flag : flags) {
      const bool is_set = !kept.contains('-');
      if (flag == 's') flags_.back().dot_matches_all = is_set;
      if (flag == 'm') flags_.back().multiline = is_set;
      if (flag == 'i') flags_.back().ignores_case = is_set;
      if (flag == 'u') flags_.back().unicode_case = is_set;
      if (flag == 'm') result_.needs_pcre = true;
      if (flag == 'U' || flag == 'd')
        Fail(kUnsupportedFeature, "The flag (?{}) of regular expressions is not supported.", flag);
      if (flag != 'u') kept += flag;
    }
    return kept.empty() && ending == ")" ? "" : Format("(?{}{}", kept, ending);
  }

  static std::string PosixClass(std::string_view name, bool negated, bool in_class) {
    const std::string item = Format("[:{}{}:]", negated ? "^" : "", name);
    return in_class ? item : Format("[{}]", item);
  }

  std::string Property(bool negated, bool in_class) {
    std::string_view name = Accept("{") ? TakeUntil("}") : Take(1);
    const auto* ascii = std::ranges::find(kAsciiClasses, name, [](const auto& entry) { return entry.first; });
    if (ascii != kAsciiClasses.end()) return PosixClass(ascii->second, negated, in_class);
    if (name.starts_with("Is")) name.remove_prefix(2);
    return Format("\\{}{{{}}}", negated ? 'P' : 'p', name);
  }

  /// Two of these in a row may be the halves of one character.
  std::string Utf16Escape() {
    const auto half_of = [](std::string_view digits, uint32_t first) {
      uint32_t unit = 0;
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), unit, 16);
      return unit - first < 0x400 ? std::optional(unit - first) : std::nullopt;
    };
    const std::string_view digits = Take(4);
    const std::optional<uint32_t> high = half_of(digits, 0xD800);
    const std::optional<uint32_t> low = rest_.starts_with("\\u") ? half_of(rest_.substr(2, 4), 0xDC00) : std::nullopt;
    if (!high || !low) return Format("\\x{{{}}}", digits);
    Take(6);
    return Format("\\x{{{:X}}}", 0x10000 + (*high << 10U) + *low);
  }

  /// After \0 come up to three digits, as long as they stay below 0400.
  std::string OctalEscape() {
    const std::string_view digits = rest_.substr(0, !rest_.empty() && rest_.front() <= '3' ? 3 : 2);
    unsigned code = 0;
    const char* end = std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), code, 8).ptr;
    return Take(end - digits.data()).empty() ? "\\x{}" : Format("\\x{{{:X}}}", code);
  }

  /// In Java 17 the letters and digits of every script make up words, though \w is ASCII.
  std::string WordBoundary(bool negated) {
    constexpr std::string_view kWordCharacter = R"([\p{L}\p{Nd}\p{Mn}_])";
    result_.has_word_boundary = true;
    if (alphabet_ == Alphabet::kAscii) return negated ? "\\B" : "\\b";
    result_.needs_pcre = true;
    return Format("(?:(?<={0})(?{1}{0})|(?<!{0})(?{2}{0}))", kWordCharacter, negated ? '=' : '!', negated ? '!' : '=');
  }

  std::string Escape(bool in_class) {
    if (!in_class && Accept("b")) return WordBoundary(false);
    if (!in_class && Accept("B")) return WordBoundary(true);
    if (Accept("Q")) return Quote(TakeUntil("\\E"));
    if (Accept("u")) return Utf16Escape();
    if (Accept("0")) return OctalEscape();
    if (Accept("x{")) return Format("\\x{{{}}}", TakeUntil("}"));
    if (Accept("x")) return Format("\\x{{{}}}", Take(2));
    if (Accept("p")) return Property(false, in_class);
    if (Accept("P")) return Property(true, in_class);
    // RE2's \s lacks the vertical tab, and its \v is only that.
    if (Accept("s")) return PosixClass("space", false, in_class);
    if (Accept("S")) return PosixClass("space", true, in_class);
    if (rest_.starts_with('v')) result_.needs_pcre = true;
    const std::string_view escaped = TakeCharacter(rest_);
    return IsAscii(escaped) ? Format("\\{}", escaped) : std::string(escaped);
  }

  /// The members of a class up to the next "&&" or "]", as a pattern for one character.
  std::string ClassUnion(int depth, bool at_start) {
    std::string members;
    std::vector<std::string> alternatives;
    while (!rest_.empty() && !rest_.starts_with("&&") && (std::exchange(at_start, false) || !rest_.starts_with(']'))) {
      if (Accept("[")) {
        alternatives.push_back(CharacterClass(depth + 1));
      } else if (Accept("\\")) {
        const std::string escape = Escape(true);
        members += escape;
        // Java reads the hyphen of [\w-.] literally, and PCRE2 refuses it.
        const bool is_set =
            escape.starts_with("[:") || (escape.size() > 1 && std::string_view("dDwWpP").contains(escape[1]));
        if (is_set && Accept("-")) members += "\\-";
      } else {
        members += rest_.starts_with('-') ? std::string(Take(1)) : Quote(Take(1));
      }
    }
    if (!members.empty()) alternatives.push_back(Format("[{}]", members));
    return alternatives.size() == 1 ? alternatives[0] : Format("(?:{})", JoinText(alternatives, "|"));
  }

  /// Neither engine nests or intersects classes, so those become alternatives and look-aheads.
  std::string CharacterClass(int depth) {
    if (depth > kMaxClassNesting) Fail(kUnsupportedFeature, "A regular expression nests its classes too deeply.");
    const bool negated = Accept("^");
    std::string pattern = ClassUnion(depth, true);
    while (Accept("&&")) pattern = Format("(?:(?={}){})", pattern, ClassUnion(depth, false));
    if (!Accept("]")) return "[";
    if (!negated) return pattern;
    const bool is_plain = pattern.starts_with('[') && !pattern.starts_with("[^");
    return is_plain ? "[^" + pattern.substr(1) : Format("(?:(?!{})(?s:.))", pattern);
  }

  std::string_view rest_;
  Alphabet alphabet_;
  TranslatedPattern result_;
  std::vector<Flags> flags_{Flags()};  ///< For each open group.
};

}  // namespace

TranslatedPattern TranslateJavaPattern(std::string_view pattern, Alphabet alphabet) {
  return Translator(pattern, alphabet).Run();
}

std::optional<std::string> PatternAsLiteral(std::string_view pattern) {
  std::string literal;
  while (!pattern.empty()) {
    size_t size = 1;
    if (pattern.size() >= 2 && pattern[0] == '\\' && !IsAsciiAlphanumeric(pattern[1])) {
      size = 2;
    } else if (pattern.size() >= 3 && pattern[0] == '[' && pattern[2] == ']' &&
               !std::string_view("^\\[").contains(pattern[1])) {
      size = 3;
    } else if (kSpecialCharacters.contains(pattern[0])) {
      return std::nullopt;
    }
    literal += pattern[size == 1 ? 0 : 1];
    pattern.remove_prefix(size);
  }
  return literal.empty() ? std::nullopt : std::optional(std::move(literal));
}

}  // namespace firesteel::core
