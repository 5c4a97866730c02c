#pragma once

#include <string>
#include <string_view>

#include "formats/time_formatter.h"
#include "formats/xml/options.h"

namespace firesteel::core::xml {

inline constexpr ErrorClass kUnwritable{"UNSUPPORTED_FEATURE.XML_OUTPUT", "0A000", ErrorKind::kIllegalArgument};

/// Writes structs and VARIANTs as elements. Thread-safe.
class RecordWriter {
 public:
  /// A record is indented as if it lay inside `depth` other elements, but for its first line.
  RecordWriter(const OptionMap& options, const Settings& settings, size_t depth = 0);

  const std::string& indent() const { return indent_; }
  bool indents() const { return !indent_.empty(); }

  /// A vector of STRING with an element named rowTag for each struct, and then `ending`.
  Vector Write(const Vector& structs, std::string_view ending) const;

 private:
  struct Column;
  class Output;

  Column Prepare(const Vector& values) const;
  Vector Print(const Vector& values) const;

  Mapping mapping_;
  std::string row_tag_;
  std::string item_tag_;
  std::string indent_;
  size_t depth_;
  bool checks_names_;
  TimeFormatter times_;
  Settings settings_;
};

}  // namespace firesteel::core::xml
