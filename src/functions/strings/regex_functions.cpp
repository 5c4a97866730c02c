
#include "formats/numbers.h"
#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"
#include "functions/strings/regex.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoSuchGroup{"INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kInvalidReplacement{"INVALID_REGEXP_REPLACE", "22023", ErrorKind::kRuntime};

/// Binds f(text, pattern, number), whose result is an array of the strings that `append` adds.
template <typename Append>
ScalarBinding BindToStrings(const BindRequest& request, bool contains_null, Append append) {
  const DataType type = DataType::Array(TypeId::kString, contains_null);
  const auto kernel = [type, append, patterns = RegexCache()](const KernelInput& input) mutable {
    const VectorReader<StringRef> texts(input.arguments[0]);
    const VectorReader<StringRef> regexes(input.arguments[1]);
    const VectorReader<int32_t> numbers(input.arguments[2]);
    return BuildRows(input, type, [&](size_t row, VectorBuilder& lists) {
      append(texts[row].view(), patterns.Get(regexes[row].view()), numbers[row], lists.child());
      lists.CloseNested();
    });
  };
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kString), ExpectType(request, 1, TypeId::kString),
                              ExpectType(request, 2, TypeId::kInt)};
  return {.signature = {std::move(types), type, AnyNullable(request)}, .kernel = kernel, .propagates_null = true};
}

void Split(std::string_view text, Regex& separator, int32_t limit, VectorBuilder& pieces) {
  std::string_view match;
  MatchFinder finder(separator, text, {&match, 1});
  size_t start = 0;
  for (int64_t count = 1; count != limit && finder.Next();) {
    // An empty match makes no piece at the start, and an empty pattern none at the end either.
    if (finder.end() == 0 || (separator.pattern().empty() && finder.end() == text.size())) continue;
    pieces.AppendString(text.substr(start, finder.begin() - start));
    start = finder.end();
    ++count;
  }
  pieces.AppendString(text.substr(start));
}

/// Captures one group of each match. As in Spark, asking for a group that does not exist fails only if there is a
/// match.
class GroupExtractor {
 public:
  MatchFinder Start(std::string_view text, Regex& regex, int32_t group) {
    exists_ = group >= 0 && static_cast<size_t>(group) <= regex.group_count();
    groups_.resize(exists_ ? static_cast<size_t>(group) + 1 : 1);
    return {regex, text, groups_};
  }

  std::string_view Captured(const Regex& regex, int32_t group) const {
    if (!exists_) {
      Fail(kNoSuchGroup, "'{}' has no group {}. Ask for one from 0, the whole match, to {}.", regex.pattern(), group,
           regex.group_count());
    }
    return groups_.back();
  }

 private:
  std::vector<std::string_view> groups_;
  bool exists_ = false;
};

ScalarFunction Extract() {
  return RowFunction([patterns = RegexCache(), extractor = GroupExtractor()](
                         std::string_view text, std::string_view pattern, int32_t group) mutable {
    Regex& regex = patterns.Get(pattern);
    return extractor.Start(text, regex, group).Next() ? extractor.Captured(regex, group) : std::string_view();
  });
}

ScalarBinding BindExtractAll(const BindRequest& request) {
  return BindToStrings(
      request, true,
      [extractor = GroupExtractor()](std::string_view text, Regex& regex, int32_t group, VectorBuilder& found) mutable {
        for (MatchFinder finder = extractor.Start(text, regex, group); finder.Next();) {
          found.AppendString(extractor.Captured(regex, group));
        }
      });
}

ScalarFunction CountMatches() {
  return RowFunction([patterns = RegexCache()](std::string_view text, std::string_view pattern) mutable {
    std::string_view match;
    int32_t count = 0;
    for (MatchFinder finder(patterns.Get(pattern), text, {&match, 1}); finder.Next();) ++count;
    return count;
  });
}

ScalarFunction FirstMatch() {
  return RowFunction([patterns = RegexCache()](std::string_view text, std::string_view pattern) mutable {
    std::string_view match;
    const bool found = MatchFinder(patterns.Get(pattern), text, {&match, 1}).Next();
    return found && !match.empty() ? std::optional(match) : std::nullopt;
  });
}

/// Spark counts units of UTF-16 here, and ignores the group.
ScalarFunction LocateMatch() {
  return RowFunction(
      [patterns = RegexCache()](std::string_view text, std::string_view pattern, int32_t /*group*/) mutable {
        std::string_view match;
        MatchFinder finder(patterns.Get(pattern), text, {&match, 1});
        if (!finder.Next()) return 0;
        const std::string_view before = text.substr(0, finder.begin());
        const auto pairs = std::ranges::count_if(before, [](char byte) { return static_cast<uint8_t>(byte) >= 0xF0U; });
        return static_cast<int32_t>(CountCharacters(before)) + static_cast<int32_t>(pairs) + 1;
      });
}

[[noreturn]] void FailReplacement(const Regex& regex, std::string_view replacement) {
  Fail(kInvalidReplacement,
       "'{}' cannot replace matches of '{}'. Follow $ with the number or {{name}} of a group, and write \\$ and \\\\ "
       "for "
       "the characters themselves.",
       replacement, regex.pattern());
}

