#include "cli/python_command.h"

#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "cli/hand_over.h"

namespace firesteel::core {

void RunPythonCommand(std::span<char* const> arguments) {
  // In a build and in the C++ package, python/ lies beside bin/.
  std::string module_path = ProgramBesideThis("../python");
  if (const char* inherited = std::getenv("PYTHONPATH")) module_path += std::string(":") + inherited;
  setenv("PYTHONPATH", module_path.c_str(), /*replace=*/1);
  setenv("FIRESTEEL_ENGINE", ProgramBesideThis("").c_str(), /*replace=*/1);
  setenv("PYTHONHASHSEED", "0", /*replace=*/0);  // As under spark-submit, the program hashes as its workers do.

  std::vector<std::string> command{"-m", "firesteel"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const char* python = std::getenv("PYSPARK_PYTHON");
  HandOverTo(python != nullptr ? python : "python3", std::move(command));
}

}  // namespace firesteel::core
