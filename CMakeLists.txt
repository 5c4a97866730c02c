cmake_minimum_required(VERSION 3.28)
project(Firesteel VERSION 0.1.0 LANGUAGES CXX)

option(FIRESTEEL_BUILD_TESTS "Build the tests, examples and benchmarks" ON)
set(FIRESTEEL_SANITIZERS "" CACHE STRING "Passed to -fsanitize, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/precompiled.cmake)
include(cmake/layers.cmake)

# One shared library holds every layer: functions, formats and operators register themselves as it loads.
add_library(firesteel SHARED)
add_library(Firesteel::firesteel ALIAS firesteel)
target_include_directories(firesteel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(firesteel PRIVATE LINKER:-Bsymbolic-functions)

# What needs Arrow or gRPC is in a second one, since loading those takes longer than a small query does.
add_library(firesteel_server_library SHARED)
set_target_properties(firesteel_server_library PROPERTIES OUTPUT_NAME firesteel_connect)
target_link_libraries(firesteel_server_library PUBLIC firesteel)
target_link_options(firesteel_server_library PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)

# Each folder says in its own CMakeLists.txt what it is built from and what it links.
file(GLOB parts CONFIGURE_DEPENDS src/*/CMakeLists.txt)
if(FIRESTEEL_BUILD_TESTS)
  enable_testing()
  file(GLOB extras CONFIGURE_DEPENDS examples/*/CMakeLists.txt bench/CMakeLists.txt tests/CMakeLists.txt)
  list(APPEND parts ${extras})
endif()
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
