// Texts as bytes: their size, and their hexadecimal and Base64 forms.
#include <algorithm>

#include "formats/base64.h"
#include "functions/always_raising.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/charsets.h"
#include "functions/strings/hex_digits.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownFormat{"DATATYPE_MISMATCH.INVALID_ARG_VALUE", "42K09", ErrorKind::kAnalysis};
constexpr RowError kNotInFormat{{"CONVERSION_INVALID_INPUT", "22018", ErrorKind::kIllegalArgument},
                                "{0} does not stand for bytes in that format. try_to_binary gives NULL instead."};
constexpr RowError kBadBase64Ending{kNotInFormat.error_class, "{0} does not end as Base64 does."};

const Setting<bool> kBreaksBase64Lines{"spark.sql.chunkBase64String.enabled", "true"};

int32_t OctetLength(std::string_view bytes) { return static_cast<int32_t>(bytes.size()); }
int32_t BitLength(std::string_view bytes) { return static_cast<int32_t>(bytes.size() * 8); }

std::string_view HexOfBytes(std::string_view bytes, StringWriter& out) {
  char* digits = out.Extend(2 * bytes.size());
  for (size_t index = 0; index < bytes.size(); ++index) WriteHexByte(bytes[index], digits + (2 * index));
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

ScalarBinding BindBase64(const BindRequest& request) {
  constexpr size_t kBytesPerLine = 57;
  const size_t line_bytes = request.settings.Get(kBreaksBase64Lines) ? kBytesPerLine : StringHeap::kMaxStringSize;
  const auto encode = [line_bytes](std::string_view bytes, StringWriter& out) {
    for (size_t offset = 0; offset < bytes.size(); offset += line_bytes) {
      if (offset > 0) out.Append("\r\n");
      const std::string_view line = bytes.substr(offset, line_bytes);
      WriteBase64(line, out.Extend(Base64Size(line.size())));
    }
    return out.view();
  };
  return OnBinary(encode).Bind(request);
}

RowResult<std::string_view> Unbase64(std::string_view text, StringWriter& out) {
  const std::optional<size_t> size = ParseBase64(text, out.Extend(text.size()));
  if (!size) return Reject(kBadBase64Ending);
  return out.view().substr(0, *size);
}

ScalarBinding BindUnbase64(const BindRequest& request) {
  return RowLogic(Logic<Unbase64>()).Gives(TypeId::kBinary).Bind(AlwaysRaising(request));
}

/// Only blanks may stand between the digits, and only the right padding after them.
RowResult<std::string_view> FromStrictBase64(std::string_view text, StringWriter& out) {
  const std::string_view body = text.substr(0, text.find_last_not_of('=') + 1);
  const auto is_allowed = [](char byte) {
    return IsBase64Digit(byte) || byte == ' ' || (byte >= '\t' && byte <= '\r');
  };
  if (!std::ranges::all_of(body, is_allowed)) return Reject(kNotInFormat);
  const RowResult<std::string_view> bytes = Unbase64(text, out);
  const size_t padding = text.size() - body.size();
  if (bytes && padding > 0 && padding != 3 - (bytes->size() % 3)) return Reject(kNotInFormat);
  return bytes;
}

RowResult<std::string_view> FromHex(std::string_view digits, StringWriter& out) {
  if (const std::optional<std::string_view> bytes = Unhex(digits, out)) return *bytes;
  return Reject(kNotInFormat);
}

RowLogic ChooseBinaryReader(const BindRequest& request) {
  const Value format =
      request.arguments.size() == 1 ? Value::String("hex") : ExpectConstant(request, 1, TypeId::kString);
  const std::string name = format.is_null() ? "" : AsciiLower(format.AsString());
  if (name == "hex") return RowLogic(Logic<FromHex>()).AlwaysNullable();
  if (name == "utf-8" || name == "utf8") return RowLogic(Logic<MakeValidUtf8>()).AlwaysNullable();
  if (name == "base64") return Logic<FromStrictBase64>();
  if (!format.is_null() && ErrorModeOf(request) != ErrorMode::kTry) {
    Fail(kUnknownFormat, "The format of `to_binary` is 'hex', 'utf-8' or 'base64', not '{}'.", name);
  }
  return [](std::string_view /*text*/) { return std::optional<std::string_view>(); };
}

ScalarBinding BindToBinary(const BindRequest& request) {
  BindRequest text_only = AlwaysRaising(request);
  text_only.arguments = request.arguments.first(1);
  return ChooseBinaryReader(request).Gives(TypeId::kBinary).Bind(text_only);
}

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
  functions.push_back({.names = {"base64"},
                       .summary = "The bytes in Base64, in lines of 76 characters.",
                       .example = "SELECT base64('Hi')",
                       .result = "SGk=",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindBase64}});
  functions.push_back({.names = {"unbase64"},
                       .summary = "The bytes that Base64 digits stand for. Other characters are skipped.",
                       .example = "SELECT string(unbase64('SGk='))",
                       .result = "Hi",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindUnbase64}});
  functions.push_back({.names = {"to_binary", "try_to_binary"},
                       .summary = "to_binary(text[, format]): its bytes as 'hex' (the default), 'base64' or 'utf-8'.",
                       .example = "SELECT hex(to_binary('SGk', 'base64'))",
                       .result = "4869",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{BindToBinary}});
}

const FunctionFamily kBytes{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
