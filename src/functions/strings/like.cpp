#include <string>
#include <vector>

#include "functions/call_printers.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"
#include "functions/strings/letter_case.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kEscapeAtEnd{"INVALID_FORMAT.ESC_AT_THE_END", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNothingToEscape{"INVALID_FORMAT.ESC_IN_THE_MIDDLE", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidEscape{"INVALID_ESCAPE_CHAR", "42604", ErrorKind::kAnalysis};
constexpr size_t kNoMatch = std::string_view::npos;

/// What lies between two % signs: plain texts, with an _ between each and the next.
class Segment {
 public:
  void AddCharacter(std::string_view character) {
    texts_.back() += character;
    ++characters_;
  }
  void AddWildcard() {
    texts_.emplace_back();
    ++characters_;
  }

  bool is_empty() const { return characters_ == 0; }

  /// Each returns the offset at which the match ends, or kNoMatch.
  size_t MatchAt(std::string_view text, size_t offset) const {
    for (const std::string& plain : texts_) {
      if (&plain != texts_.data()) {
        if (offset == text.size()) return kNoMatch;
        offset = SkipCharacters(text, offset, 1);
      }
      if (!text.substr(offset).starts_with(plain)) return kNoMatch;
      offset += plain.size();
    }
    return offset;
  }

  size_t MatchFirst(std::string_view text, size_t from) const {
    for (size_t at = FindBytes(text, texts_[0], from); at != kNoMatch;
         at = FindBytes(text, texts_[0], SkipCharacters(text, at, 1))) {
      if (texts_.size() == 1) return at + texts_[0].size();
      const size_t end = MatchAt(text, at);
      if (end != kNoMatch || at == text.size()) return end;
    }
    return kNoMatch;
  }

  bool MatchesEnd(std::string_view text) const {
    if (texts_.size() == 1) return text.ends_with(texts_[0]);
    std::string_view before = text;
    for (size_t count = 0; count < characters_; ++count) before.remove_suffix(LastCharacter(before).size());
    return MatchAt(text, before.size()) == text.size();
  }

 private:
  std::vector<std::string> texts_{1};
  size_t characters_ = 0;
};

/// Takes each segment at its first match, so it never backtracks, and 'a%', '%a' and '%a%' are one search each.
class LikePattern {
 public:
  LikePattern(std::string_view pattern, std::string_view escape) {
    for (std::string_view rest = pattern; !rest.empty();) {
      const std::string_view character = TakeCharacter(rest);
      if (character == escape) {
        segments_.back().AddCharacter(CheckEscaped(TakeCharacter(rest), escape, pattern));
      } else if (character == "%") {
        segments_.emplace_back();
      } else if (character == "_") {
        segments_.back().AddWildcard();
      } else {
        segments_.back().AddCharacter(character);
      }
    }
  }

  bool Matches(std::string_view text) const {
    size_t offset = segments_.front().is_empty() ? 0 : segments_.front().MatchAt(text, 0);
    if (segments_.size() == 1) return offset == text.size();
    for (size_t index = 1; index + 1 < segments_.size() && offset != kNoMatch; ++index) {
      offset = segments_[index].MatchFirst(text, offset);
    }
    return offset != kNoMatch && segments_.back().MatchesEnd(text.substr(offset));
  }

 private:
  static std::string_view CheckEscaped(std::string_view escaped, std::string_view escape, std::string_view pattern) {
    if (escaped.empty()) Fail(kEscapeAtEnd, "The pattern '{}' ends with its escape character. Double it.", pattern);
    if (escaped != "%" && escaped != "_" && escaped != escape) {
      Fail(kNothingToEscape, "In the pattern '{}', {} may escape only %, _ or itself, not {}.", pattern, escape,
           escaped);
    }
    return escaped;
  }

  std::vector<Segment> segments_{1};
};

/// Keeps the latest pattern compiled.
class LikeMatcher {
 public:
  LikeMatcher(std::string escape, bool ignores_case, bool pattern_is_constant)
      : escape_(std::move(escape)), ignores_case_(ignores_case), pattern_is_constant_(pattern_is_constant) {}

  bool operator()(std::string_view text, std::string_view pattern, StringWriter& scratch) {
    if (pattern_is_constant_ ? pattern.size() != latest_text_.size() : pattern != latest_text_) {
      latest_ = LikePattern(ignores_case_ ? WriteLowerCase(pattern, scratch) : pattern, escape_);
      latest_text_ = pattern;
      scratch.Truncate(0);
    }
    return latest_.Matches(ignores_case_ ? WriteLowerCase(text, scratch) : text);
  }

 private:
  std::string escape_;
  bool ignores_case_;
  bool pattern_is_constant_;
  std::string latest_text_;
  LikePattern latest_{"", escape_};
};

std::string ExpectEscape(const BindRequest& request) {
  if (request.arguments.size() < 3) return "\\";
  const Argument& argument = request.arguments[2];
  const Value escape = argument.constant && argument.type.Is(TypeId::kString) ? argument.constant() : Value();
  if (escape.is_null() || CountCharacters(escape.AsString()) != 1) {
    Fail(kInvalidEscape, "The escape character of `{}` must be a constant string of one character.", request.name);
  }
  return escape.AsString();
}

ScalarBinding BindLike(const BindRequest& request) {
  const RowLogic logic =
      LikeMatcher(ExpectEscape(request), request.name == "ilike", request.arguments[1].constant != nullptr);
  ScalarBinding binding = logic.Bind({request.name, request.arguments.first(2), request.mode, request.settings});
  binding.signature.argument_types.resize(request.arguments.size(), TypeId::kString);
  return binding;
}

std::string PrintLike(std::string_view name, std::span<const std::string> arguments) {
  const bool shows_escape = arguments.size() > 2 && arguments[2] != "\\";
  return PrintAs(shows_escape ? "{0} LIKE {1} ESCAPE '{2}'" : "{0} LIKE {1}")(name, arguments);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"like"},
       .summary = "Whether the whole text matches a pattern in which _ is any character and % any text.",
       .example = "SELECT 'steel' LIKE 's_e%'",
       .result = "true",
       .min_arguments = 2,
       .max_arguments = 3,
       .print = PrintLike,
       .body = ScalarFunction{BindLike}});
  functions.push_back({.names = {"ilike"},
                       .summary = "As like, ignoring case.",
                       .example = "SELECT 'Steel' ILIKE 's%L'",
                       .result = "true",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("ilike({0}, {1})"),
                       .body = ScalarFunction{BindLike}});
}

const FunctionFamily kLike{"Patterns", Declare};

}  // namespace
}  // namespace firesteel::core
