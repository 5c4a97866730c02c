find_package(CLI11 REQUIRED)

add_executable(movielens-generate generate.cpp)
target_link_libraries(movielens-generate PRIVATE CLI11::CLI11 fmt::fmt)

file(GLOB report_sources CONFIGURE_DEPENDS report*.cpp)
if(report_sources)
  add_executable(movielens ${report_sources})
  target_link_libraries(movielens PRIVATE Firesteel::firesteel fmt::fmt)
endif()
