#include "plan/join_types.h"

#include <map>
#include <string>

namespace firesteel::core {

constexpr ErrorClass kUnsupportedJoinType{"UNSUPPORTED_JOIN_TYPE", "0A000", ErrorKind::kAnalysis};

JoinType ParseJoinType(std::string_view how) {
  using enum JoinType;
  static const std::map<std::string, JoinType> kTypes = {
      {"inner", kInner},      {"cross", kInner}, {"left", kLeft},     {"leftouter", kLeft}, {"right", kRight},
      {"rightouter", kRight}, {"full", kFull},   {"outer", kFull},    {"fullouter", kFull}, {"semi", kSemi},
      {"leftsemi", kSemi},    {"anti", kAnti},   {"leftanti", kAnti},
  };
  std::string name = AsciiLower(how);
  std::erase(name, '_');
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) {
    Fail(kUnsupportedJoinType, "'{}' is no type of join. Use inner, cross, left, right, full, semi or anti.", how);
  }
  return found->second;
}

}  // namespace firesteel::core
