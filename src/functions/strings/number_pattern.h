#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/int128.h"
#include "functions/string_writer.h"

namespace firesteel::core {

/// A format of to_number and to_char, such as "$99,999.00MI".
class NumberPattern {
 public:
  /// Throws INVALID_FORMAT if it is malformed.
  explicit NumberPattern(std::string_view format);

  size_t precision() const { return whole_digits_ + scale_; }
  size_t scale() const { return scale_; }

  /// The unscaled value, or nothing if the text does not fit. Requires a precision of at most 38.
  std::optional<Int128> Parse(std::string_view text) const;

  /// Every digit is a # if the number has more of them than the format, on either side of the point.
  void Write(Int128 unscaled, int scale, StringWriter& out) const;

 private:
  /// The digits between two commas.
  struct Group {
    size_t size = 0;
    bool is_padded = false;  ///< With zeros. Such a group is also read only if it is full.
  };

  enum class Sign : char { kNone, kAlways, kIfNegative, kBrackets };

  static Sign TakeSign(std::string_view& symbols);
  bool TakeWholePart(std::string_view& text, Int128& value) const;
  void WriteWholePart(std::string_view digits, bool overflows, char sign, StringWriter& out) const;

  Sign leading_sign_ = Sign::kNone;
  bool has_dollar_ = false;
  std::vector<Group> groups_;
  size_t whole_digits_ = 0;
  bool has_point_ = false;
  size_t scale_ = 0;
  Sign trailing_sign_ = Sign::kNone;
};

}  // namespace firesteel::core
