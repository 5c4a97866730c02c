#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

#include "functions/collections/arrays.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

// Functions that make a changed copy of a text.
namespace firesteel::core {
namespace {

void AppendRepeated(std::string_view text, size_t times, StringWriter& out) {
  if (text.empty()) return;
  char* next = out.Extend(text.size() * times);
  for (size_t count = 0; count < times; ++count) next = std::ranges::copy(text, next).out;
}

std::string_view Repeat(std::string_view text, int32_t times, StringWriter& out) {
  AppendRepeated(text, static_cast<size_t>(std::max(times, 0)), out);
  return out.view();
}

std::string_view Spaces(int32_t count, StringWriter& out) {
  const auto size = static_cast<size_t>(std::max(count, 0));
  std::fill_n(out.Extend(size), size, ' ');
  return out.view();
}

std::string_view Quote(std::string_view text, StringWriter& out) {
  out.Append('\'');
  for (size_t quote = text.find('\''); quote != std::string_view::npos; quote = text.find('\'')) {
    out.Append(text.substr(0, quote));
    out.Append("\\'");
    text.remove_prefix(quote + 1);
  }
  out.Append(text);
  out.Append('\'');
  return out.view();
}

struct Padder {
  bool on_left;
  bool is_binary;

  size_t Length(std::string_view text) const { return is_binary ? text.size() : CountCharacters(text); }
  std::string_view First(std::string_view text, size_t length) const {
    return text.substr(0, is_binary ? length : SkipCharacters(text, 0, length));
  }

  std::string_view operator()(std::string_view text, int32_t length, std::string_view pad, StringWriter& out) const {
    const auto wanted = static_cast<size_t>(std::max(length, 0));
    const size_t present = Length(text);
    const size_t pad_length = Length(pad);
    if (present >= wanted || pad_length == 0) return First(text, wanted);
    if (!on_left) out.Append(text);
    AppendRepeated(pad, (wanted - present) / pad_length, out);
    out.Append(First(pad, (wanted - present) % pad_length));
    if (on_left) out.Append(text);
    return out.view();
  }
};

ScalarBinding BindPad(const BindRequest& request) {
  const bool has_pad = request.arguments.size() > 2;
  const bool is_binary =
      request.arguments[0].type.Is(TypeId::kBinary) && (!has_pad || request.arguments[2].type.Is(TypeId::kBinary));
  const DataType type = is_binary ? TypeId::kBinary : TypeId::kString;
  const Padder padder{.on_left = request.name == "lpad", .is_binary = is_binary};
  if (has_pad) return RowLogic(padder).Takes({type, TypeId::kInt, type}).Gives(type).Bind(request);
  const auto pad_with_blanks = [padder](std::string_view text, int32_t length, StringWriter& out) {
    return padder(text, length, {padder.is_binary ? "\0" : " ", 1}, out);
  };
  return RowLogic(pad_with_blanks).Takes({type, TypeId::kInt}).Gives(type).Bind(request);
}

std::string PrintPad(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({}{})", name, JoinText(arguments, ", "), arguments.size() == 2 ? ",  " : "");
}

std::string_view Replace(std::string_view text, std::string_view sought, std::string_view replacement,
                         StringWriter& out) {
  size_t found = sought.empty() ? std::string_view::npos : FindBytes(text, sought);
  if (found == std::string_view::npos) return text;
  for (; found != std::string_view::npos; found = FindBytes(text, sought)) {
    out.Append(text.substr(0, found));
    out.Append(replacement);
    text.remove_prefix(found + sought.size());
  }
  out.Append(text);
  return out.view();
}

std::string_view Reverse(std::string_view text, StringWriter& out) {
  char* reversed = out.Extend(text.size());
  while (!text.empty()) {
    const std::string_view character = TakeCharacter(text);
    std::ranges::copy(character, reversed + text.size());
  }
  return out.view();
}

ScalarBinding BindReverse(const BindRequest& request) {
  if (request.arguments[0].type.Is(TypeId::kArray)) return BindArrayReverse(request);
  return RowLogic(Logic<Reverse>()).Bind(request);
}

/// Keeps the table for the latest pair of alphabets.
class Translator {
 public:
  std::string_view operator()(std::string_view text, std::string_view from, std::string_view to, StringWriter& out) {
    if (from != from_ || to != to_) BuildTable(from, to);
    while (!text.empty()) {
      const std::string_view character = TakeCharacter(text);
      if (const char same_size = bytes_[static_cast<uint8_t>(character.front())];
          same_size != 0 && character.size() == 1) {
        out.Append(same_size);
        continue;
      }
      const auto found = table_.find(std::string(character));
      out.Append(found == table_.end() ? character : found->second);
    }
    return out.view();
  }

