// The jobs of rdd_jobs.py, in C++. `rdd-jobs JOB FOLDER` prints one's answer.

#include <firesteel/firesteel.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>

namespace {

using firesteel::Rdd;
using firesteel::SparkContext;
using std::pair;
using std::string_view;
using Answer = pair<int64_t, int64_t>;

constexpr int kRounds = 10;

string_view Field(string_view line, int index, char separator = ',') {
  for (; index > 0; --index) line.remove_prefix(line.find(separator) + 1);
  return line.substr(0, line.find(separator));
}

int64_t Number(string_view text) {
  int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
    throw std::invalid_argument("Not a number: " + std::string(text));
  }
  return number;
}

template <typename T>
Answer CountAndSum(const std::vector<T>& numbers) {
  T sum = 0;
  for (const T number : numbers) sum += number;
  return {numbers.size(), std::llroundl(sum)};
}

auto CustomersAndCents(const SparkContext& sc, const std::string& folder) {
  return sc.textFile(folder + "/orders.csv").map([](string_view line) {
    return pair(Field(line, 0), Number(Field(line, 2)));
  });
}

Answer WordCount(const SparkContext& sc, const std::string& folder) {
  const auto split = [](string_view line, const auto& emit) {
    for (size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
      end = std::min(line.find(' ', begin), line.size());
      if (end > begin) emit(line.substr(begin, end - begin));
    }
  };
  return CountAndSum(sc.textFile(folder + "/words.txt")
                         .flatMap<string_view>(split)
                         .map([](string_view word) { return pair(word, int64_t{1}); })
                         .reduceByKey(std::plus<>())
                         .values()
                         .collect());
}

Answer Group(const SparkContext& sc, const std::string& folder) {
  const auto median = [](std::vector<int64_t> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  };
  return CountAndSum(CustomersAndCents(sc, folder).groupByKey().mapValues(median).values().collect());
}

Answer Join(const SparkContext& sc, const std::string& folder) {
  const auto regions = sc.textFile(folder + "/customers.csv").map([](string_view line) {
    return pair(Field(line, 0), Number(Field(line, 1)));
  });
  return CountAndSum(CustomersAndCents(sc, folder)
                         .join(regions)
                         .map([](const auto& row) { return pair(row.second.second, row.second.first); })
                         .reduceByKey(std::plus<>())
                         .map([](const auto& total) { return total.first * total.second; })
                         .collect());
}

struct SortedRun {
  int64_t first = 0;
  int64_t last = 0;
  int64_t count = 0;
  int64_t sum = 0;

  auto fields() { return std::tie(first, last, count, sum); }

  void Append(const SortedRun& next) {
    if (next.count == 0) return;
    if (count > 0 && next.first < last) throw std::logic_error("The keys are out of order.");
    *this = {count == 0 ? next.first : first, next.last, count + next.count, sum + next.sum};
  }
};

Answer Sort(const SparkContext& sc, const std::string& folder) {
  const auto summarize = [](const auto& partition, const auto& emit) {
    SortedRun run;
    partition.forEach([&](const auto& row) { run.Append({row.first, row.first, 1, row.first}); });
    emit(run);
  };
  const auto rows =
      sc.textFile(folder + "/orders.csv").map([](string_view line) { return pair(Number(Field(line, 2)), line); });
  SortedRun all;
  for (const SortedRun& run : rows.sortByKey().mapPartitions<SortedRun>(summarize).collect()) all.Append(run);
  return {all.count, all.sum};
}

Answer PageRank(const SparkContext& sc, const std::string& folder) {
  const auto link = [](string_view line) { return pair(Number(Field(line, 0, ' ')), Number(Field(line, 1, ' '))); };
  const auto shares = [](const auto& page, const auto& emit) {
    const auto& [targets, rank] = page.second;
    for (const int64_t target : targets) emit({target, rank / static_cast<double>(targets.size())});
  };
  const auto links = sc.textFile(folder + "/links.txt").map(link).distinct().groupByKey().cache();
  Rdd<pair<int64_t, double>> ranks = links.mapValues([](const auto& /*targets*/) { return 1.0; });
  for (int round = 0; round < kRounds; ++round) {
    ranks =
        links.join(ranks).flatMap<pair<int64_t, double>>(shares).reduceByKey(std::plus<>()).mapValues([](double total) {
          return 0.15 + (0.85 * total);
        });
  }
  return CountAndSum(ranks.values().collect());
}

}  // namespace

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  const std::map<string_view, Answer (*)(const SparkContext&, const std::string&)> jobs{
      {"word-count", WordCount}, {"group", Group}, {"join", Join}, {"sort", Sort}, {"page-rank", PageRank}};
  if (argc != 3 || !jobs.contains(argv[1])) {
    std::fputs("Usage: rdd-jobs word-count|group|join|sort|page-rank FOLDER\n", stderr);
    return 2;
  }
  const auto [count, sum] = jobs.at(argv[1])(SparkContext(), argv[2]);
  std::printf("%ld %ld\n", count, sum);
}
