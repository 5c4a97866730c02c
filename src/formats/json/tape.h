#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/memory.h"

// JSON text as a flat list of nodes. Spark accepts more than standard JSON, even by default, and needs the digits of a
// number as they were written. simdjson offers neither, so this one parser serves every dialect.
namespace firesteel::core {

/// What is accepted beyond standard JSON.
struct JsonDialect {
  static constexpr size_t kMaxDepth = 1000;

  bool single_quotes = false;
  bool control_characters = false;  ///< Unescaped, in strings.
  bool unquoted_names = false;
  bool comments = false;
  bool leading_zeros = false;
  bool non_numeric_numbers = false;  ///< NaN and Infinity, without quotes.
  bool any_escape = false;           ///< \q reads as q.
};

inline constexpr auto kNonNumericNumbers =
    std::to_array<std::string_view>({"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"});

enum class JsonKind : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInteger,
  kFraction,  ///< Any other number.
  kString,
  kBlank,      ///< A whole document that holds no value.
  kMalformed,  ///< A whole document that is not JSON.
  kArray,
  kObject,
};

/// One value. The nodes inside an array or an object follow its own; a member is a string and then a value.
struct JsonNode {
  union {
    const char* bytes;
    size_t span;  ///< Of an array or an object: the nodes that it takes, its own included.
  };
  uint32_t size;  ///< The bytes of the text, or the number of elements or members.
  JsonKind kind;

  bool Is(JsonKind other) const { return kind == other; }
  bool IsNumber() const { return kind == JsonKind::kInteger || kind == JsonKind::kFraction; }

  /// A string without its escapes, or a number or a keyword as written.
  std::string_view text() const { return {bytes, size}; }

  /// The node after this whole value.
  const JsonNode* Next() const { return this + (kind >= JsonKind::kArray ? span : 1); }

  template <typename Visit>
  void ForEachElement(Visit visit) const {
    for (const JsonNode* element = this + 1; element != this + span; element = element->Next()) visit(*element);
  }

  /// Calls `visit(key, value)`.
  template <typename Visit>
  void ForEachMember(Visit visit) const {
    for (const JsonNode* key = this + 1; key != this + span; key = key[1].Next()) visit(key->text(), key[1]);
  }
};

/// The nodes of any number of documents. They point into the text, which must outlive them.
///
/// As in Spark, whatever follows a document's first value is ignored, and bytes that are not UTF-8 become U+FFFD.
class JsonTape {
 public:
  explicit JsonTape(const JsonDialect& dialect, bool keeps_sources = false)
      : dialect_(dialect), keeps_sources_(keeps_sources) {}

  /// Parses one more document, and returns the place of its root. References to earlier nodes become invalid.
  size_t Add(std::string_view text);

  struct Member {
    size_t place;
    const char* after;  ///< nullptr for bad text.
  };

  /// Parses the value at the start of `text`, which is UTF-8, as a member of a document's root.
  Member AddMember(std::string_view text);

  const JsonNode& operator[](size_t place) const { return nodes_[place]; }

  /// Whether the last document that was added has more than blanks after its value.
  bool ignored_text() const { return ignored_text_; }

  /// A string's content, or any other value as it was written. Requires `keeps_sources`.
  std::string_view SourceOf(const JsonNode& node) const {
    return node.kind >= JsonKind::kArray ? sources_[&node - nodes_.data()] : node.text();
  }

  void Clear() {
    size_ = 0;
    text_used_ = 0;
    full_text_blocks_.clear();
  }

  /// The root of `text`, in place of all earlier documents.
  const JsonNode& Parse(std::string_view text) {
    Clear();
    return (*this)[Add(text)];
  }

 private:
  class Parser;

  /// Room for text that differs from the document's. Add what was written to `text_used_`.
  char* ReserveText(size_t bytes);

  JsonDialect dialect_;
  bool keeps_sources_;
  bool ignored_text_ = false;
  BudgetVector<JsonNode> nodes_;
  BudgetVector<std::string_view> sources_;  ///< At the places of arrays and objects.
  size_t size_ = 0;
  Buffer text_block_;
  size_t text_used_ = 0;
  std::vector<Buffer> full_text_blocks_;
};

/// The value of a kInteger or kFraction node.
double JsonDouble(const JsonNode& number);

}  // namespace firesteel::core
