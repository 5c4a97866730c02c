#include "sources/globs.h"

#include <fnmatch.h>

#include <set>

#include "base/error.h"

namespace firesteel::core {

std::vector<std::string> ExpandBraces(const std::string& glob) {
  constexpr size_t kMostSteps = 100'000;
  std::set<std::string> expanded;
  std::vector<std::string> waiting = {glob};
  for (size_t step = 0; !waiting.empty(); ++step) {
    if (step == kMostSteps) Fail(kUnsupportedFeature, "The glob {} has too many alternatives.", glob);
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    const size_t close = next.find('}');
    const size_t open = next.rfind('{', close);
    if (close == std::string::npos || open == std::string::npos) {
      expanded.insert(next);
      continue;
    }
    for (size_t begin = open + 1; begin <= close;) {
      const size_t end = next.find_first_of(",}", begin);
      waiting.push_back(next.substr(0, open) + next.substr(begin, end - begin) + next.substr(close + 1));
      begin = end + 1;
    }
  }
  return {expanded.begin(), expanded.end()};
}

bool MatchesGlob(const std::string& name, const std::string& glob) {
  return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

}  // namespace firesteel::core
