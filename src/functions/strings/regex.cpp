#include "functions/strings/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <array>
#include <optional>

#include "base/error.h"
#include "functions/strings/characters.h"
#include "functions/strings/java_pattern.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidPattern{"INVALID_PARAMETER_VALUE.PATTERN", "22023", ErrorKind::kRuntime};

template <typename T, void (*kFree)(T*)>
using Owned = std::unique_ptr<T, decltype([](T* object) { kFree(object); })>;

PCRE2_SPTR PcreText(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string DescribePcreError(int code) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

class BacktrackingRegex {
 public:
  BacktrackingRegex(std::string_view translated, std::string_view original) : original_(original) {
    const std::string pattern = Format("(*ANYCRLF){}", translated);
    int error = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(PcreText(pattern), pattern.size(), PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset,
                              nullptr));
    if (code_ == nullptr)
      Fail(kInvalidPattern, "'{}' is not a valid regular expression: {}.", original, DescribePcreError(error));
    is_compiled_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;  // Else PCRE2 interprets the pattern.
    match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
    if (match_ == nullptr) throw std::bad_alloc();
    pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get());
  }

  size_t group_count() const { return pcre2_get_ovector_count(match_.get()) - 1; }

  size_t FindGroup(const std::string& name) const {
    return static_cast<size_t>(std::max(pcre2_substring_number_from_name(code_.get(), PcreText(name)), 0));
  }

  bool Find(std::string_view text, size_t from, std::span<std::string_view> groups) {
    const int status = pcre2_match(code_.get(), PcreText(text), text.size(), from, 0, match_.get(), context_.get());
    if (status == PCRE2_ERROR_NOMATCH) return false;
    if (status < 0) {
      Fail(kInvalidPattern, "The regular expression '{}' backtracks too much on one value ({}). Simplify it.",
           original_, DescribePcreError(status));
    }
    ReadGroups(text, groups);
    return true;
  }

  /// Gives nothing if the answer takes more than a little backtracking.
  std::optional<bool> FindQuickly(std::string_view text, size_t from, std::span<std::string_view> groups) {
    constexpr uint32_t kMostSteps = 2000;
    if (!is_compiled_) return std::nullopt;
    pcre2_set_match_limit(quick_context_.get(), kMostSteps);
    const int status =
        pcre2_jit_match(code_.get(), PcreText(text), text.size(), from, 0, match_.get(), quick_context_.get());
    if (status < 0) return status == PCRE2_ERROR_NOMATCH ? std::optional(false) : std::nullopt;
    ReadGroups(text, groups);
    return true;
  }

 private:
  void ReadGroups(std::string_view text, std::span<std::string_view> groups) const {
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get());
    for (size_t group = 0; group < groups.size(); ++group) {
      const PCRE2_SIZE begin = offsets[2 * group];
      groups[group] = begin == PCRE2_UNSET ? std::string_view() : text.substr(begin, offsets[(2 * group) + 1] - begin);
    }
  }

  static constexpr size_t kFirstStackSize = size_t{32} << 10U;
  static constexpr size_t kMaxStackSize = size_t{16} << 20U;

  std::string_view original_;
  bool is_compiled_ = false;
  Owned<pcre2_code, pcre2_code_free> code_;
  Owned<pcre2_match_data, pcre2_match_data_free> match_;
  Owned<pcre2_match_context, pcre2_match_context_free> context_{pcre2_match_context_create(nullptr)};
  Owned<pcre2_match_context, pcre2_match_context_free> quick_context_{pcre2_match_context_create(nullptr)};
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack_{pcre2_jit_stack_create(kFirstStackSize, kMaxStackSize, nullptr)};
};

}  // namespace

struct Regex::Engines {
  std::optional<std::string> literal;
  std::optional<RE2> linear;
  std::optional<BacktrackingRegex> backtracking;
  TranslatedPattern translated;
  size_t searches = 0;
  bool tries_backtracking = true;

  /// Over a short text, PCRE2's machine code is several times faster than RE2. It is made once a pattern has proved to
  /// be in use, and given up the first time that it struggles, so the time stays linear.
  std::optional<bool> FindQuickly(std::string_view pattern, std::string_view text, size_t from,
                                  std::span<std::string_view> groups) {
    constexpr size_t kLongestText = 512;
    constexpr size_t kSearchesBeforeCompiling = 32;
    if (!tries_backtracking || text.empty() || text.size() > kLongestText || ++searches < kSearchesBeforeCompiling) {
      return std::nullopt;
    }
    try {
      if (!backtracking) backtracking.emplace(translated.text, pattern);
    } catch (const QueryError&) {
      tries_backtracking = false;  // Only RE2 accepts this pattern.
      return std::nullopt;
    }
    const std::optional<bool> found = backtracking->FindQuickly(text, from, groups);
    tries_backtracking = found.has_value();
    return found;
  }
};

Regex::Regex(std::string_view pattern, Alphabet alphabet) : pattern_(pattern), engines_(std::make_unique<Engines>()) {
  engines_->literal = PatternAsLiteral(pattern);
  if (engines_->literal) return;
  engines_->translated = TranslateJavaPattern(pattern, alphabet);
  if (engines_->translated.has_word_boundary && alphabet == Alphabet::kUnicode) {
    for_ascii_ = std::make_unique<Regex>(pattern, Alphabet::kAscii);
  }
  if (!engines_->translated.needs_pcre && engines_->linear.emplace(engines_->translated.text, RE2::Quiet).ok()) return;
  engines_->linear.reset();
  engines_->backtracking.emplace(engines_->translated.text, pattern_);
}

Regex::~Regex() = default;

Regex& Regex::For(std::string_view text) { return for_ascii_ != nullptr && IsAscii(text) ? *for_ascii_ : *this; }

size_t Regex::group_count() const {
  if (engines_->linear) return static_cast<size_t>(engines_->linear->NumberOfCapturingGroups());
  return engines_->backtracking ? engines_->backtracking->group_count() : 0;
}

size_t Regex::FindGroup(std::string_view name) const {
  if (!engines_->linear) return engines_->backtracking ? engines_->backtracking->FindGroup(std::string(name)) : 0;
  const auto& numbers = engines_->linear->NamedCapturingGroups();
  const auto found = numbers.find(std::string(name));
  return found == numbers.end() ? 0 : static_cast<size_t>(found->second);
}

bool Regex::Find(std::string_view text, size_t from, std::span<std::string_view> groups) {
  Engines& engines = *engines_;
  if (engines.literal) {
    const size_t found = FindBytes(text, *engines.literal, from);
    if (found == std::string_view::npos) return false;
    if (!groups.empty()) groups[0] = text.substr(found, engines.literal->size());
    return true;
  }
  const bool engines_differ = engines.translated.has_end_anchor && (text.ends_with('\n') || text.ends_with('\r'));
  if (engines.linear && !engines_differ) {
    if (const std::optional<bool> found = engines.FindQuickly(pattern_, text, from, groups)) return *found;
    return engines.linear->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                                 static_cast<int>(groups.size()));
  }
  if (!engines.backtracking) engines.backtracking.emplace(engines.translated.text, pattern_);
  return engines.backtracking->Find(text, from, groups);
}

bool MatchFinder::Next() {
  if (from_ > text_.size() || !regex_->Find(text_, from_, groups_)) return false;
  from_ = groups_[0].empty() ? std::max(SkipCharacters(text_, end(), 1), end() + 1) : end();
  return true;
}

}  // namespace firesteel::core
