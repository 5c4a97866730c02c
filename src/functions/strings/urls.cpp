// URLs, as java.net.URI takes them apart, and the encoding of web forms.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "formats/utf8.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/hex_digits.h"
#include "functions/strings/regex.h"

namespace firesteel::core {
namespace {

using Part = std::optional<std::string_view>;

constexpr RowError kInvalidUrl{{"INVALID_URL", "22P02", ErrorKind::kIllegalArgument},
                               "{0} is not a valid URL. try_parse_url gives NULL instead."};
constexpr RowError kUndecodable{
    {"CANNOT_DECODE_URL", "22546", ErrorKind::kIllegalArgument},
    "In {0}, two hexadecimal digits must follow each %. try_url_decode gives NULL instead."};

constexpr bool IsLetter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
constexpr bool IsLetterOrDigit(char byte) { return IsLetter(byte) || (byte >= '0' && byte <= '9'); }

/// The byte that %XX at `offset` stands for.
std::optional<char> Unescape(std::string_view text, size_t offset) {
  return text.size() - offset < 3 ? std::nullopt : ParseHexByte(text.substr(offset + 1, 2));
}

constexpr std::array<bool, 256> kNeedsNoEscape = [] {
  constexpr std::string_view kMarks = "_-!.~'()*;:@&=+$,/?[]";
  std::array<bool, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte >= 0x80U || IsLetterOrDigit(static_cast<char>(byte)) || kMarks.contains(static_cast<char>(byte));
  }
  return table;
}();

bool IsWellFormed(std::string_view text) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (kNeedsNoEscape[static_cast<uint8_t>(text[offset])]) continue;
    if (text[offset] != '%' || !Unescape(text, offset)) return false;
  }
  return true;
}

