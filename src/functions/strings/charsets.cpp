// Texts from and to the bytes of a character set.
#include "functions/strings/charsets.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "formats/utf8.h"
#include "functions/always_raising.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownCharset{"INVALID_PARAMETER_VALUE.CHARSET", "22023", ErrorKind::kIllegalArgument};
constexpr ErrorClass kMalformedCoding{"MALFORMED_CHARACTER_CODING", "22000", ErrorKind::kRuntime};
constexpr RowError kInvalidUtf8{
    {"INVALID_UTF8_STRING", "22029", ErrorKind::kIllegalArgument},
    "A text is not valid UTF-8. make_valid_utf8 repairs it, and try_validate_utf8 gives NULL."};

const Setting<bool> kAnyCharset{"spark.sql.legacy.javaCharsets", "false"};
const Setting<bool> kReplacesMalformed{"spark.sql.legacy.codingErrorAction", "false"};

constexpr auto kStandardCharsets =
    std::to_array<std::string_view>({"iso-8859-1", "us-ascii", "utf-8", "utf-16", "utf-16be", "utf-16le", "utf-32"});

using Converter = std::unique_ptr<UConverter, decltype([](UConverter* converter) { ucnv_close(converter); })>;

Converter OpenConverter(const std::string& charset) {
  UErrorCode status = U_ZERO_ERROR;
  return Converter(charset.empty() || charset.contains(',') ? nullptr : ucnv_open(charset.c_str(), &status));
}

/// Keeps the converters of the latest character set. A copy starts without any.
class Transcoder {
 public:
  Transcoder(bool encodes, const Settings& settings)
      : encodes_(encodes), any_charset_(settings.Get(kAnyCharset)), replaces_(settings.Get(kReplacesMalformed)) {}
  Transcoder(const Transcoder& other)
      : encodes_(other.encodes_), any_charset_(other.any_charset_), replaces_(other.replaces_) {}
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() = default;

  std::string_view operator()(std::string_view input, std::string_view charset, StringWriter& out) {
    if (other_ == nullptr || charset != charset_) Open(charset);
    if (input.empty() || (is_utf8_ ? IsValidUtf8(input) : extends_ascii_ && IsAscii(input))) return input;
    out.Append(byte_order_mark_);
    if (!Convert(input, out)) {
      if (encodes_) Fail(kMalformedCoding, "A text has a character that {} lacks.", charset);
      Fail(kMalformedCoding, "A value is not valid {}.", charset);
    }
    return out.view();
  }

 private:
  void Open(std::string_view charset) {
    const std::string name = AsciiLower(charset);
    other_ = any_charset_ || std::ranges::contains(kStandardCharsets, name) ? OpenConverter(name) : nullptr;
    if (other_ == nullptr) {
      Fail(kUnknownCharset, "The character set '{}' is not one of {}. Setting {} allows more.", charset,
           "US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE and UTF-32", kAnyCharset.key());
    }
    charset_ = charset;
    const UConverterType type = ucnv_getType(other_.get());
    is_utf8_ = type == UCNV_UTF8;
    extends_ascii_ = type == UCNV_US_ASCII || type == UCNV_LATIN_1;
    // Where ICU would write a mark and this machine's byte order, Java writes the high byte first.
    if (encodes_ && type == UCNV_UTF16) other_ = OpenConverter("UTF-16BE");
    if (encodes_ && type == UCNV_UTF32) other_ = OpenConverter("UTF-32BE");
    byte_order_mark_ = encodes_ && type == UCNV_UTF16 ? "\xFE\xFF" : "";
    utf8_ = OpenConverter("UTF-8");
    ChooseErrorActions();
  }

