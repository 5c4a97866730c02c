#include "base/duration_setting.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/text.h"

namespace firesteel::core {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

milliseconds ParseDuration(std::string_view key, std::string_view text, milliseconds bare_unit) {
  const std::array<std::pair<std::string_view, milliseconds>, 7> units{
      {{"", bare_unit}, {"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"min", 1min}, {"h", 1h}, {"d", 24h}}};
  const std::string lower = AsciiLower(Trim(text));
  int32_t count = 0;
  const auto [rest, error] = std::from_chars(lower.data(), lower.data() + lower.size(), count);
  const auto* unit = std::ranges::find(units, std::string_view(rest), [](const auto& entry) { return entry.first; });
  if (error != std::errc() || unit == units.end()) FailInvalidSetting(key, text, "a time such as 500ms, 30s or 2h");
  return count * unit->second;
}

void CheckDuration(std::string_view key, std::string_view text) { ParseDuration(key, text, 1ms); }

}  // namespace

DurationSetting::DurationSetting(std::string_view key, std::string_view default_text, milliseconds bare_unit)
    : Setting(key, default_text, CheckDuration), bare_unit_(bare_unit) {}

milliseconds DurationSetting::Of(const Settings& settings) const {
  return ParseDuration(key(), settings.Get(*this), bare_unit_);
}

}  // namespace firesteel::core
