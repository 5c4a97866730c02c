// Texts as bytes: their size, and their hexadecimal form.
#include <algorithm>

#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/hex_digits.h"

namespace firesteel::core {
namespace {

int32_t OctetLength(std::string_view bytes) { return static_cast<int32_t>(bytes.size()); }
int32_t BitLength(std::string_view bytes) { return static_cast<int32_t>(bytes.size() * 8); }

std::string_view HexOfBytes(std::string_view bytes, StringWriter& out) {
  for (const char byte : bytes) WriteHexByte(byte, out.Extend(2));
  return out.view();
}

std::string_view HexOfNumber(int64_t number, StringWriter& out) {
  for (int shift = 56; shift >= 0; shift -= 8) {
    WriteHexByte(static_cast<char>(static_cast<uint64_t>(number) >> shift), out.Extend(2));
  }
  return out.view().substr(std::min(out.view().find_first_not_of('0'), out.size() - 1));
}

/// With an odd number of digits, the first stands alone.
std::optional<std::string_view> Unhex(std::string_view digits, StringWriter& out) {
  while (!digits.empty()) {
    const size_t count = 2 - (digits.size() % 2);
    const std::optional<char> byte = ParseHexByte(digits.substr(0, count));
    if (!byte) return std::nullopt;
    out.Append(*byte);
    digits.remove_prefix(count);
  }
  return out.view();
}

RowLogic OnBinary(RowLogic logic) { return logic.Takes({TypeId::kBinary}); }

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"octet_length"},
                       .summary = "The number of bytes in a text or a binary value.",
                       .example = "SELECT octet_length('café')",
                       .result = "5",
                       .min_arguments = 1,
                       .body = OverloadedRowFunction({Logic<OctetLength>(), OnBinary(Logic<OctetLength>())})});
  functions.push_back({.names = {"bit_length"},
                       .summary = "The number of bits in a text or a binary value.",
                       .example = "SELECT bit_length('café')",
                       .result = "40",
                       .min_arguments = 1,
                       .body = OverloadedRowFunction({Logic<BitLength>(), OnBinary(Logic<BitLength>())})});
  functions.push_back(
      {.names = {"hex"},
       .summary = "An integer, or the bytes of a text or a binary value, in hexadecimal.",
       .example = "SELECT hex(255)",
       .result = "FF",
       .min_arguments = 1,
       .body = OverloadedRowFunction({Logic<HexOfNumber>(), OnBinary(Logic<HexOfBytes>()), Logic<HexOfBytes>()})});
  functions.push_back({.names = {"unhex"},
                       .summary = "The bytes that hexadecimal digits stand for, or NULL if there is anything else.",
                       .example = "SELECT string(unhex('4869'))",
                       .result = "Hi",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic(Logic<Unhex>()).Gives(TypeId::kBinary))});
}

const FunctionFamily kBytes{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