/// Cuts `text` at the first `mark`, and gives what came after it.
Part CutAt(std::string_view& text, char mark) {
  const size_t offset = text.find(mark);
  if (offset == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(offset + 1);
  text = text.substr(0, offset);
  return rest;
}

struct Url {
  Part protocol;
  Part authority;
  Part file;  ///< The path and the query.
  Part path;
  Part query;
  Part fragment;
};

/// The user and the host. An authority that is not [user@]host[:port] has neither.
std::pair<Part, Part> SplitAuthority(std::string_view authority) {
  static const RE2 kServer(
      R"((?:[^@\[\]]*@)?(?:)"
      R"(\[[[:xdigit:]:.]+(?:%\w+)?\])"
      R"(|(?:(?:25[0-5]|2[0-4]\d|[01]?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d?\d))"
      R"(|[[:alnum:]](?:[-[:alnum:]]*[[:alnum:]])?\.?)"
      R"(|(?:[[:alnum:]](?:[-[:alnum:]]*[[:alnum:]])?\.)+[[:alpha:]](?:[-[:alnum:]]*[[:alnum:]])?\.?)"
      R"()(?::\d*)?)");
  // Capturing the parts would take ten times as long as cutting them out afterwards.
  if (!RE2::FullMatch(authority, kServer)) return {};
  std::string_view user = authority;
  const Part after_user = CutAt(user, '@');
  const std::string_view server = after_user.value_or(authority);
  const size_t port = server.find(':', server.starts_with('[') ? server.find(']') : 0);
  return {after_user.has_value() ? Part(user) : std::nullopt, server.substr(0, port)};
}

bool HasBracket(std::string_view text) { return text.contains('[') || text.contains(']'); }

bool IsProtocol(std::string_view text) {
  const auto is_allowed = [](char byte) { return IsLetterOrDigit(byte) || std::string_view("+-.").contains(byte); };
  return !text.empty() && IsLetter(text.front()) && std::ranges::all_of(text, is_allowed);
}

std::optional<Url> ParseUrl(std::string_view text) {
  Url url{.fragment = CutAt(text, '#')};
  if (!IsWellFormed(url.fragment.value_or("")) || !IsWellFormed(text)) return std::nullopt;
  if (const size_t end = text.find_first_of(":/?"); end != std::string_view::npos && text[end] == ':') {
    url.protocol = text.substr(0, end);
    text.remove_prefix(end + 1);
    if (!IsProtocol(*url.protocol) || text.empty()) return std::nullopt;
    if (!text.starts_with('/')) return url;  // As in mailto:, the rest has no parts.
  }
  if (text.starts_with("//")) {
    const std::string_view authority = text.substr(2, text.find_first_of("/?", 2) - 2);
    text.remove_prefix(2 + authority.size());
    if (authority.empty() && text.empty() && !url.fragment) return std::nullopt;
    if (HasBracket(authority) && !SplitAuthority(authority).second) return std::nullopt;
    if (!authority.empty()) url.authority = authority;
  }
  url.file = text;
  url.query = CutAt(text, '?');
  url.path = text;
  return HasBracket(text) ? std::nullopt : std::optional(url);
}

RowResult<Part> UrlPart(std::string_view text, std::string_view part) {
  const std::optional<Url> url = ParseUrl(text);
  if (!url) return Reject(kInvalidUrl);
  if (part == "PROTOCOL") return url->protocol;
  if (part == "AUTHORITY") return url->authority;
  if (part == "FILE") return url->file;
  if (part == "PATH") return url->path;
  if (part == "QUERY") return url->query;
  if (part == "REF") return url->fragment;
  if (part == "HOST" && url->authority) return SplitAuthority(*url->authority).second;
  if (part == "USERINFO" && url->authority) return SplitAuthority(*url->authority).first;
  return Part();
}

/// As in Spark, the key is a regular expression.
RowLogic QueryValue() {
  return [patterns = RegexCache()](std::string_view text, std::string_view part,
                                   std::string_view key) mutable -> RowResult<Part> {
    if (part != "QUERY") return Part();
    const RowResult<Part> query = UrlPart(text, part);
    if (!query || !*query) return query;
    std::array<std::string_view, 3> groups;
    const bool found = patterns.Get(Format("(&|^){}=([^&]*)", key)).Find(**query, 0, groups);
    return found ? Part(groups[2]) : Part();
  };
}

std::string_view Encode(std::string_view text, StringWriter& out) {
  for (const char byte : text) {
    if (IsLetterOrDigit(byte) || std::string_view("*-_. ").contains(byte)) {
      out.Append(byte == ' ' ? '+' : byte);
    } else {
      out.Append('%');
      WriteHexByte(byte, out.Extend(2));
    }
  }
  return out.view();
}

RowResult<std::string_view> Decode(std::string_view text, StringWriter& out) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] != '%') {
      out.Append(text[offset] == '+' ? ' ' : text[offset]);
      continue;
    }
    const std::optional<char> byte = Unescape(text, offset);
    if (!byte) return Reject(kUndecodable);
    out.Append(*byte);
    offset += 2;
  }
  if (!IsValidUtf8(out.view())) {
    const std::string repaired = RepairUtf8(out.view());
    out.Truncate(0);
    out.Append(repaired);
  }
  return out.view();
}

/// url_decode raises its error with ANSI mode off too.
ScalarBinding BindDecode(const BindRequest& request) {
  return RowLogic(Logic<Decode>())
      .AlwaysNullable()
      .Bind({request.name, request.arguments, ErrorMode::kAnsi, request.settings});
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"parse_url", "try_parse_url"},
                       .summary = "parse_url(url, part[, key]): the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, "
                                  "QUERY or REF of a URL, or the value of one key of its QUERY.",
                       .example = "SELECT parse_url('https://example.org/find?q=flint&page=2', 'QUERY', 'q')",
                       .result = "flint",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .body = OverloadedRowFunction({Logic<UrlPart>(), QueryValue()})});
  functions.push_back({.names = {"url_encode"},
                       .summary = "The text as a web form sends it.",
                       .example = "SELECT url_encode('café au lait')",
                       .result = "caf%C3%A9+au+lait",
                       .min_arguments = 1,
                       .body = RowFunction(RowLogic(Logic<Encode>()).AlwaysNullable())});
  functions.push_back({.names = {"url_decode", "try_url_decode"},
                       .summary = "The text that a web form sent.",
                       .example = "SELECT url_decode('caf%C3%A9+au+lait')",
                       .result = "café au lait",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindDecode}});
}

const FunctionFamily kUrls{"URLs", Declare};

}  // namespace
}  // namespace firesteel::core
