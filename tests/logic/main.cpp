// Runs SQL logic tests. Each file gets a process of its own for each mode, so a crash or a hang fails that file alone.

#include <fmt/base.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>

#include "logic/run_record.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kSecondsUntilHung = 120;

struct Mode {
  std::string_view name;
  std::string_view setting;
  std::string_view value;
};

constexpr std::string_view kAvx2Mode = "avx2";
constexpr std::string_view kShuffledMode = "shuffled";
constexpr std::string_view kExecutors = "spark.firesteel.test.executors";

constexpr Mode kModes[] = {
    {"default", "spark.firesteel.optimizer.enabled", "true"},
    {"unoptimized", "spark.firesteel.optimizer.enabled", "false"},
    {"serialized", "spark.firesteel.test.roundTripPlans", "true"},
    {"sampled", "spark.firesteel.optimizer.leastRowsToSample", "0"},
    {"spilled", "spark.firesteel.test.alwaysSpill", "true"},
    {"tiny_batches", "spark.firesteel.test.scanBatchRows", "3"},
    {kAvx2Mode, "spark.firesteel.threads", "2"},
    {kShuffledMode, "spark.firesteel.test.alwaysShuffle", "true"},
    {"cluster", kExecutors, "4"},
    {"one_thread", "spark.firesteel.threads", "1"},
    {"many_threads", "spark.firesteel.threads", "64"},
};

/// Lives in memory that the parent shares with each child.
struct Progress {
  size_t current_line = 0;
  size_t passed = 0;
  size_t failed = 0;
};

Settings SettingsFor(const Mode& mode) {
  Settings settings;
  settings.Set("spark.sql.session.timeZone", "UTC");
  settings.Set("spark.firesteel.test.validatePlans", "true");
  settings.Set("spark.firesteel.threads", "4");
  if (mode.name == kShuffledMode) settings.Set(kExecutors, "4");
  settings.Set(mode.setting, mode.value);
  return settings;
}

void RunRecords(const std::string& path, const Mode& mode, Settings settings, const std::string& folder,
                Progress& progress) {
  if (mode.name == kAvx2Mode) hwy::DisableTargets(HWY_AVX3_DL);
  settings.Set("spark.sql.warehouse.dir", folder + "/warehouse");
  Session session(settings);
  for (const LogicRecord& record : ReadLogicFile(path)) {
    progress.current_line = record.line;
    alarm(kSecondsUntilHung);
    const auto problem = RunRecord(record, session, folder);
    ++(problem ? progress.failed : progress.passed);
    if (problem) fmt::print("{}:{} [{}]\n{}\n=> {}\n\n", path, record.line, mode.name, record.text, *problem);
  }
}

void RunFile(const std::string& path, const Mode& mode, const Settings& settings, const fs::path& folder,
             Progress& progress) {
  try {
    RunRecords(path, mode, settings, folder, progress);
  } catch (const std::exception& error) {
    fmt::print("{}:{} [{}]\n=> {}\n\n", path, progress.current_line, mode.name, error.what());
    ++progress.failed;
  }
}

fs::path NewFolder() {
  static size_t count = 0;
  fs::path folder = fs::temp_directory_path() / Format("firesteel-logic-{}-{}", getpid(), ++count);
  fs::create_directory(folder);
  return folder;
}

/// All files share this process, since each new one would wait for executors of its own.
void RunFileOnCluster(const std::string& path, const Mode& mode, std::string_view master, Progress& progress) {
  Settings settings = SettingsFor(mode);
  settings.Unset(kExecutors);
  ApplyMasterUrl(master, settings);
  const fs::path folder = NewFolder();
  RunFile(path, mode, settings, folder, progress);
  fs::remove_all(folder);
}

void RunFileInChild(const std::string& path, const Mode& mode, Progress& progress) {
  const fs::path folder = NewFolder();
  progress.current_line = 0;
  const pid_t child = fork();
  if (child == 0) {
    RunFile(path, mode, SettingsFor(mode), folder, progress);
    std::exit(0);
  }
  int status = 0;
  Check(child > 0 && waitpid(child, &status, 0) == child, "a child process can run");
  if (status != 0) {
    fmt::print("{}:{} [{}]\n=> the process ended: {}\n\n", path, progress.current_line, mode.name,
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failure status");
    ++progress.failed;
  }
  fs::remove_all(folder);
}

void AddTestFiles(const fs::path& path, std::vector<std::string>& files) {
  if (!fs::is_directory(path)) {
    files.push_back(path);
    return;
  }
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.path().extension() == ".test") files.push_back(entry.path());
  }
}

int Run(std::span<char*> arguments) {
  std::vector<Mode> modes;
  std::string_view master;
  bool is_understood = true;
  std::vector<std::string> files;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index] == std::string_view("--mode") && index + 1 < arguments.size()) {
      const Mode* mode = std::ranges::find(kModes, arguments[++index], &Mode::name);
      is_understood = is_understood && mode != std::end(kModes);
      if (is_understood) modes.push_back(*mode);
    } else if (arguments[index] == std::string_view("--master") && index + 1 < arguments.size()) {
      master = arguments[++index];
    } else {
      AddTestFiles(arguments[index], files);
    }
  }
  if (modes.empty()) modes.assign(std::begin(kModes), std::end(kModes));
  if (files.empty() || !is_understood) {
    fmt::print("Usage: firesteel_logic_tests [--mode NAME]... [--master URL] PATH...\n");
    return 2;
  }
  std::ranges::sort(files);

  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Progress& progress = *new (shared) Progress;
  for (const std::string& file : files) {
    const size_t failed_before = progress.failed;
    for (const Mode& mode : modes) {
      // The later modes would mostly repeat a failure.
      if (progress.failed != failed_before) break;
      if (master.empty()) {
        RunFileInChild(file, mode, progress);
      } else {
        RunFileOnCluster(file, mode, master, progress);
      }
    }
  }
  fmt::print("{} files: {} records passed, {} failed\n", files.size(), progress.passed, progress.failed);
  return progress.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace firesteel::core

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // Nothing is lost in a crash, or printed twice after a fork.
  return firesteel::core::Run({argv + 1, argv + argc});
}
