#include "formats/json/tape.h"

#include <hwy/highway.h>

#include <algorithm>
#include <string>
#include <utility>

#include "formats/json/escapes.h"
#include "formats/json/plain_bytes.h"
#include "formats/numbers.h"
#include "formats/utf8.h"

namespace firesteel::core {
namespace {

constexpr size_t kMaxNumberSize = 1000;

bool IsAscii(char byte) { return static_cast<int8_t>(byte) >= 0; }
bool IsSpace(char byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }

bool IsWordByte(char byte) {
  const int letter = byte | ' ';
  return (letter >= 'a' && letter <= 'z') || IsDigit(byte) || byte == '_' || !IsAscii(byte);
}

namespace hn = hwy::HWY_NAMESPACE;
using Block = hn::CappedTag<int8_t, 16>;

/// The first byte that `stops` marks, or a place within a block of `end`. Tokens are too short to pay for run-time
/// dispatch, so this uses the instructions that every processor has.
template <typename Stops>
[[gnu::always_inline]] inline const char* SkipBlocks(const char* next, const char* end, Stops stops,
                                                     bool& has_stopped) {
  const auto size = static_cast<ptrdiff_t>(hn::Lanes(Block()));
  for (; end - next >= size; next += size) {
    const intptr_t place = hn::FindFirstTrue(Block(), stops(hn::LoadU(Block(), reinterpret_cast<const int8_t*>(next))));
    has_stopped = place >= 0;
    if (has_stopped) return next + place;
  }
  return next;
}

[[gnu::always_inline]] inline const char* SkipPlainBytes(const char* next, const char* end, char quote) {
  const auto stops = [quote](auto bytes) {
    const auto specials = hn::Or(hn::Eq(bytes, hn::Set(Block(), quote)), hn::Eq(bytes, hn::Set(Block(), '\\')));
    return hn::Or(specials, hn::Lt(bytes, hn::Set(Block(), ' ')));
  };
  bool has_stopped = false;
  next = SkipBlocks(next, end, stops, has_stopped);
  return has_stopped ? next : SkipPlainJsonBytes(next, end, quote);
}

}  // namespace

/// Each Read function starts at its value, adds its nodes and returns the place after it, or nullptr for bad text.
class JsonTape::Parser {
 public:
  Parser(JsonTape& tape, std::string_view text)
      : tape_(tape),
        dialect_(tape.dialect_),
        begin_(text.data()),
        end_(text.data() + text.size()),
        free_(tape.nodes_.data() + tape.size_),
        full_(tape.nodes_.data() + tape.nodes_.size()) {}

  bool saw_other_than_ascii() const { return saw_other_than_ascii_; }

  void ReadDocument() {
    ReadRoot();
    tape_.size_ = NodeCount();
  }

  const char* ReadMember() {
    const char* const after = ReadValue(SkipSpace(begin_), 1);
    tape_.size_ = NodeCount();
    return after;
  }

 private:
  void ReadRoot() {
    const size_t root = NodeCount();
    const char* next = SkipSpace(begin_);
    tape_.ignored_text_ = false;
    if (next == end_) return Push(JsonKind::kBlank, next, 0);
    next = ReadValue(next, 0);
    tape_.ignored_text_ = next != nullptr && SkipSpace(next) != end_;
    if (next != nullptr && (next == end_ || IsSpace(*next) || !tape_[root].IsNumber())) return;
    free_ = tape_.nodes_.data() + root;
    Push(JsonKind::kMalformed, begin_, 0);
  }

  size_t NodeCount() const { return free_ - tape_.nodes_.data(); }
  char At(const char* place) const { return place != end_ ? *place : '\0'; }
  std::string_view From(const char* place) const { return {place, end_}; }
  bool IsQuote(char byte) const { return byte == '"' || (byte == '\'' && dialect_.single_quotes); }

  [[gnu::noinline]] void Grow() {
    const size_t count = NodeCount();
    tape_.nodes_.resize((2 * count) + 64);
    if (tape_.keeps_sources_) tape_.sources_.resize(tape_.nodes_.size());
    free_ = tape_.nodes_.data() + count;
    full_ = tape_.nodes_.data() + tape_.nodes_.size();
  }

  [[gnu::always_inline]] void Push(JsonKind kind, const char* bytes, size_t size) {
    if (free_ == full_) [[unlikely]] {
      Grow();
    }
    JsonNode& node = *free_++;
    node.bytes = bytes;
    node.size = static_cast<uint32_t>(size);
    node.kind = kind;
  }

  [[gnu::always_inline]] const char* SkipSpace(const char* next) {
    const auto starts_token = [&] { return next != end_ && *next > ' ' && *next != '/'; };
    if (starts_token()) return next;
    if (At(next) == ' ') ++next;
    return starts_token() ? next : SkipMoreSpace(next);
  }

