#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "firesteel/data_frame.h"

namespace firesteel {

namespace core {
class Session;
}

/// The settings of a session. A change reaches the calls that are made after it.
class RuntimeConfig {
 public:
  void set(const std::string& key, const Value& value) const;
  void unset(const std::string& key) const;
  /// What was set, else the default, else nothing.
  std::optional<std::string> get(const std::string& key) const;

 private:
  friend class SparkSession;
  explicit RuntimeConfig(std::shared_ptr<core::Session> session) : session_(std::move(session)) {}

  std::shared_ptr<core::Session> session_;
};

/// Says how to read files. Each call gives a new reader, so one can be the start of several.
class DataFrameReader {
 public:
  [[nodiscard]] DataFrameReader format(std::string name) const;
  [[nodiscard]] DataFrameReader option(std::string key, const Value& value) const;
  /// Such as "id INT, title STRING".
  [[nodiscard]] DataFrameReader schema(std::string columns) const;

  /// These list the files at once, and infer the schema if none was given.
  DataFrame load(const Strings& paths = {}) const;
  DataFrame csv(const Strings& paths) const { return format("csv").load(paths); }

 private:
  friend class SparkSession;
  explicit DataFrameReader(std::shared_ptr<core::Session> session) : session_(std::move(session)) {}

  std::shared_ptr<core::Session> session_;
  std::string format_ = "parquet";
  std::vector<std::pair<std::string, std::string>> options_;
  std::optional<std::string> schema_;
};

/// Settings and temporary views. Thread-safe. Copies share one session, which lasts while they or its DataFrames do.
class SparkSession {
 public:
  class Builder {
   public:
    /// local, local[N] or local[*], which is the default.
    Builder& master(const std::string& url) { return config("spark.master", url); }
    Builder& appName(const std::string& name) { return config("spark.app.name", name); }
    Builder& config(std::string key, const Value& value);

    /// The session that this gave before, if it still exists, with these settings added; else a new one.
    SparkSession getOrCreate() const;
    /// A session that shares nothing with others.
    SparkSession create() const;

   private:
    std::vector<std::pair<std::string, std::string>> settings_;
  };

  static Builder builder() { return {}; }

  RuntimeConfig conf() const { return RuntimeConfig(session_); }
  DataFrameReader read() const { return DataFrameReader(session_); }

  /// One statement. A command runs at once.
  DataFrame sql(const std::string& statement) const;
  DataFrame table(const std::string& name) const;

  /// The BIGINT column `id`, up to but not including `end`.
  DataFrame range(int64_t end) const { return range(0, end); }
  DataFrame range(int64_t start, int64_t end, int64_t step = 1) const;

  /// Values are cast to the types of `schema`, such as "id INT, born DATE", so a date may be given as text.
  DataFrame createDataFrame(const std::vector<std::vector<Value>>& rows, const std::string& schema) const;

 private:
  friend class SparkContext;
  explicit SparkSession(std::shared_ptr<core::Session> session) : session_(std::move(session)) {}

  std::shared_ptr<core::Session> session_;
};

}  // namespace firesteel