  void ChooseErrorActions() {
    UErrorCode status = U_ZERO_ERROR;
    if (!replaces_) {
      ucnv_setToUCallBack(other_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
      ucnv_setFromUCallBack(other_.get(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    } else if (encodes_ && !is_utf8_) {
      ucnv_setSubstString(other_.get(), u"?", 1, &status);
    }
  }

  bool Convert(std::string_view input, StringWriter& out) {
    constexpr size_t kMostPerStep = size_t{1} << 16U;
    std::array<UChar, 256> pivot;
    UChar* pivot_source = pivot.data();
    UChar* pivot_target = pivot.data();
    const char* next = input.data();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    for (bool is_first = true; status == U_BUFFER_OVERFLOW_ERROR; is_first = false) {
      const size_t room = std::min(4 * input.size(), kMostPerStep);
      char* end = out.Extend(room);
      status = U_ZERO_ERROR;
      ucnv_convertEx((encodes_ ? other_ : utf8_).get(), (encodes_ ? utf8_ : other_).get(), &end, end + room, &next,
                     input.data() + input.size(), pivot.data(), &pivot_source, &pivot_target,
                     pivot.data() + pivot.size(), is_first, /*flush=*/true, &status);
      out.Truncate(static_cast<size_t>(end - out.view().data()));
    }
    return U_SUCCESS(status);
  }

  bool encodes_;
  bool any_charset_;
  bool replaces_;
  std::string charset_;
  Converter other_;
  Converter utf8_;
  bool is_utf8_ = false;
  bool extends_ascii_ = false;
  std::string_view byte_order_mark_;
};

ScalarBinding BindEncode(const BindRequest& request) {
  return RowLogic(Transcoder(true, request.settings)).Gives(TypeId::kBinary).AlwaysNullable().Bind(request);
}

/// The analyzer turns a call with more than two arguments into CASE.
ScalarBinding BindDecode(const BindRequest& request) {
  return RowLogic(Transcoder(false, request.settings))
      .Takes({TypeId::kBinary, TypeId::kString})
      .AlwaysNullable()
      .Bind(request);
}

RowResult<std::string_view> Validate(std::string_view text) {
  if (!IsValidUtf8(text)) return Reject(kInvalidUtf8);
  return text;
}

ScalarBinding BindValidate(const BindRequest& request) {
  return RowLogic(Logic<Validate>()).AlwaysNullable().Bind(AlwaysRaising(request));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"encode"},
       .summary = "encode(text, charset): its bytes in US-ASCII, ISO-8859-1, UTF-8, UTF-16(BE or LE) or UTF-32.",
       .example = "SELECT hex(encode('é', 'ISO-8859-1'))",
       .result = "E9",
       .min_arguments = 2,
       .body = ScalarFunction{BindEncode}});
  functions.push_back({.names = {"decode"},
                       .summary = "decode(bytes, charset): the opposite of encode. decode(x, sought, result, ...[, "
                                  "default]): the result after the first value that equals x, NULL included.",
                       .example = "SELECT decode(X'E9', 'ISO-8859-1') || decode(2, 1, 'a', 2, 'b')",
                       .result = "éb",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindDecode}});
  functions.push_back({.names = {"is_valid_utf8"},
                       .summary = "Whether the bytes of a text are well-formed UTF-8.",
                       .example = "SELECT is_valid_utf8(X'41FF')",
                       .result = "false",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic(Logic<IsValidUtf8>()).AlwaysNullable())});
  functions.push_back({.names = {"make_valid_utf8"},
                       .summary = "The text with U+FFFD in place of each malformed sequence of bytes.",
                       .example = "SELECT hex(make_valid_utf8(X'41FF'))",
                       .result = "41EFBFBD",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic(Logic<MakeValidUtf8>()).AlwaysNullable())});
  functions.push_back({.names = {"validate_utf8", "try_validate_utf8"},
                       .summary = "The text itself if it is well-formed UTF-8; else an error, or NULL with try_.",
                       .example = "SELECT try_validate_utf8(X'41FF')",
                       .result = "NULL",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindValidate}});
}

const FunctionFamily kCharsets{"Strings", Declare};

}  // namespace

std::string_view MakeValidUtf8(std::string_view text, StringWriter& out) {
  if (IsValidUtf8(text)) return text;
  out.Append(RepairUtf8(text));
  return out.view();
}

}  // namespace firesteel::core
