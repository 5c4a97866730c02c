#pragma once

#include <firesteel/firesteel.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "base/memory.h"
#include "sources/file_system.h"

namespace firesteel {

enum class Place : uint8_t { kOneProcess, kExecutors, kCluster };

/// The parameter says where functions run.
class RddTest : public testing::TestWithParam<Place> {
 protected:
  RddTest() { std::filesystem::create_directories(folder_); }
  ~RddTest() override {
    core::MemoryBudget::SetLimit(usual_limit_);
    std::filesystem::remove_all(folder_);
  }

  static SparkSession NewSession(const std::string& master = "local[2]") {
    return SparkSession::builder()
        .master(master)
        .config("spark.firesteel.rdd.executorProcesses", GetParam() == Place::kExecutors)
        .config("spark.firesteel.test.executors", GetParam() == Place::kCluster ? 2 : 0)
        .config("spark.task.maxFailures", 1)
        .config("spark.shuffle.compress", false)  // Tests of memory use rows that would shrink to nothing.
        .create();
  }

  std::string WriteFile(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ + name, std::ios::binary) << text;
    return folder_ + name;
  }

  /// Empty if `action` succeeds.
  static std::string ErrorOf(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  const size_t usual_limit_ = core::MemoryBudget::Limit();
  const std::string folder_ = std::filesystem::temp_directory_path() / core::NewWriteId() / "";
  const SparkSession spark_ = NewSession();
  const SparkContext sc_{spark_};
};

}  // namespace firesteel
