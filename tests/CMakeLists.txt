find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
if(NOT sources)
  return()
endif()
add_executable(firesteel_tests ${sources})
target_include_directories(firesteel_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(firesteel_tests PRIVATE firesteel firesteel_internals GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(firesteel_tests PRIVATE -O0) # Tests build sooner, and their time is spent in the library.
add_test(NAME firesteel_tests COMMAND firesteel_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
