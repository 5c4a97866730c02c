#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/settings.h"

// Files of the driver that tasks on a cluster need: what a program adds to its context, and the program itself.
namespace firesteel::core {

// Set in a task on a cluster, and nowhere else: how many tasks its executor runs at once, and its private folder.
inline constexpr std::string_view kExecutorCoresKey = "spark.firesteel.executor.cores";
inline constexpr std::string_view kExecutorFolderKey = "spark.firesteel.executor.folder";

/// Names the private folder of the Python program's SparkContext, if that program started this process.
inline constexpr const char* kContextFolderVariable = "FIRESTEEL_CONTEXT_FOLDER";
std::optional<std::filesystem::path> ContextFolder();

/// While this lives, each job's tasks find a copy of the file or folder `path`, as it was when the job started or
/// later. It need not exist yet. It costs nothing without a cluster.
class ShippedFiles {
 public:
  /// `name` is a relative path.
  ShippedFiles(std::string name, std::filesystem::path path);
  ShippedFiles(const ShippedFiles&) = delete;
  ShippedFiles& operator=(const ShippedFiles&) = delete;
  ~ShippedFiles();

  /// By name.
  static std::map<std::string, std::filesystem::path> All();

  /// Where the copy is, given the settings of a task on a cluster. Otherwise nothing.
  static std::optional<std::filesystem::path> FindCopy(std::string_view name, const Settings& settings);

 private:
  const std::string name_;
};

}  // namespace firesteel::core
