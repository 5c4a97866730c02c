#include "connect/timeouts.h"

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

constexpr std::array<std::pair<std::string_view, milliseconds>, 7> kUnits{
    {{"", 1ms}, {"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"min", 1min}, {"h", 1h}, {"d", 24h}}};

milliseconds ParseTime(std::string_view key, std::string_view text) {
  const std::string lower = AsciiLower(Trim(text));
  int32_t count = 0;
  const auto [rest, error] = std::from_chars(lower.data(), lower.data() + lower.size(), count);
  const auto* unit = std::ranges::find(kUnits, std::string_view(rest), [](const auto& entry) { return entry.first; });
  if (error != std::errc() || unit == kUnits.end()) FailInvalidSetting(key, text, "a time such as 500ms, 30s or 2h");
  return count * unit->second;
}

}  // namespace

TimeoutSetting::TimeoutSetting(std::string_view key, std::string_view default_text)
    : Setting(key, default_text, [](std::string_view name, std::string_view text) { ParseTime(name, text); }) {}

bool TimeoutSetting::HasPassed(Moment since, const Settings& settings) const {
  const milliseconds timeout = ParseTime(key(), settings.Get(*this));
  return timeout > 0ms && std::chrono::floor<milliseconds>(Moment::clock::now() - since) >= timeout;
}

}  // namespace firesteel::core
