// Ranks pages by the links between them. Each line of the file, if one is named, is a link: `FROM TO`.
//
//   firesteel submit page-rank [FILE]

#include <firesteel/firesteel.h>

#include <cstdio>

namespace {

using firesteel::Rdd;
using Rank = std::pair<std::string, double>;

constexpr int kRounds = 10;
constexpr double kDamping = 0.85;

Rdd<std::string> ReadLinks(const firesteel::SparkContext& sc, const char* file) {
  if (file != nullptr) return sc.textFile(file);
  return sc.parallelize<std::string>(
      {"home about", "home shop", "about home", "shop home", "shop about", "blog home", "home blog"});
}

}  // namespace

int main(int /*argc*/, char** argv) {
  firesteel::serveIfExecutor();
  const auto from_and_to = [](const std::string& line) {
    const size_t space = line.find(' ');
    return std::pair(line.substr(0, space), line.substr(space + 1));
  };
  const auto shares = [](const auto& page, const auto& emit) {
    const auto& [targets, rank] = page.second;
    for (const std::string& target : targets) emit({target, rank / static_cast<double>(targets.size())});
  };
  const auto damped = [](double total) { return 1 - kDamping + (kDamping * total); };

  const firesteel::SparkContext sc;
  const auto links = ReadLinks(sc, argv[1]).map(from_and_to).distinct().groupByKey().cache();
  // mapValues keeps the partitioner, so no join below moves the links.
  Rdd<Rank> ranks = links.mapValues([](const auto& /*targets*/) { return 1.0; });
  for (int round = 0; round < kRounds; ++round) {
    ranks = links.join(ranks).flatMap<Rank>(shares).reduceByKey(std::plus<>()).mapValues(damped);
  }
  const auto is_higher = [](const Rank& left, const Rank& right) {
    return std::tie(right.second, left.first) < std::tie(left.second, right.first);
  };
  for (const auto& [page, rank] : ranks.takeOrdered(10, is_higher)) std::printf("%s %.4f\n", page.c_str(), rank);
}
