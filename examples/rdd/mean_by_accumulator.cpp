// Finds a mean with an accumulator of its own kind, which adds up a count and a total.

#include <firesteel/firesteel.h>

#include <iostream>

namespace {

struct Seen {
  int64_t count = 0;
  double total = 0;

  auto fields() { return std::tie(count, total); }
};

struct CountAndTotal {
  static Seen zero() { return {}; }
  static void addInPlace(Seen& seen, const Seen& more) { seen = {seen.count + more.count, seen.total + more.total}; }
  static void addInPlace(Seen& seen, int64_t number) { addInPlace(seen, {1, static_cast<double>(number)}); }
};

}  // namespace

int main() {
  firesteel::serveIfExecutor();
  const firesteel::SparkContext sc;
  const auto numbers_seen = sc.accumulator<Seen, CountAndTotal>();
  sc.range(1, 1001).foreach ([](int64_t number, const auto& seen) { seen.add(number); }, numbers_seen);
  const auto [count, total] = numbers_seen.value();
  std::cout << "The mean of " << count << " numbers is " << total / static_cast<double>(count) << '\n';
}
