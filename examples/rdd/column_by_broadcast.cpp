// Sums the column of a table that a broadcast variable names.
//
//   firesteel submit column-by-broadcast [COLUMN]

#include <firesteel/firesteel.h>

#include <algorithm>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  const std::vector<std::string> columns{"volts", "amps", "watts"};
  const std::vector<std::string> lines{"230,2,460", "231,5,1155", "229,1,229", "230,10,2300"};
  const std::string name = argc > 1 ? argv[1] : "watts";
  const auto found = std::ranges::find(columns, name);
  if (found == columns.end()) {
    std::cerr << "The columns are volts, amps and watts.\n";
    return 2;
  }

  const firesteel::SparkContext sc;
  const auto cell = [](const std::string& line, const firesteel::Broadcast<int>& column) {
    std::istringstream cells(line);
    std::string text;
    for (int i = 0; i <= column.value(); ++i) std::getline(cells, text, ',');
    return std::stol(text);
  };
  const auto column = sc.broadcast(static_cast<int>(found - columns.begin()));
  std::cout << "The sum of " << name << " is " << sc.parallelize(lines).map(cell, column).sum() << '\n';
}
