#include <algorithm>

#include "functions/argument_checks.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

// Functions that give a part of a text. None copies it.
namespace firesteel::core {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

struct Span {
  size_t offset;
  size_t size;
};

/// `position` counts from 1, or from -1 backwards from `size`. What lies before the start still uses up `length`.
Span ResolveSpan(int64_t position, int64_t length, size_t size) {
  const int64_t begin = position >= 0 ? std::max<int64_t>(position - 1, 0) : static_cast<int64_t>(size) + position;
  const int64_t offset = std::max<int64_t>(begin, 0);
  return {static_cast<size_t>(offset), static_cast<size_t>(std::max<int64_t>(begin + length - offset, 0))};
}

std::string_view Substring(std::string_view text, int32_t position, int32_t length) {
  const Span span = ResolveSpan(position, length, position < 0 ? CountCharacters(text) : 0);
  text.remove_prefix(SkipCharacters(text, 0, span.offset));
  return span.size >= text.size() ? text : text.substr(0, SkipCharacters(text, 0, span.size));
}

std::string_view Subbytes(std::string_view bytes, int32_t position, int32_t length) {
  const Span span = ResolveSpan(position, length, bytes.size());
  return bytes.substr(std::min(span.offset, bytes.size()), span.size);
}

std::string_view Left(std::string_view text, int32_t length) { return Substring(text, 1, length); }
std::string_view LeftBytes(std::string_view bytes, int32_t length) { return Subbytes(bytes, 1, length); }
std::string_view Right(std::string_view text, int32_t length) {
  return length <= 0 ? "" : Substring(text, -length, length);
}

enum class Ends : uint8_t { kLeading, kTrailing, kBoth };

std::string_view TrimEnds(std::string_view text, std::string_view characters, Ends ends) {
  while (ends != Ends::kTrailing && !text.empty() && characters.contains(FirstCharacter(text))) TakeCharacter(text);
  while (ends != Ends::kLeading && !text.empty() && characters.contains(LastCharacter(text))) {
    text.remove_suffix(LastCharacter(text).size());
  }
  return text;
}

template <Ends kEnds>
std::string_view TrimSpaces(std::string_view text) {
  if (kEnds != Ends::kTrailing) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return kEnds == Ends::kLeading ? text : text.substr(0, text.find_last_not_of(' ') + 1);
}

template <Ends kEnds>
ScalarFunction TrimFunction() {
  return OverloadedRowFunction({Logic<TrimSpaces<kEnds>>(), [](std::string_view characters, std::string_view text) {
                                  return TrimEnds(text, characters, kEnds);
                                }});
}

CallPrinter PrintTrim(std::string_view ends) {
  return [ends](std::string_view name, std::span<const std::string> arguments) {
    if (arguments.size() == 1) return Format("{}({})", name, arguments[0]);
    return Format("TRIM({} {} FROM {})", ends, arguments[0], arguments[1]);
  };
}

std::string_view TrimBothEnds(std::string_view text, std::string_view characters) {
  return TrimEnds(text, characters, Ends::kBoth);
}

int64_t CountParts(std::string_view text, std::string_view delimiter) {
  int64_t count = 1;
  for (size_t at = FindBytes(text, delimiter); at != kNotFound; at = FindBytes(text, delimiter, at + delimiter.size()))
    ++count;
  return count;
}

std::string_view SplitPart(std::string_view text, std::string_view delimiter, int32_t part) {
  if (part == 0) Fail(kPositionIsZero, "There is no part 0. The first part is 1, and the last is -1.");
  if (delimiter.empty()) return part == 1 || part == -1 ? text : "";
  int64_t skipped = part > 0 ? part - 1 : CountParts(text, delimiter) + part;
  if (skipped < 0) return {};
  for (; skipped > 0; --skipped) {
    const size_t found = FindBytes(text, delimiter);
    if (found == kNotFound) return {};
    text.remove_prefix(found + delimiter.size());
  }
  return text.substr(0, FindBytes(text, delimiter));
}

/// Occurrences of the delimiter may overlap.
std::string_view SubstringIndex(std::string_view text, std::string_view delimiter, int32_t count) {
  if (delimiter.empty() || count == 0) return {};
  if (count > 0) {
    size_t found = FindBytes(text, delimiter);
    while (--count > 0 && found != kNotFound) found = FindBytes(text, delimiter, found + 1);
    return text.substr(0, found);
  }
  size_t found = text.rfind(delimiter);
  while (++count < 0 && found != kNotFound) found = found == 0 ? kNotFound : text.rfind(delimiter, found - 1);
  return found == kNotFound ? text : text.substr(found + delimiter.size());
}

void DeclareParts(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"substring", "substr"},
       .summary = "substring(text, position[, length]): from a position counted from 1, or from -1 backwards.",
       .example = "SELECT substring('firesteel', 5, 3)",
       .result = "ste",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"2147483647"},
       .body = OverloadedRowFunction(
           {Logic<Substring>(),
            RowLogic(Logic<Subbytes>()).Takes({TypeId::kBinary, TypeId::kInt, TypeId::kInt}).Gives(TypeId::kBinary)})});
  functions.push_back(
      {.names = {"left"},
       .summary = "The first n characters.",
       .example = "SELECT left('firesteel', 4)",
       .result = "fire",
       .min_arguments = 2,
       .body = OverloadedRowFunction(
           {Logic<Left>(),
            RowLogic(Logic<LeftBytes>()).Takes({TypeId::kBinary, TypeId::kInt}).Gives(TypeId::kBinary)})});
  functions.push_back({.names = {"right"},
                       .summary = "The last n characters.",
                       .example = "SELECT right('firesteel', 5)",
                       .result = "steel",
                       .min_arguments = 2,
                       .body = RowFunction(RowLogic(Logic<Right>()).AlwaysNullable())});
  functions.push_back(
      {.names = {"split_part"},
       .summary = "split_part(text, delimiter, n): the nth part, from the end if n is negative, or the empty string.",
       .example = "SELECT split_part('a.b.c', '.', 2)",
       .result = "b",
       .min_arguments = 3,
       .body = RowFunction(RowLogic(Logic<SplitPart>()).AlwaysNullable())});
  functions.push_back(
      {.names = {"substring_index"},
       .summary = "substring_index(text, delimiter, n): the first n parts, or the last if n is negative.",
       .example = "SELECT substring_index('a.b.c', '.', -2)",
       .result = "b.c",
       .min_arguments = 3,
       .body = RowFunction(Logic<SubstringIndex>())});
}

