#pragma once

#include <string>
#include <string_view>

namespace firesteel::core {

/// Whether a full path is a store's URL. Any other is absolute and local.
inline bool IsUrl(std::string_view full_path) { return !full_path.starts_with('/'); }

/// "file:///a" for "/a", as Spark's input_file_name gives it. A URL stays as it is.
inline std::string FileUri(const std::string& full_path) {
  return IsUrl(full_path) ? full_path : "file://" + full_path;
}

/// "file:/a" for "/a", as Spark's messages give it.
inline std::string ShortFileUri(const std::string& full_path) {
  return IsUrl(full_path) ? full_path : "file:" + full_path;
}

}  // namespace firesteel::core