  /// The same, where `expected` most likely comes at once.
  [[gnu::always_inline]] const char* SkipSpaceBefore(char expected, const char* next) {
    return At(next) == expected ? next : SkipSpace(next);
  }

  [[gnu::noinline]] const char* SkipMoreSpace(const char* next) {
    while (next != end_ && *next <= '/') {
      if (IsSpace(*next)) {
        ++next;
      } else if (const char* after = *next == '/' && dialect_.comments ? SkipComment(next) : nullptr) {
        next = after;
      } else {
        break;
      }
    }
    return next;
  }

  [[gnu::noinline]] const char* SkipComment(const char* slash) const {
    const std::string_view rest = From(slash);
    if (rest.starts_with("//")) return slash + std::min(rest.find_first_of("\r\n"), rest.size());
    const size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
    return close == std::string_view::npos ? nullptr : slash + close + 2;
  }

  [[gnu::always_inline]] const char* ReadValue(const char* next, size_t depth) {
    const char first = At(next);
    if (first == '"') return ReadString(next, '"');
    if (IsDigit(first) || first == '-') return ReadNumber(next);
    if (first == '{') return ReadContainer<JsonKind::kObject>(next, depth + 1);
    if (first == '[') return ReadContainer<JsonKind::kArray>(next, depth + 1);
    if (first == 't') return ReadWord(next, "true", JsonKind::kTrue);
    if (first == 'f') return ReadWord(next, "false", JsonKind::kFalse);
    if (IsQuote(first)) return ReadString(next, first);
    return first == 'n' ? ReadWord(next, "null", JsonKind::kNull) : ReadNonNumericNumber(next);
  }

  template <JsonKind kKind>
  const char* ReadContainer(const char* next, size_t depth) {
    constexpr char kClose = kKind == JsonKind::kObject ? '}' : ']';
    if (depth > JsonDialect::kMaxDepth) return nullptr;
    const size_t place = NodeCount();
    Push(kKind, next, 0);
    uint32_t count = 0;
    for (next = SkipSpace(next + 1); At(next) != kClose; ++count) {
      if (count > 0) {
        if (At(next) != ',') return nullptr;
        next = SkipSpaceBefore('"', next + 1);
      }
      if constexpr (kKind == JsonKind::kObject) {
        next = ReadKey(next);
        if (next == nullptr) return nullptr;
      }
      next = ReadValue(next, depth);
      if (next == nullptr) return nullptr;
      next = SkipSpaceBefore(',', next);
    }
    if (tape_.keeps_sources_) tape_.sources_[place] = {tape_.nodes_[place].bytes, next + 1};
    tape_.nodes_[place].span = NodeCount() - place;
    tape_.nodes_[place].size = count;
    return next + 1;
  }

  /// Up to the value.
  [[gnu::always_inline]] const char* ReadKey(const char* next) {
    next = At(next) == '"' ? ReadString(next, '"') : ReadUnusualName(next);
    if (next == nullptr) return nullptr;
    next = SkipSpaceBefore(':', next);
    return At(next) == ':' ? SkipSpace(next + 1) : nullptr;
  }

  [[gnu::noinline]] const char* ReadUnusualName(const char* begin) {
    if (IsQuote(At(begin))) return ReadString(begin, *begin);
    const char* end = std::find_if_not(
        begin, end_, [](char byte) { return IsWordByte(byte) || std::string_view("$@#*+-").contains(byte); });
    if (!dialect_.unquoted_names || end == begin) return nullptr;
    saw_other_than_ascii_ |= !std::all_of(begin, end, IsAscii);
    Push(JsonKind::kString, begin, end - begin);
    return end;
  }

  [[gnu::always_inline]] const char* ReadWord(const char* begin, std::string_view word, JsonKind kind) {
    if (!From(begin).starts_with(word) || IsWordByte(At(begin + word.size()))) return nullptr;
    Push(kind, begin, word.size());
    return begin + word.size();
  }

  [[gnu::noinline]] const char* ReadNonNumericNumber(const char* begin) {
    if (!dialect_.non_numeric_numbers) return nullptr;
    for (const std::string_view word : kNonNumericNumbers) {
      if (const char* end = ReadWord(begin, word, JsonKind::kFraction)) return end;
    }
    return nullptr;
  }

  /// nullptr if there is none.
  [[gnu::always_inline]] const char* SkipDigits(const char* begin) const {
    const auto stops = [](auto bytes) {
      return hn::Or(hn::Lt(bytes, hn::Set(Block(), '0')), hn::Gt(bytes, hn::Set(Block(), '9')));
    };
    bool has_stopped = false;
    const char* next = SkipBlocks(begin, end_, stops, has_stopped);
    while (!has_stopped && next != end_ && IsDigit(*next)) ++next;
    return next == begin ? nullptr : next;
  }

