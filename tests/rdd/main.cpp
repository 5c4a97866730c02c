#include "rdd_fixture.h"

namespace firesteel {

INSTANTIATE_TEST_SUITE_P(Processes, RddTest, testing::Values(Place::kOneProcess, Place::kExecutors, Place::kCluster),
                         [](const auto& place) { return std::array{"One", "Executors", "Cluster"}[place.index]; });

}  // namespace firesteel

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
