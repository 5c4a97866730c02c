#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firesteel::core {

inline bool IsGlob(std::string_view path) { return path.find_first_of("*?[{\\") != std::string_view::npos; }

/// "a1" and "a2" for "a{1,2}". Throws if there are unreasonably many.
std::vector<std::string> ExpandBraces(const std::string& glob);

/// `glob` has no braces.
bool MatchesGlob(const std::string& name, const std::string& glob);

}  // namespace firesteel::core
