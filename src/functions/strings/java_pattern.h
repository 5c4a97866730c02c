#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace firesteel::core {

/// A Java regular expression in the syntax that RE2 and PCRE2 share, or else in PCRE2's.
struct TranslatedPattern {
  std::string text;
  /// Whether it has a `$`, which Java and PCRE2 match before a final line break too, and RE2 does not.
  bool has_end_anchor = false;
  /// Whether it sets a flag that RE2 accepts but reads differently.
  bool needs_pcre = false;
  bool has_word_boundary = false;
};

/// The texts that a translation must be right for. Only for ASCII is the engines' own \b that of Java.
enum class Alphabet : bool { kUnicode, kAscii };

/// Mistakes in the pattern are left in for the engines to report.
TranslatedPattern TranslateJavaPattern(std::string_view pattern, Alphabet alphabet);

/// The one text that the pattern matches, if it is as plain as ",", "::", "\|" or "[|]". Never empty.
std::optional<std::string> PatternAsLiteral(std::string_view pattern);

}  // namespace firesteel::core
