#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::core {

/// A setting that the engine reads. Declare each as an `inline const` beside the code that reads it; declaring it
/// makes Settings::Set check its values.
class SettingBase {
 public:
  /// Throws if `text` is not a value of the setting `key`.
  using Validator = void (*)(std::string_view key, std::string_view text);

  SettingBase(std::string_view key, std::string_view default_text, Validator validate);

  std::string_view key() const { return key_; }
  std::string_view default_text() const { return default_text_; }
  Validator validator() const { return validate_; }

 private:
  std::string_view key_;
  std::string_view default_text_;
  Validator validate_;
};

/// A number of bytes, written as Spark writes it: "512m", "2gb", "1024".
struct ByteSize {
  int64_t bytes = 0;
};

/// Reads the text of the setting `key` as bool, int64_t, ByteSize or std::string, or throws.
template <typename T>
T ParseSetting(std::string_view key, std::string_view text);

[[noreturn]] void FailInvalidSetting(std::string_view key, std::string_view text, std::string_view expected);

template <typename T>
class Setting : public SettingBase {
 public:
  Setting(std::string_view key, std::string_view default_text, Validator validate = CheckType)
      : SettingBase(key, default_text, validate) {}

 private:
  static void CheckType(std::string_view key, std::string_view text) { ParseSetting<T>(key, text); }
};

/// The declared setting with this key, or nullptr.
const SettingBase* FindSetting(std::string_view key);

/// Keys and values, as in SparkConf. Any key may be set. Each query works on its own copy.
class Settings {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  void Set(std::string_view key, std::string_view text);
  void Unset(std::string_view key);

  /// What was set, else the declared default, else nothing.
  std::optional<std::string> Find(std::string_view key) const;

  template <typename T>
  T Get(const Setting<T>& setting) const {
    const auto found = entries_.find(setting.key());
    return ParseSetting<T>(setting.key(), found == entries_.end() ? setting.default_text() : found->second);
  }

  /// Only what was set.
  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

inline const Setting<bool> kAnsiEnabled{"spark.sql.ansi.enabled", "true"};
inline const Setting<bool> kCaseSensitive{"spark.sql.caseSensitive", "false"};

}  // namespace firesteel::core
