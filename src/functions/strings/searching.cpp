#include <algorithm>
#include <bit>
#include <utility>

#include "column/vector_builder.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

// Functions that measure a text or find something in it.
namespace firesteel::core {
namespace {

int32_t Length(std::string_view text) { return static_cast<int32_t>(CountCharacters(text)); }
int32_t ByteLength(std::string_view bytes) { return static_cast<int32_t>(bytes.size()); }

bool StartsWith(std::string_view text, std::string_view part) { return text.starts_with(part); }
bool EndsWith(std::string_view text, std::string_view part) { return text.ends_with(part); }
bool Contains(std::string_view text, std::string_view part) { return FindBytes(text, part) != std::string_view::npos; }

ScalarFunction OnTextOrBytes(const RowLogic& logic) {
  return {.bind = [logic](const BindRequest& request) {
    const auto is_binary = [](const Argument& argument) { return argument.type.Is(TypeId::kBinary); };
    if (!std::ranges::all_of(request.arguments, is_binary)) return logic.Bind(request);
    return RowLogic(logic).Takes({TypeId::kBinary, TypeId::kBinary}).AlwaysNullable().Bind(request);
  }};
}

int32_t Locate(std::string_view part, std::string_view text, int32_t start) {
  if (start < 1) return 0;
  if (part.empty()) return 1;
  const size_t found = FindBytes(text, part, SkipCharacters(text, 0, static_cast<size_t>(start) - 1));
  return found == std::string_view::npos ? 0 : Length(text.substr(0, found)) + 1;
}

/// A NULL start gives 0, whatever the other arguments are.
ScalarBinding BindLocate(const BindRequest& request) {
  ScalarBinding binding = RowLogic(Logic<Locate>()).Bind(request);
  binding.signature.nullable = request.arguments[0].nullable || request.arguments[1].nullable;
  binding.propagates_null = false;
  binding.kernel = [locate = std::move(binding.kernel)](const KernelInput& input) {
    Vector positions = locate(input);
    if (!input.arguments[2].MayHaveNulls()) return positions;
    VectorBuilder results(TypeId::kInt, input.rows);
    for (size_t row = 0; row < input.rows; ++row) {
      if (input.arguments[2].IsNull(row)) {
        results.Append(int32_t{0});
      } else {
        results.AppendRow(positions, row);
      }
    }
    return results.Finish();
  };
  return binding;
}

int32_t FindInSet(std::string_view item, std::string_view list) {
  for (int32_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return position;
    if (comma == std::string_view::npos) return 0;
    list.remove_prefix(comma + 1);
  }
}

int32_t FirstCodePoint(std::string_view text) {
  const std::string_view character = FirstCharacter(text).substr(0, 4);
  if (character.empty()) return 0;
  const auto lead = static_cast<uint8_t>(character[0]);
  if (lead < 0x80U) return lead;
  if (std::cmp_not_equal(std::countl_one(lead), character.size()) || character.size() == 1) return U'\uFFFD';
  uint32_t code = lead & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = (code << 6U) | (static_cast<uint8_t>(byte) & 0x3FU);
  return static_cast<int32_t>(code);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"length", "len", "char_length", "character_length"},
       .summary = "The number of characters in a text, or of bytes in a binary value.",
       .example = "SELECT length('café')",
       .result = "4",
       .min_arguments = 1,
       .body = OverloadedRowFunction({Logic<Length>(), RowLogic(Logic<ByteLength>()).Takes({TypeId::kBinary})})});
  functions.push_back({.names = {"startswith"},
                       .summary = "Whether the first text starts with the second.",
                       .example = "SELECT startswith('firesteel', 'fire')",
                       .result = "true",
                       .min_arguments = 2,
                       .body = OnTextOrBytes(Logic<StartsWith>())});
  functions.push_back({.names = {"endswith"},
                       .summary = "Whether the first text ends with the second.",
                       .example = "SELECT endswith('firesteel', 'fire')",
                       .result = "false",
                       .min_arguments = 2,
                       .body = OnTextOrBytes(Logic<EndsWith>())});
  functions.push_back({.names = {"contains"},
                       .summary = "Whether the first text contains the second.",
                       .example = "SELECT contains('firesteel', 'rest')",
                       .result = "true",
                       .min_arguments = 2,
                       .body = OnTextOrBytes(Logic<Contains>())});
  functions.push_back(
      {.names = {"instr"},
       .summary = "instr(text, part): the position of the first occurrence, counted from 1, or 0.",
       .example = "SELECT instr('firesteel', 'e')",
       .result = "4",
       .min_arguments = 2,
       .body = RowFunction([](std::string_view text, std::string_view part) { return Locate(part, text, 1); })});
  functions.push_back(
      {.names = {"locate", "position"},
       .summary = "locate(part, text[, start]): the position of the first occurrence from start on, or 0.",
       .example = "SELECT locate('e', 'firesteel', 5)",
       .result = "7",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"1"},
       .body = ScalarFunction{BindLocate}});
  functions.push_back({.names = {"find_in_set"},
                       .summary = "find_in_set(item, list): its place, from 1, among items separated by commas, or 0.",
                       .example = "SELECT find_in_set('tin', 'iron,tin,zinc')",
                       .result = "2",
                       .min_arguments = 2,
                       .body = RowFunction(Logic<FindInSet>())});
  functions.push_back({.names = {"ascii"},
                       .summary = "The code point of the first character, or 0 for the empty string.",
                       .example = "SELECT ascii('A')",
                       .result = "65",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<FirstCodePoint>())});
}

const FunctionFamily kSearching{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
