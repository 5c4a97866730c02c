#include "base/secrets.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kSpaces = " \t\r\n";

bool IsKeyCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || std::string_view("._-").contains(character);
}

template <size_t kCount>
bool ContainsAny(std::string_view text, const std::array<std::string_view, kCount>& words) {
  const std::string lower = AsciiLower(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.contains(word); });
}

size_t FindAny(std::string_view text, std::string_view characters, size_t from) {
  return std::min(text.find_first_of(characters, from), text.size());
}

size_t Skip(std::string_view text, std::string_view characters, size_t from) {
  return std::min(text.find_first_not_of(characters, from), text.size());
}

/// `url` starts after "://". A secret key may hold slashes, so the credentials end at the last @.
void AddSecretsOfUrl(std::string_view url, size_t offset, std::vector<TextSpan>& spans) {
  const size_t colon = url.find_first_of(":/@");
  const size_t at = url.rfind('@');
  if (at != std::string_view::npos && colon < at && url[colon] == ':') spans.push_back({offset, offset + at});
  for (size_t begin = FindAny(url, "?;", 0); begin < url.size();) {
    const size_t end = FindAny(url, "&;", begin + 1);
    const std::string_view parameter = url.substr(begin + 1, end - begin - 1);
    const std::string name = AsciiLower(parameter.substr(0, parameter.find('=')));
    const bool is_secret = name == "sig" || name == "key" || name.ends_with("signature") || NamesSecret(name);
    if (is_secret && name.size() < parameter.size()) spans.push_back({offset + begin + name.size() + 2, offset + end});
    begin = end;
  }
}

std::vector<TextSpan> SecretsOfUrls(std::string_view text) {
  std::vector<TextSpan> spans;
  for (size_t mark = text.find("://"); mark != std::string_view::npos;) {
    const size_t begin = mark + 3;
    const size_t end = FindAny(text, " \t\r\n'\"`", begin);
    AddSecretsOfUrl(text.substr(begin, end - begin), begin, spans);
    mark = text.find("://", end);
  }
  return spans;
}

/// Up to the quote that a delimiter follows, since the secret may hold one that was not escaped.
TextSpan QuotedValue(std::string_view sql, size_t open) {
  for (size_t place = open + 1; place < sql.size(); ++place) {
    if (sql[place] == '\\') {
      ++place;
    } else if (sql[place] == sql[open] &&
               (place + 1 == sql.size() || std::string_view(" \t\r\n,);").contains(sql[place + 1]))) {
      return {open + 1, place};
    }
  }
  return {open + 1, sql.size()};
}

/// Where a key may stand, which says whether its value needs quotes.
enum class Place : uint8_t { kQuery, kProperties, kSetting };

/// Empty if no value follows the key.
TextSpan ValueAfter(std::string_view sql, TextSpan key, Place place) {
  const bool is_quoted =
      key.begin > 0 && kQuotes.contains(sql[key.begin - 1]) && sql.substr(key.end).starts_with(sql[key.begin - 1]);
  const size_t after_key = key.end + (is_quoted ? 1 : 0);
  const size_t begin = Skip(sql, is_quoted ? " \t\r\n=:," : " \t\r\n=:", after_key);
  if (begin == sql.size()) return {};
  const bool is_apart = begin > after_key || is_quoted || place != Place::kQuery;
  if (kQuotes.contains(sql[begin])) return is_apart ? QuotedValue(sql, begin) : TextSpan();
  if (place == Place::kQuery) return {};
  return {begin, FindAny(sql, place == Place::kSetting ? "\r\n" : ",)\r\n", begin)};
}

}  // namespace

bool NamesSecret(std::string_view key) {
  static constexpr auto kWords =
      std::to_array<std::string_view>({"secret", "password", "passwd", "token", "accesskey", "access.key", "access_key",
                                       "apikey", "api.key", "api_key"});
  return ContainsAny(key, kWords) || NamesStoreKey(key);
}

bool NamesStoreKey(std::string_view key) {
  static constexpr auto kWords =
      std::to_array<std::string_view>({"account.key", "encryption.key", "private.key", "fs.azure.sas."});
  return ContainsAny(key, kWords);
}

std::string RedactUrls(std::string text) {
  std::string shown;
  size_t done = 0;
  for (const auto [begin, end] : SecretsOfUrls(text)) {
    if (begin >= done) shown.append(text, done, begin - done).append(kRedacted);
    done = std::max(done, end);
  }
  return done == 0 ? std::move(text) : shown.append(text, done);
}

std::vector<TextSpan> FindSecrets(std::string_view sql) {
  std::vector<TextSpan> spans = SecretsOfUrls(sql);
  Place place = Place::kQuery;
  for (size_t begin = 0; begin < sql.size();) {
    size_t end = begin;
    while (end < sql.size() && IsKeyCharacter(sql[end])) ++end;
    const std::string word = AsciiLower(sql.substr(begin, end - begin));
    if (word == "options" || word.ends_with("properties")) place = Place::kProperties;
    if (word == "set" && begin == Skip(sql, kSpaces, 0)) place = Place::kSetting;
    const TextSpan value = NamesSecret(word) ? ValueAfter(sql, {begin, end}, place) : TextSpan();
    if (value.begin < value.end) spans.push_back(value);
    begin = std::max({begin + 1, end, value.end});
  }
  return spans;
}

void ReplaceAll(std::string& text, std::string_view secret, std::string_view replacement) {
  if (secret.empty()) return;
  for (size_t place = text.find(secret); place != std::string::npos; place = text.find(secret, place)) {
    text.replace(place, secret.size(), replacement);
    place += replacement.size();
  }
}

}  // namespace firesteel::core
