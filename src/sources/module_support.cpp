#include "sources/module_support.h"

#include <stdexcept>

#include "formats/option_map.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownCodec{"CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION", "56038",
                                   ErrorKind::kIllegalArgument};

}  // namespace

std::string SettingText(const Settings& settings, std::string_view key, std::string_view otherwise) {
  return settings.Find(key).value_or(std::string(otherwise));
}

bool SettingFlag(const Settings& settings, std::string_view key, std::string_view otherwise) {
  return ParseSetting<bool>(key, SettingText(settings, key, otherwise));
}

void RefuseSetting(const Settings& settings, std::string_view key, std::string_view supported) {
  if (!EqualsIgnoreCase(SettingText(settings, key, supported), supported)) {
    Fail(kUnsupportedFeature, "{} can only be {}.", key, supported);
  }
}

void RefuseHadoopSetting(std::string_view key, std::span<const Option> options, const Settings& settings) {
  if (OptionMap(options).Find(key).has_value() || !SettingText(settings, key, "").empty() ||
      !SettingText(settings, Format("spark.hadoop.{}", key), "").empty()) {
    Fail(kUnsupportedFeature, "The option or setting {} is not supported yet. Leave it unset.", key);
  }
}

void FailUnknownCodec(std::string_view format, std::string_view name, std::span<const std::string> known) {
  Fail(kUnknownCodec, "{} cannot be written with the codec {}. Choose from: {}.", format, QuoteName(name),
       JoinText(known, ", "));
}

void FailCorrupt(std::string_view problem) { throw std::runtime_error(std::string(problem)); }

}  // namespace firesteel::core