 private:
  void BuildTable(std::string_view from, std::string_view to) {
    from_ = from;
    to_ = to;
    table_.clear();
    while (!from.empty()) {
      const std::string_view replacement = TakeCharacter(to);
      // In Spark, the character with code 0 means "remove" too.
      table_.emplace(TakeCharacter(from), replacement.starts_with('\0') ? "" : replacement);
    }
    for (size_t code = 0; code < 0x80; ++code) {
      const std::string character(1, static_cast<char>(code));
      const auto found = table_.find(character);
      const std::string& result = found == table_.end() ? character : found->second;
      bytes_[code] = result.size() == 1 ? result.front() : '\0';
    }
  }

  std::string from_;
  std::string to_;
  std::unordered_map<std::string, std::string> table_;
  std::array<char, 256> bytes_{};  ///< Spares the table where one byte becomes one byte; else 0.
};

std::string_view Latin1Character(int64_t code, StringWriter& out) {
  if (code < 0) return {};
  const auto byte = static_cast<uint8_t>(code);
  if (byte >= 0x80U) out.Append(static_cast<char>(0xC0U | (byte >> 6U)));
  out.Append(static_cast<char>(byte >= 0x80U ? byte & 0xBFU : byte));
  return out.view();
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"lpad"},
       .summary = "lpad(text, length[, pad]): padded on the left, with spaces by default, or cut to that length.",
       .example = "SELECT lpad('7', 3, '0')",
       .result = "007",
       .min_arguments = 2,
       .max_arguments = 3,
       .print = PrintPad,
       .body = ScalarFunction{BindPad}});
  functions.push_back({.names = {"rpad"},
                       .summary = "As lpad, padded on the right.",
                       .example = "SELECT rpad('7', 3, '.')",
                       .result = "7..",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintPad,
                       .body = ScalarFunction{BindPad}});
  functions.push_back({.names = {"repeat"},
                       .summary = "The text n times.",
                       .example = "SELECT repeat('ab', 2)",
                       .result = "abab",
                       .min_arguments = 2,
                       .body = RowFunction(Logic<Repeat>())});
  functions.push_back({.names = {"space"},
                       .summary = "A text of n spaces.",
                       .example = "SELECT 'a' || space(2) || 'b'",
                       .result = "a  b",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<Spaces>())});
  functions.push_back({.names = {"quote"},
                       .summary = "The text in single quotes, with a backslash before each of its own.",
                       .example = "SELECT quote('steel')",
                       .result = "'steel'",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic(Logic<Quote>()).AlwaysNullable())});
  functions.push_back({.names = {"replace"},
                       .summary = "replace(text, sought[, replacement]): every occurrence replaced, or removed.",
                       .example = "SELECT replace('a-b-c', '-', '+')",
                       .result = "a+b+c",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .defaults = {"''"},
                       .body = RowFunction(Logic<Replace>())});
  functions.push_back(
      {.names = {"overlay"},
       .summary = "overlay(text, new, position[, length]): with that many characters, or as many as new has, replaced.",
       .example = "SELECT overlay('firewood' PLACING 'steel' FROM 5 FOR 4)",
       .result = "firesteel",
       .min_arguments = 3,
       .max_arguments = 4,
       .defaults = {"-1"},
       .body = MacroFunction{"concat(substr(_1, 1, _3 - 1), _2, substr(_1, _3 + if(_4 < 0, length(_2), _4)))"}});
  functions.push_back({.names = {"reverse"},
                       .summary = "A text's characters or an array's elements, last first.",
                       .example = "SELECT reverse('steel')",
                       .result = "leets",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindReverse}});
  functions.push_back(
      {.names = {"translate"},
       .summary =
           "translate(text, from, to): each character in from replaced by the one at its place in to, or removed.",
       .example = "SELECT translate('a-b.c', '-.', '+')",
       .result = "a+bc",
       .min_arguments = 3,
       .body = RowFunction(Translator())});
  functions.push_back({.names = {"chr", "char"},
                       .summary = "The character whose code is n modulo 256, or the empty string if n is negative.",
                       .example = "SELECT chr(65)",
                       .result = "A",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<Latin1Character>())});
}

const FunctionFamily kEditing{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
