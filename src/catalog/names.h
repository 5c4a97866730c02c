#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// How names are compared, and written in messages.
namespace firesteel::core {

/// Equal for two names exactly when they name the same thing.
std::string NameKey(std::string_view name, bool case_sensitive);

bool SameName(std::string_view left, std::string_view right, bool case_sensitive);

/// "`t`.`a`"
std::string QuoteParts(std::span<const std::string> parts);

/// " Did you mean `a` or `b`?", or nothing if there are no candidates.
std::string SuggestNames(std::string_view name, std::span<const std::string> candidates);
std::string SuggestQualifiedNames(std::span<const std::string> name,
                                  std::span<const std::vector<std::string>> candidates);

}  // namespace firesteel::core
