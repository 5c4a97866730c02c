#include "base/error.h"

#include <algorithm>
#include <utility>

#include "base/secrets.h"

namespace firesteel::core {
namespace {

/// Generated SQL can be one enormous line, so only this many bytes are shown on each side of the place.
constexpr size_t kShownBytes = 80;

size_t CharacterStart(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && IsContinuationByte(text[offset])) --offset;
  return offset;
}

std::string Underline(const Origin& origin) {
  const std::string_view sql = *origin.sql;
  const size_t begin = std::min<size_t>(origin.begin, sql.size());
  const std::string_view before = sql.substr(0, begin);
  const size_t line_begin = before.rfind('\n') + 1;  // No line break gives npos, which wraps to 0.
  const size_t line_end = std::min(sql.find_first_of("\r\n", begin), sql.size());

  const size_t shown_begin = CharacterStart(sql, std::max(line_begin, begin - std::min(begin, kShownBytes)));
  const size_t shown_end = std::max(begin, CharacterStart(sql, std::min(line_end, begin + (2 * kShownBytes))));
  const size_t end = std::clamp<size_t>(origin.end, begin, shown_end);

  std::string line(sql.substr(shown_begin, shown_end - shown_begin));
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::string_view cut_before = shown_begin > line_begin ? "..." : "";
  const std::string_view cut_after = shown_end < line_end ? "..." : "";
  const std::string indent(cut_before.size() + CountCharacters(before.substr(shown_begin)), ' ');
  const std::string marks(std::max<size_t>(1, CountCharacters(sql.substr(begin, end - begin))), '^');
  return Format("\n== SQL (line {}, position {}) ==\n{}{}{}\n{}{}", std::ranges::count(before, '\n') + 1,
                CountCharacters(before.substr(line_begin)) + 1, cut_before, line, cut_after, indent, marks);
}

/// Stars out the secrets of the SQL, byte for byte so that places stay, and takes them out of the message.
void HideSecrets(Origin& origin, std::string& message) {
  constexpr size_t kShortestUnmistakable = 6;
  const std::string_view sql = *origin.sql;
  const std::vector<TextSpan> secrets = FindSecrets(sql);
  if (secrets.empty()) return;
  std::string shown(sql);
  for (const auto [begin, end] : secrets) {
    if (end - begin >= kShortestUnmistakable) ReplaceAll(message, sql.substr(begin, end - begin), kRedacted);
    std::replace_if(&shown[begin], &shown[end], [](char byte) { return byte != '\n'; }, '*');
  }
  // A syntax error quotes the start of its token, which may be part of a secret or hold a short one.
  constexpr size_t kSurelyQuoted = 40;
  const size_t begin = std::min<size_t>(origin.begin, sql.size());
  const std::string_view token = sql.substr(begin, origin.end - begin);
  if (const size_t quote = message.find(Format("'{}", token.substr(0, kSurelyQuoted))); quote != std::string::npos) {
    const auto quoted = std::ranges::mismatch(token, std::string_view(message).substr(quote + 1)).in1 - token.begin();
    std::copy_n(&shown[begin], quoted, &message[quote + 1]);
  }
  origin.sql = std::make_shared<const std::string>(std::move(shown));
}

}  // namespace

QueryError::QueryError(const ErrorClass& error_class, std::string message, Origin origin)
    : error_class_(error_class), message_(RedactUrls(std::move(message))), origin_(std::move(origin)) {
  Describe();
}

void QueryError::Locate(const Origin& origin) {
  if (origin_.known() || !origin.known()) return;
  origin_ = origin;
  Describe();
}

void QueryError::Describe() {
  if (origin_.known()) HideSecrets(origin_, message_);
  description_ = Format("[{}] {} SQLSTATE: {}", error_class_.name, message_, error_class_.sql_state);
  if (origin_.known()) description_ += Underline(origin_);
}

void Throw(const ErrorClass& error_class, const Origin& origin, fmt::string_view format, fmt::format_args args) {
  throw QueryError(error_class, FormatArgs(format, args), origin);
}

void FailInternally(std::string_view broken_assumption) {
  Fail(kInternalError, "This is a bug in Firesteel; please report it. It assumed that {}.", broken_assumption);
}

}  // namespace firesteel::core
