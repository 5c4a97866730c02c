#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace firesteel::core::xml {

inline constexpr size_t kMaxDepth = 1000;

/// One XML text at a time, as a tree in which references are replaced and adjacent text, CDATA too, is one node.
/// It never reads a DTD, so there are no entities but the five of XML.
class Document {
 public:
  enum class Use : uint8_t {
    kRecord,  ///< Comments, processing instructions and what follows the root are dropped.
    kXPath,
  };

  /// Gives what is wrong with the text, if it is not well-formed or nests deeper than kMaxDepth.
  std::optional<std::string_view> Parse(std::string_view text, Use use);

  /// Renames each `prefix:name` to `name`.
  void DropPrefixes(bool of_declarations);

  const pugi::xml_document& tree() const { return tree_; }
  pugi::xml_node root() const { return tree_.document_element(); }

 private:
  std::optional<std::string_view> CheckTopLevel(std::string_view text, Use use);
  std::optional<std::string_view> Resolve(pugi::xml_node element, size_t depth);

  pugi::xml_document tree_;
  std::string scratch_;
};

inline bool IsText(pugi::xml_node node) { return node.type() == pugi::node_pcdata; }

/// Whether XML allows this as the name of an element or attribute, without a prefix.
bool IsPlainName(std::string_view name);

/// Whether XML forbids this byte in any form.
constexpr bool IsForbiddenByte(char byte) {
  return static_cast<uint8_t>(byte) < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

}  // namespace firesteel::core::xml
