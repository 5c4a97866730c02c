// Counts words by their first letter in two ways, and shows what each sends through the shuffle.
//
//   firesteel submit first-letters README.md

#include <firesteel/firesteel.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <numeric>

namespace {

using Count = std::pair<char, int>;

void Report(const char* way, const firesteel::Rdd<Count>& counts, const firesteel::SparkContext& sc) {
  const auto is_commoner = [](Count left, Count right) {
    return std::tie(right.second, left.first) < std::tie(left.second, right.first);
  };
  const uint64_t before = sc.shuffledBytes();
  const std::vector<Count> commonest = counts.takeOrdered(3, is_commoner);
  std::cout << way << ": ";
  for (const auto& [letter, count] : commonest) std::cout << letter << ' ' << count << ", ";
  std::cout << sc.shuffledBytes() - before << " bytes shuffled\n";
}

}  // namespace

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  if (argc != 2) {
    std::cerr << "Name a text file.\n";
    return 2;
  }
  const auto split = [](std::string_view line, const auto& emit) {
    for (size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
      end = std::min(line.find_first_of(" \t", begin), line.size());
      if (end > begin) emit(line.substr(begin, end - begin));
    }
  };
  const auto is_word = [](std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; });
  };

  const firesteel::SparkContext sc;
  const auto words = sc.textFile(argv[1]).flatMap<std::string_view>(split).filter(is_word);
  const auto ones = words.map([](std::string_view word) { return Count(std::tolower(word.front()), 1); });
  const auto sum = [](const std::vector<int>& values) { return std::reduce(values.begin(), values.end()); };
  Report("groupByKey", ones.groupByKey().mapValues(sum), sc);  // Sends a 1 for every word.
  Report("reduceByKey", ones.reduceByKey(std::plus<>()), sc);  // Sends a sum for each letter of each partition.
}