  [[gnu::always_inline]] const char* ReadNumber(const char* begin) {
    const char* digits = begin + (*begin == '-' ? 1 : 0);
    const char* const whole_end = SkipDigits(digits);
    if (whole_end == nullptr) return ReadNonNumericNumber(begin);
    if (*digits == '0' && whole_end != digits + 1 && !dialect_.leading_zeros) return nullptr;
    const char* next = At(whole_end) == '.' ? SkipDigits(whole_end + 1) : whole_end;
    if (next != nullptr && (At(next) | ' ') == 'e') {
      ++next;
      next = SkipDigits(At(next) == '+' || At(next) == '-' ? next + 1 : next);
    }
    if (next == nullptr || std::cmp_greater(next - digits, kMaxNumberSize)) return nullptr;
    Push(next == whole_end ? JsonKind::kInteger : JsonKind::kFraction, begin, next - begin);
    return next;
  }

  [[gnu::always_inline]] const char* ReadString(const char* quote, char mark) {
    const char* end = SkipPlainBytes(quote + 1, end_, mark);
    if (At(end) != mark) return ReadUnusualString(quote, end);
    Push(JsonKind::kString, quote + 1, end - quote - 1);
    return end + 1;
  }

  /// The next `quote` or backslash.
  const char* SkipLiteralText(const char* next, char quote) {
    for (; next != end_; next = SkipPlainJsonBytes(next + 1, end_, quote)) {
      if (*next == quote || *next == '\\') return next;
      if (!IsAscii(*next)) {
        saw_other_than_ascii_ = true;
      } else if (*next < ' ' && !dialect_.control_characters) {
        break;
      }
    }
    return nullptr;
  }

  /// The string is plain up to `next`.
  [[gnu::noinline]] const char* ReadUnusualString(const char* quote, const char* next) {
    next = SkipLiteralText(next, *quote);
    if (next == nullptr) return nullptr;
    if (*next == *quote) {
      Push(JsonKind::kString, quote + 1, next - quote - 1);
      return next + 1;
    }
    char* const text = tape_.ReserveText(end_ - quote);
    char* out = std::copy(quote + 1, next, text);
    while (*next == '\\') {
      const char* literal = ReadEscape(next, out);
      next = literal == nullptr ? nullptr : SkipLiteralText(literal, *quote);
      if (next == nullptr) return nullptr;
      out = std::copy(literal, next, out);
    }
    tape_.text_used_ += out - text;
    Push(JsonKind::kString, text, out - text);
    return next + 1;
  }

  const char* ReadEscape(const char* backslash, char*& out) {
    if (const char* next = ReadStandardEscape(backslash, end_, out)) return next;
    if (backslash + 1 == end_) return nullptr;
    const char letter = backslash[1];
    if (letter == 'u' || (!dialect_.any_escape && !IsQuote(letter))) return nullptr;
    saw_other_than_ascii_ |= !IsAscii(letter);
    *out++ = letter;
    return backslash + 2;
  }

  JsonTape& tape_;
  const JsonDialect dialect_;
  const char* const begin_;
  const char* const end_;
  JsonNode* free_;
  JsonNode* full_;
  bool saw_other_than_ascii_ = false;
};

size_t JsonTape::Add(std::string_view text) {
  const size_t root = size_;
  Parser parser(*this, text);
  parser.ReadDocument();
  if (!parser.saw_other_than_ascii() || IsValidUtf8(text)) return root;

  const std::string repaired = RepairUtf8(text);
  char* const copy = ReserveText(repaired.size());
  text_used_ += repaired.copy(copy, repaired.size());
  size_ = root;
  Parser(*this, {copy, repaired.size()}).ReadDocument();
  return root;
}

JsonTape::Member JsonTape::AddMember(std::string_view text) {
  const size_t place = size_;
  return {.place = place, .after = Parser(*this, text).ReadMember()};
}

char* JsonTape::ReserveText(size_t bytes) {
  constexpr size_t kLeastBlockSize = 16384;
  if (bytes > text_block_.size() - text_used_) {
    full_text_blocks_.push_back(std::exchange(text_block_, Buffer::Allocate(std::max(bytes, kLeastBlockSize))));
    text_used_ = 0;
  }
  return text_block_.mutable_data() + text_used_;
}

double JsonDouble(const JsonNode& number) {
  const std::string_view text = number.text();
  return (IsDigit(text.back()) ? ParseDouble(text) : ParseSpecialFloating(text)).value_or(0);
}

}  // namespace firesteel::core
