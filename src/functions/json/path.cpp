#include "functions/json/path.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "formats/json/writing.h"
#include "formats/numbers.h"

namespace firesteel::core {
namespace {

using Step = JsonPath::Step;
using Steps = std::span<const Step>;

std::string_view WithoutLeadingBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size()));
}

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Blanks before it do not count.
std::string_view TakeUpTo(std::string_view& text, std::string_view stops) {
  text = WithoutLeadingBlanks(text);
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

/// Spark parses `.*` and `['*']`, but they match nothing.
std::optional<Step> TakeStep(std::string_view& text) {
  if (Take(text, ".")) {
    const bool is_wildcard = text.starts_with('*');
    const std::string_view name = TakeUpTo(text, ".[");
    if (name.empty() || is_wildcard) return std::nullopt;
    return Step{Step::Kind::kMember, std::string(name)};
  }
  if (std::string_view rest = WithoutLeadingBlanks(text); Take(rest, "['")) {
    const bool is_wildcard = rest.starts_with("*']");
    const std::string_view name = TakeUpTo(rest, "'");
    if (name.empty() || is_wildcard || !Take(rest, "']")) return std::nullopt;
    text = rest;
    return Step{Step::Kind::kMember, std::string(name)};
  }
  if (Take(text, "[*]")) return Step{Step::Kind::kAllElements};
  if (!Take(text, "[")) return std::nullopt;
  const std::string_view digits = TakeUpTo(text, "]");
  const std::optional<int64_t> index = std::ranges::all_of(digits, IsDigit) ? ParseInteger(digits) : std::nullopt;
  if (!index || !Take(text, "]")) return std::nullopt;
  return Step{.kind = Step::Kind::kElement, .index = static_cast<size_t>(*index)};
}

bool StartsWithWildcard(Steps steps) { return !steps.empty() && steps.front().kind == Step::Kind::kAllElements; }

/// Follows Hive's rules, as Spark does, for when matches are wrapped in an array.
class Extraction {
 public:
  enum class Style : uint8_t {
    kBare,       ///< The whole result: a string has no quotes, and one match of a wildcard has no brackets.
    kQuoted,     ///< Part of an array.
    kFlattened,  ///< The same, and an array that matches gives its elements.
  };

  explicit Extraction(TextOutput& out) : out_(out) {}

  std::string_view result() const { return bare_string_.value_or(out_.view()); }

  /// Whether anything matched.
  bool Match(const JsonNode& node, Steps steps, Style style) {
    if (steps.empty()) return Write(node, style);
    const Step& step = steps.front();
    const Steps rest = steps.subspan(1);
    if (!node.Is(step.kind == Step::Kind::kMember ? JsonKind::kObject : JsonKind::kArray)) return false;
    if (step.kind == Step::Kind::kMember) return MatchMember(node, step.name, rest, style);
    if (step.kind == Step::Kind::kElement) {
      if (step.index >= node.size) return false;
      const JsonNode* element = &node + 1;
      for (size_t index = 0; index < step.index; ++index) element = element->Next();
      return Match(*element, rest, StartsWithWildcard(rest) ? Style::kQuoted : style);
    }
    if (StartsWithWildcard(rest)) return MatchInBrackets(node, rest.subspan(1), Style::kFlattened) > 0;
    if (style == Style::kQuoted) return MatchInBrackets(node, rest, style) > 0;
    return MatchWithoutNeedlessBrackets(node, rest, style == Style::kBare ? Style::kQuoted : style);
  }

 private:
  void StartValue() {
    if (out_.size() > 0 && out_.view().back() != '[') out_.Append(',');
  }

  bool Write(const JsonNode& node, Style style) {
    if (style == Style::kFlattened && node.Is(JsonKind::kArray)) return MatchElements(node, {}, style) > 0;
    if (style == Style::kBare && node.Is(JsonKind::kString)) {
      bare_string_ = node.text();
    } else {
      StartValue();
      WriteJsonNode(node, escaping_, out_);
    }
    return true;
  }

  /// Of members with one name, the first that matches counts.
  bool MatchMember(const JsonNode& object, std::string_view name, Steps rest, Style style) {
    for (const JsonNode* key = &object + 1; key != object.Next(); key = key[1].Next()) {
      if (key->text() == name && !key[1].Is(JsonKind::kNull) && Match(key[1], rest, style)) return true;
    }
    return false;
  }

  size_t MatchElements(const JsonNode& array, Steps rest, Style style) {
    size_t matches = 0;
    array.ForEachElement([&](const JsonNode& element) { matches += Match(element, rest, style) ? 1 : 0; });
    return matches;
  }

  size_t MatchInBrackets(const JsonNode& array, Steps rest, Style style) {
    StartValue();
    out_.Append('[');
    const size_t matches = MatchElements(array, rest, style);
    out_.Append(']');
    return matches;
  }

  bool MatchWithoutNeedlessBrackets(const JsonNode& array, Steps rest, Style style) {
    const size_t start = out_.size();
    const JsonEscaping outer_escaping = std::exchange(escaping_, JsonEscaping::kMinimal);
    const size_t matches = MatchInBrackets(array, rest, style);
    escaping_ = outer_escaping;
    if (matches == 0) out_.Truncate(start);
    if (matches == 1) {
      const size_t bracket = out_.view().find('[', start);
      const size_t size = out_.size() - bracket - 2;
      out_.Truncate(bracket);
      char* const text = out_.Reserve(size);
      std::memmove(text, text + 1, size);
      out_.Commit(text + size);
    }
    return matches > 0;
  }

  TextOutput& out_;
  JsonEscaping escaping_ = JsonEscaping::kSurrogatePairs;
  std::optional<std::string_view> bare_string_;
};

}  // namespace

std::optional<JsonPath> JsonPath::Parse(std::string_view text) {
  if (!Take(text, "$")) return std::nullopt;
  JsonPath path;
  while (!WithoutLeadingBlanks(text).empty()) {
    std::optional<Step> step = TakeStep(text);
    if (!step) return std::nullopt;
    path.steps_.push_back(*std::move(step));
  }
  return path;
}

std::optional<std::string_view> JsonPath::Extract(const JsonNode& root, TextOutput& scratch) const {
  if (root.Is(JsonKind::kBlank) || root.Is(JsonKind::kMalformed)) return std::nullopt;
  scratch.Truncate(0);
  Extraction extraction(scratch);
  return extraction.Match(root, steps_, Extraction::Style::kBare) ? std::optional(extraction.result()) : std::nullopt;
}

}  // namespace firesteel::core
