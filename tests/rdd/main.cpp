#include <array>

#include "rdd_fixture.h"

namespace firesteel {

constexpr std::array kPlaceNames{"One", "Executors", "Cluster"};

INSTANTIATE_TEST_SUITE_P(Processes, RddTest, testing::Values(Place::kOneProcess, Place::kExecutors, Place::kCluster),
                         [](const auto& place) { return kPlaceNames[place.index]; });

}  // namespace firesteel

int main(int argc, char** argv) {
  firesteel::serveIfExecutor();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
