#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "functions/strings/java_pattern.h"

namespace firesteel::core {

/// A regular expression in Java's syntax. Plain text is searched for directly; RE2 runs what it can, in linear time;
/// and PCRE2 runs the rest, such as look-arounds and back-references, and easy searches in short texts. Belongs to one
/// thread.
class Regex {
 public:
  /// Throws if the pattern is malformed.
  explicit Regex(std::string_view pattern, Alphabet alphabet = Alphabet::kUnicode);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  const std::string& pattern() const { return pattern_; }
  size_t group_count() const;

  /// The number of the group (?<name>...), or 0 if there is none.
  size_t FindGroup(std::string_view name) const;

  /// This expression, or a faster one that finds the same in `text`.
  Regex& For(std::string_view text);

  /// Looks for the first match that starts at or after `from`. Sets groups[0] to it and groups[i] to group i, which
  /// is empty if it took no part. The fewer groups are asked for, the faster.
  bool Find(std::string_view text, size_t from, std::span<std::string_view> groups);

 private:
  struct Engines;

  std::string pattern_;
  std::unique_ptr<Engines> engines_;
  std::unique_ptr<Regex> for_ascii_;
};

/// Goes through the matches in a text as Java's Matcher.find does.
class MatchFinder {
 public:
  /// `groups` has room for at least the whole match.
  MatchFinder(Regex& regex, std::string_view text, std::span<std::string_view> groups)
      : regex_(&regex.For(text)), text_(text.data() == nullptr ? "" : text), groups_(groups) {}

  bool Next();

  /// The offsets of the latest match.
  size_t begin() const { return static_cast<size_t>(groups_[0].data() - text_.data()); }
  size_t end() const { return begin() + groups_[0].size(); }

 private:
  Regex* regex_;
  std::string_view text_;
  std::span<std::string_view> groups_;
  size_t from_ = 0;
};

/// Keeps the latest pattern compiled, since the next row almost always has the same. A copy starts empty.
class RegexCache {
 public:
  RegexCache() = default;
  RegexCache(const RegexCache& /*other*/) {}
  RegexCache& operator=(const RegexCache&) = delete;
  ~RegexCache() = default;

  Regex& Get(std::string_view pattern) {
    if (latest_ == nullptr || latest_->pattern() != pattern) latest_ = std::make_unique<Regex>(pattern);
    return *latest_;
  }

 private:
  std::unique_ptr<Regex> latest_;
};

}  // namespace firesteel::core
