// Sentences and words, where Java's BreakIterator finds them. ICU's rules differ: they split "well-known" and "50%".
#include <string>

#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/strings/regex.h"

namespace firesteel::core {
namespace {

/// Matches the end of a sentence, with the blanks after it.
std::string SentenceEndPattern() {
  const std::string_view blank = R"([\t\r\f\n\x{2028}\p{Zs}])";
  const std::string_view closing = R"(\p{Pe}\p{Pf}"')";
  const std::string_view period = R"(.\x{FF0E})";
  const std::string_view terminator = R"(!?\x{3002}\x{FF01}\x{FF1F})";
  const std::string opening =
      Format(R"((?:["']|[^\p{{L}}\p{{N}}\p{{Zs}}\t\r\f\n\x{{2028}}\x{{2029}},{}{}{}]))", closing, period, terminator);
  const std::string periods = Format("(?<![{0}])[{0}][{0}{1}]*", period, closing);
  const std::vector<std::string> ends{
      Format(R"([{0}][{0}{1}{2}]*+{3}*+\x{{2029}}?)", terminator, period, closing, blank),
      Format(R"({}{}++(?=[\p{{Lu}}\p{{Lt}}\p{{Lm}}\p{{Lo}}]))", periods, blank),
      Format(R"({}{}*+(?={}++\p{{L}}))", periods, blank, opening), Format(R"([\x{{964}}\x{{965}}]{}*+)", blank),
      R"(\x{2029})"};
  return JoinText(ends, "|");
}

/// Matches a word or a number, which is then group 1, or else an amount such as $5, which does not count as a word.
std::string WordPattern() {
  const std::string_view kanji = R"(\x{3005}\x{4E00}-\x{9FA5}\x{F900}-\x{FA2D})";
  const std::string_view katakana = R"(\x{30A1}-\x{30FA}\x{30FD}\x{30FE})";
  const std::string_view hiragana = R"(\x{3041}-\x{3094}\x{309D}\x{309E})";
  const std::string_view kana_marks = R"(\x{3099}-\x{309C}\x{30FB}\x{30FC})";
  const std::string_view marks = R"([\p{Mn}\p{Me}\p{Cf}]*+)";
  const std::string letters =
      Format(R"((?:(?![{}{}{}{}])[\p{{L}}\p{{Mc}}]{})++)", kanji, katakana, hiragana, kana_marks, marks);
  const std::string digits = Format(R"((?:\p{{N}}{})++)", marks);
  const std::string word = Format(R"({0}(?:[\p{{Pd}}\p{{Pc}}\x{{2027}}"'.]{0})*+[\x{{964}}\x{{965}}]?)", letters);
  const std::string number = Format(R"({0}(?:["',.\x{{66B}}]{0})*+)", digits);
  const std::string from_number =
      Format(R"((?:{0}{1})*+(?:{0}[%&\x{{A2}}\x{{66A}}\x{{2030}}\x{{2031}}]?)?)", number, word);
  return Format(R"((?=[\p{{L}}\p{{Nd}}])([{0}]++|[{1}{3}]++|[{2}{3}]++|(?:{4})?{5})|(?!\x{{A2}})[\p{{Sc}}#.]{5})",
                kanji, katakana, hiragana, kana_marks, word, from_number);
}

void AppendWords(std::string_view sentence, Regex& pattern, VectorBuilder& lists) {
  std::array<std::string_view, 2> groups;
  for (MatchFinder finder(pattern, sentence, groups); finder.Next();) {
    if (!groups[1].empty()) lists.child().AppendString(groups[1]);
  }
  lists.CloseNested();
}

class SentenceSplitter {
 public:
  void Append(std::string_view text, VectorBuilder& results) {
    static const std::string kEnd = SentenceEndPattern();
    static const std::string kWord = WordPattern();
    Regex& words = words_.Get(kWord);
    std::string_view end;
    size_t start = 0;
    for (MatchFinder finder(ends_.Get(kEnd), text, {&end, 1}); finder.Next(); start = finder.end()) {
      AppendWords(text.substr(start, finder.end() - start), words, results.child());
    }
    if (start < text.size()) AppendWords(text.substr(start), words, results.child());
    results.CloseNested();
  }

 private:
  RegexCache ends_;
  RegexCache words_;
};

ScalarBinding BindSentences(const BindRequest& request) {
  std::vector<DataType> types;
  for (size_t index = 0; index < request.arguments.size(); ++index) {
    types.push_back(ExpectType(request, index, TypeId::kString));
  }
  const DataType type = DataType::Array(DataType::Array(TypeId::kString, false), false);
  const auto kernel = [type, splitter = SentenceSplitter()](const KernelInput& input) mutable {
    const VectorReader<StringRef> texts(input.arguments[0]);
    const VectorReader<StringRef> languages(input.arguments[1]);
    const KernelInput only_texts{input.arguments.first(1), input.rows, input.position};
    return BuildRows(only_texts, type, [&](size_t row, VectorBuilder& results) {
      // No other language has rules of its own.
      if (!languages.IsNull(row) && EqualsIgnoreCase(languages[row].view(), "th")) {
        Fail(kUnsupportedFeature, "`sentences` cannot find the words of Thai. Use a Python function instead.");
      }
      splitter.Append(texts[row].view(), results);
    });
  };
  return {.signature = {std::move(types), type, true}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"sentences"},
                       .summary = "sentences(text[, language[, country]]): the words of each sentence.",
                       .example = "SELECT sentences('Strike once. It sparks!')",
                       .result = "[[Strike, once], [It, sparks]]",
                       .min_arguments = 1,
                       .max_arguments = 3,
                       .defaults = {"''", "''"},
                       .body = ScalarFunction{BindSentences}});
}

const FunctionFamily kSentences{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