/// Reads what follows a $: "{name}", or as many digits as still make the number of a group.
std::optional<size_t> TakeGroupReference(std::string_view& text, const Regex& regex) {
  if (const size_t end = text.find('}'); text.starts_with('{') && end != std::string_view::npos) {
    const size_t group = regex.FindGroup(text.substr(1, end - 1));
    text.remove_prefix(end + 1);
    return group == 0 ? std::nullopt : std::optional(group);
  }
  std::optional<size_t> group;
  for (; !text.empty() && IsDigit(text.front()); text.remove_prefix(1)) {
    const size_t longer = (group.value_or(0) * 10) + static_cast<size_t>(text.front() - '0');
    if (longer > regex.group_count()) break;
    group = longer;
  }
  return group;
}

void AppendReplacement(std::string_view replacement, const Regex& regex, std::span<const std::string_view> groups,
                       StringWriter& out) {
  for (std::string_view rest = replacement; !rest.empty();) {
    const char byte = rest.front();
    rest.remove_prefix(1);
    if (byte == '$') {
      const std::optional<size_t> group = TakeGroupReference(rest, regex);
      if (!group) FailReplacement(regex, replacement);
      out.Append(groups[*group]);
    } else if (byte == '\\') {
      if (rest.empty()) FailReplacement(regex, replacement);
      out.Append(TakeCharacter(rest));
    } else {
      out.Append(byte);
    }
  }
}

ScalarBinding BindReplace(const BindRequest& request) {
  const Value first = ExpectConstant(request, 3, TypeId::kInt);
  if (!first.is_null() && first.AsInt64() < 1)
    Fail(kArgumentOutOfRange, "The position in regexp_replace counts from 1.");
  const auto replace = [patterns = RegexCache(), groups = std::vector<std::string_view>()](
                           std::string_view text, std::string_view pattern, std::string_view replacement,
                           int32_t position, StringWriter& out) mutable {
    Regex& regex = patterns.Get(pattern);
    const size_t start = SkipCharacters(text, 0, static_cast<size_t>(position) - 1);
    if (position > 1 && start == text.size()) return text;
    const std::string_view searched = text.substr(start);
    groups.resize(replacement.contains('$') ? regex.group_count() + 1 : 1);
    MatchFinder finder(regex, searched, groups);
    if (!finder.Next()) return text;

    out.Append(text.substr(0, start));
    size_t copied = 0;
    for (bool found = true; found; found = finder.Next()) {
      out.Append(searched.substr(copied, finder.begin() - copied));
      AppendReplacement(replacement, regex, groups, out);
      copied = finder.end();
    }
    out.Append(searched.substr(copied));
    return out.view();
  };
  return RowLogic(replace).Bind(request);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"rlike", "regexp", "regexp_like"},
       .summary = "Whether any part of the text matches a Java regular expression.",
       .example = "SELECT 'route 66' RLIKE '[0-9]+'",
       .result = "true",
       .min_arguments = 2,
       .print = PrintUpperCase(),
       .body = RowFunction([patterns = RegexCache()](std::string_view text, std::string_view pattern) mutable {
         return patterns.Get(pattern).For(text).Find(text, 0, {});
       })});
  functions.push_back(
      {.names = {"split"},
       .summary = "split(text, regex[, limit]): the pieces between matches; at most limit, if that is positive.",
       .example = "SELECT split('Drama|War', '[|]')",
       .result = "[Drama, War]",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"-1"},
       .body = ScalarFunction{[](const BindRequest& request) { return BindToStrings(request, false, Split); }}});
  functions.push_back(
      {.names = {"regexp_extract"},
       .summary = "regexp_extract(text, regex[, group]): a group of the first match, or the empty string.",
       .example = "SELECT regexp_extract('Heat (1995)', '[(]([0-9]+)[)]')",
       .result = "1995",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"1"},
       .body = Extract()});
  functions.push_back({.names = {"regexp_extract_all"},
                       .summary = "regexp_extract_all(text, regex[, group]): a group of every match.",
                       .example = "SELECT regexp_extract_all('a=1 b=2', '([a-z])=')",
                       .result = "[a, b]",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .defaults = {"1"},
                       .body = ScalarFunction{BindExtractAll}});
  functions.push_back({.names = {"regexp_count"},
                       .summary = "regexp_count(text, regex): the number of matches.",
                       .example = "SELECT regexp_count('a=1 b=22', '[0-9]+')",
                       .result = "2",
                       .min_arguments = 2,
                       .body = CountMatches()});
  functions.push_back(
      {.names = {"regexp_substr"},
       .summary = "regexp_substr(text, regex): the first match, or NULL if there is none or it is empty.",
       .example = "SELECT regexp_substr('route 66', '[0-9]+')",
       .result = "66",
       .min_arguments = 2,
       .body = FirstMatch()});
  functions.push_back({.names = {"regexp_instr"},
                       .summary = "regexp_instr(text, regex): the position of the first match, counted from 1, or 0.",
                       .example = "SELECT regexp_instr('route 66', '[0-9]+')",
                       .result = "7",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .defaults = {"0"},
                       .body = LocateMatch()});
  functions.push_back(
      {.names = {"regexp_replace"},
       .summary = "regexp_replace(text, regex, replacement[, position]): replaces every match. $1 is group 1.",
       .example = "SELECT regexp_replace('Doe, Jo', '(.*), (.*)', '$2 $1')",
       .result = "Jo Doe",
       .min_arguments = 3,
       .max_arguments = 4,
       .defaults = {"1"},
       .body = ScalarFunction{BindReplace}});
}

const FunctionFamily kRegularExpressions{"Patterns", Declare};

}  // namespace
}  // namespace firesteel::core
