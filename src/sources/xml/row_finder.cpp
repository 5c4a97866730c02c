#include "sources/xml/row_finder.h"

#include <algorithm>

namespace firesteel::core::xml {
namespace {

constexpr ErrorClass kRowTagMissing{"XML_ROW_TAG_MISSING", "42KDF", ErrorKind::kAnalysis};
constexpr size_t kNowhere = std::string_view::npos;

struct Markup {
  size_t size = kNowhere;  ///< kNowhere if the text ends first.
  std::string_view name;   ///< Of a tag.
  bool opens = false;
  bool closes = false;
};

Markup SkipPast(std::string_view text, std::string_view ending) {
  const size_t place = text.find(ending, 2);
  return {.size = place == kNowhere ? kNowhere : place + ending.size()};
}

/// `text` starts with '<'. The declarations inside a DOCTYPE count as markup of their own.
Markup ReadMarkup(std::string_view text) {
  if (text.starts_with("<!--")) return SkipPast(text, "-->");
  if (text.starts_with("<![CDATA[")) return SkipPast(text, "]]>");
  if (text.starts_with("<?")) return SkipPast(text, "?>");
  const bool is_declaration = text.starts_with("<!");
  size_t end = 1;
  // A stray '<' or quote must not hide the tags that follow it.
  for (bool may_quote = is_declaration; end < text.size(); ++end) {
    const char byte = text[end];
    if (byte == '>' || byte == (is_declaration ? '[' : '<')) break;
    if (may_quote && (byte == '"' || byte == '\'')) end = std::min(text.find(byte, end + 1), text.size());
    if (!is_declaration && static_cast<unsigned char>(byte) > ' ') may_quote = byte == '=';
  }
  if (end >= text.size()) return {};
  if (is_declaration) return {.size = end + 1};
  const bool is_end_tag = text[1] == '/';
  const char* const name = text.data() + (is_end_tag ? 2 : 1);
  const char* const name_end =
      std::find_if(name, text.data() + end, [](unsigned char byte) { return byte <= ' ' || byte == '/'; });
  return {.size = text[end] == '>' ? end + 1 : end,
          .name = {name, name_end},
          .opens = !is_end_tag,
          .closes = is_end_tag || text[end - 1] == '/'};
}

}  // namespace

std::string RequireRowTag(const OptionMap& options) {
  const std::optional<std::string> tag = options.Find("rowTag");
  if (!tag) Fail(kRowTagMissing, "Set the option rowTag to the name of the XML element that is one row.");
  return std::string(Trim(*tag));
}

bool RowFinder::IsRowTag(std::string_view name) const {
  return name == row_tag_ || (ignores_prefixes_ && name.substr(name.find(':') + 1) == row_tag_);
}

size_t RowFinder::operator()(std::string_view text, bool ends_file, BudgetVector<std::string_view>& records) {
  size_t done = 0;  // Up to the row that is open, if any.
  size_t open_rows = 0;
  for (size_t place = 0; (place = text.find('<', place)) != kNowhere;) {
    if (open_rows == 0) done = place;
    const Markup markup = ReadMarkup(text.substr(place));
    if (markup.size == kNowhere) break;
    place += markup.size;
    const int change = static_cast<int>(markup.opens) - static_cast<int>(markup.closes);
    if (IsRowTag(markup.name) && (markup.opens || open_rows > 0)) {
      open_rows += change;
      if (open_rows == 0) records.push_back(text.substr(done, place - done));
    } else if (open_rows == 0) {
      open_around_rows_ += change;
    }
    if (open_rows == 0) done = place;
  }
  if (!ends_file) return done;
  if (open_around_rows_ > 0 || text.substr(done).contains('<')) records.push_back(text.substr(done));
  return text.size();
}

}  // namespace firesteel::core::xml
