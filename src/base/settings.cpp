#include "base/settings.h"

#include <charconv>
#include <unordered_map>

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidSetting{"INVALID_CONF_VALUE.TYPE_MISMATCH", "22022", ErrorKind::kIllegalArgument};

std::unordered_map<std::string_view, const SettingBase*>& DeclaredSettings() {
  static std::unordered_map<std::string_view, const SettingBase*> settings;
  return settings;
}

/// Reads the number at the start of `text` and removes it.
std::optional<int64_t> TakeInteger(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

/// The power of two that a unit such as "k" or "mb" stands for.
std::optional<int> UnitShift(std::string_view unit) {
  if (unit.ends_with('b')) unit.remove_suffix(1);
  if (unit.empty()) return 0;
  const size_t rank = std::string_view("kmgtp").find(unit);
  if (unit.size() != 1 || rank == std::string_view::npos) return std::nullopt;
  return 10 * static_cast<int>(rank + 1);
}

}  // namespace

SettingBase::SettingBase(std::string_view key, std::string_view default_text, Validator validate)
    : key_(key), default_text_(default_text), validate_(validate) {
  DeclaredSettings().emplace(key, this);
}

void FailInvalidSetting(std::string_view key, std::string_view text, std::string_view expected) {
  Fail(kInvalidSetting, "The setting \"{}\" cannot be '{}': it takes {}.", key, text, expected);
}

template <>
bool ParseSetting(std::string_view key, std::string_view text) {
  if (EqualsIgnoreCase(Trim(text), "true")) return true;
  if (EqualsIgnoreCase(Trim(text), "false")) return false;
  FailInvalidSetting(key, text, "true or false");
}

template <>
int64_t ParseSetting(std::string_view key, std::string_view text) {
  std::string_view rest = Trim(text);
  const std::optional<int64_t> number = TakeInteger(rest);
  if (!number || !rest.empty()) FailInvalidSetting(key, text, "a whole number");
  return *number;
}

template <>
ByteSize ParseSetting(std::string_view key, std::string_view text) {
  std::string_view rest = Trim(text);
  const std::optional<int64_t> number = TakeInteger(rest);
  const std::optional<int> shift = UnitShift(AsciiLower(rest));
  ByteSize size;
  if (!number || !shift || __builtin_mul_overflow(*number, int64_t{1} << *shift, &size.bytes)) {
    FailInvalidSetting(key, text, "a size such as 512m or 2g");
  }
  return size;
}

template <>
std::string ParseSetting(std::string_view /*key*/, std::string_view text) {
  return std::string(text);
}

const SettingBase* FindSetting(std::string_view key) {
  const auto found = DeclaredSettings().find(key);
  return found == DeclaredSettings().end() ? nullptr : found->second;
}

void Settings::Set(std::string_view key, std::string_view text) {
  if (const SettingBase* setting = FindSetting(key)) setting->validator()(key, text);
  entries_.insert_or_assign(std::string(key), std::string(text));
}

void Settings::Unset(std::string_view key) { entries_.erase(std::string(key)); }

std::optional<std::string> Settings::Find(std::string_view key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  if (const SettingBase* setting = FindSetting(key)) return std::string(setting->default_text());
  return std::nullopt;
}

}  // namespace firesteel::core
