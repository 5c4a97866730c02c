#include "formats/datetime_settings.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotAnOption{"INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS", "22022", ErrorKind::kIllegalArgument};
constexpr ErrorClass kTimeTypeIsOff{"UNSUPPORTED_TIME_TYPE", "0A000", ErrorKind::kAnalysis};

constexpr auto kTimestampTypes = std::to_array<std::string_view>({"TIMESTAMP_LTZ", "TIMESTAMP_NTZ"});
constexpr auto kPolicies = std::to_array<std::string_view>({"CORRECTED", "EXCEPTION", "LEGACY"});

template <const auto& kOptions>
size_t IndexOfOption(std::string_view text) {
  return std::ranges::find(kOptions, AsciiUpper(Trim(text))) - kOptions.begin();
}

template <const auto& kOptions>
void ExpectOption(std::string_view key, std::string_view text) {
  if (IndexOfOption<kOptions>(text) < kOptions.size()) return;
  const std::vector<std::string> names(kOptions.begin(), kOptions.end());
  Fail(kNotAnOption, "The setting \"{}\" cannot be '{}': it takes {}.", key, text, JoinText(names, " or "));
}

const Setting<std::string> kTimestampType{"spark.sql.timestampType", "TIMESTAMP_LTZ", ExpectOption<kTimestampTypes>};
const Setting<std::string> kParserPolicy{"spark.sql.legacy.timeParserPolicy", "CORRECTED", ExpectOption<kPolicies>};
const Setting<bool> kTimeTypeEnabled{"spark.sql.timeType.enabled", "false"};

}  // namespace

TypeId DefaultTimestampType(const Settings& settings) {
  return IndexOfOption<kTimestampTypes>(settings.Get(kTimestampType)) == 0 ? TypeId::kTimestamp : TypeId::kTimestampNtz;
}

TimeParserPolicy TimeParserPolicyOf(const Settings& settings) {
  return static_cast<TimeParserPolicy>(IndexOfOption<kPolicies>(settings.Get(kParserPolicy)));
}

void ExpectTimeTypeEnabled(const Settings& settings) {
  if (settings.Get(kTimeTypeEnabled)) return;
  Fail(kTimeTypeIsOff, "The type TIME is off. Set {} to true to use it.", kTimeTypeEnabled.key());
}

}  // namespace firesteel::core
