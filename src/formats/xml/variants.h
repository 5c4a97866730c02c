#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "formats/variant_builder.h"
#include "formats/xml/document.h"
#include "formats/xml/options.h"

namespace firesteel::core::xml {

/// Gives XML as the slots of VARIANTs. Each is valid until the next call.
class VariantReader {
 public:
  /// An object of its attributes, children and text, in which a repeated name is an array. An element with only text is
  /// that value, and an empty one is null.
  std::string_view ReadElement(pugi::xml_node element, const ReadOptions& options);

  /// A boolean, a number or a string.
  std::string_view ReadText(std::string_view text, const ReadOptions& options);

 private:
  void AddElement(pugi::xml_node element, const ReadOptions& options);
  void AddText(std::string_view text, const ReadOptions& options);

  VariantBuilder builder_;
  std::deque<std::string> attribute_keys_;
};

}  // namespace firesteel::core::xml