void DeclareTrims(std::vector<Function>& functions) {
  functions.push_back({.names = {"trim"},
                       .summary = "trim([characters, ]text): without spaces, or any of those characters, at both ends.",
                       .example = "SELECT trim(BOTH '*' FROM '**a*')",
                       .result = "a",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintTrim("BOTH"),
                       .body = TrimFunction<Ends::kBoth>()});
  functions.push_back({.names = {"ltrim"},
                       .summary = "As trim, at the start only.",
                       .example = "SELECT ltrim('*', '**a*')",
                       .result = "a*",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintTrim("LEADING"),
                       .body = TrimFunction<Ends::kLeading>()});
  functions.push_back({.names = {"rtrim"},
                       .summary = "As trim, at the end only.",
                       .example = "SELECT rtrim('*', '**a*')",
                       .result = "**a",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintTrim("TRAILING"),
                       .body = TrimFunction<Ends::kTrailing>()});
  functions.push_back({.names = {"btrim"},
                       .summary = "btrim(text[, characters]): as trim, with the text first.",
                       .example = "SELECT btrim('**a*', '*')",
                       .result = "a",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = OverloadedRowFunction({Logic<TrimSpaces<Ends::kBoth>>(), Logic<TrimBothEnds>()})});
}

const FunctionFamily kParts{"Strings", DeclareParts};
const FunctionFamily kTrims{"Strings", DeclareTrims};

}  // namespace
}  // namespace firesteel::core
