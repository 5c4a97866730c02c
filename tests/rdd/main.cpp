#include "rdd_fixture.h"

namespace firesteel {

INSTANTIATE_TEST_SUITE_P(Processes, RddTest, testing::Bool(),
                         [](const auto& mode) { return mode.param ? "Executors" : "One"; });

}  // namespace firesteel

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
