#include "functions/strings/number_digits.h"

#include "base/text.h"

namespace firesteel::core {

NumberDigits ToDigits(Int128 unscaled, int64_t scale, size_t places, Rounding rounding) {
  const int64_t excess = scale - static_cast<int64_t>(places);
  Int128 magnitude = unscaled < 0 ? -unscaled : unscaled;
  if (excess > 0) magnitude = DropDigits(magnitude, excess, rounding);

  std::string digits;
  if (magnitude != 0) digits = Format("{}", magnitude).append(excess < 0 ? static_cast<size_t>(-excess) : 0, '0');
  if (digits.size() < places) digits.insert(0, places - digits.size(), '0');
  return {digits.substr(0, digits.size() - places), digits.substr(digits.size() - places)};
}

std::string GroupDigits(std::string_view digits, size_t group_size) {
  std::string grouped;
  for (size_t index = 0; index < digits.size(); ++index) {
    if (index > 0 && (digits.size() - index) % group_size == 0) grouped += ',';
    grouped += digits[index];
  }
  return grouped;
}

}  // namespace firesteel::core
