#pragma once

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "sources/file_listing.h"

namespace firesteel::core {

// A module declares no Settings, since it loads while other threads read the list of those.
std::string SettingText(const Settings& settings, std::string_view key, std::string_view otherwise);
bool SettingFlag(const Settings& settings, std::string_view key, std::string_view otherwise);

/// Throws if the setting has any other value than `supported`.
void RefuseSetting(const Settings& settings, std::string_view key, std::string_view supported);

/// Throws if `key` is set in any way in which Spark would pass it to Hadoop: as an option, or as a setting with or
/// without "spark.hadoop.". The message leaves its value out.
void RefuseHadoopSetting(std::string_view key, std::span<const Option> options, const Settings& settings);

[[noreturn]] void FailUnknownCodec(std::string_view format, std::string_view name, std::span<const std::string> known);

/// The one of `codecs` whose member `name` is the given one.
template <typename Codec, size_t kCount>
const Codec& FindCodec(std::string_view format, const Codec (&codecs)[kCount], std::string_view name) {
  const Codec* found = std::ranges::find(codecs, name, &Codec::name);
  if (found != std::end(codecs)) return *found;
  std::vector<std::string> names;
  for (const Codec& codec : codecs) names.emplace_back(codec.name);
  FailUnknownCodec(format, name, names);
}

/// For code that does not know which file it reads. Use it within NamingFile.
[[noreturn]] void FailCorrupt(std::string_view problem);

/// Runs `action`, and reports what a library or FailCorrupt throws as a fault of this file.
template <typename Action>
decltype(auto) NamingFile(std::string_view format, const ListedFile& file, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const QueryError&) {
    throw;
  } catch (const std::exception& error) {
    Fail(kFailedReadFile, "Cannot read the {} file {}: {}", format, file.path, error.what());
  }
}

}  // namespace firesteel::core
