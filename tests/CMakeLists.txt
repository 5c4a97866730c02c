find_package(GTest REQUIRED)
find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Snappy CONFIG REQUIRED)

add_compile_options(-O0) # Tests build sooner, and their time is spent in the library.

add_library(firesteel_test_support STATIC logic/result_text.cpp)
target_include_directories(firesteel_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(firesteel_test_support PUBLIC firesteel firesteel_internals)
add_dependencies(firesteel_test_support firesteel_modules)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(firesteel_tests ${unit_tests})
target_link_libraries(firesteel_tests PRIVATE firesteel_test_support GTest::gmock GTest::gtest_main hwy::hwy rapidcheck
                                              Snappy::snappy)
add_test(NAME unit COMMAND firesteel_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_executable(firesteel_logic_tests logic/logic_file.cpp logic/main.cpp logic/run_record.cpp)
target_link_libraries(firesteel_logic_tests PRIVATE firesteel_test_support hwy::hwy)
add_test(NAME logic COMMAND firesteel_logic_tests tests/sql WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_executable(firesteel-function-reference ${PROJECT_SOURCE_DIR}/tools/function_reference.cpp)
target_link_libraries(firesteel-function-reference PRIVATE firesteel firesteel_internals)

# These have a main() of their own, so that they can start as executors.
file(GLOB rdd_tests CONFIGURE_DEPENDS rdd/*.cpp)
add_executable(firesteel_rdd_tests ${rdd_tests})
target_link_libraries(firesteel_rdd_tests PRIVATE firesteel firesteel_internals GTest::gmock)
add_test(NAME rdd COMMAND firesteel_rdd_tests)

if(FIRESTEEL_SANITIZERS)
  target_sources(firesteel_test_support INTERFACE sanitizer_options.cpp)
endif()
if(FIRESTEEL_SANITIZERS MATCHES "address")
  add_subdirectory(fuzz)
endif()
