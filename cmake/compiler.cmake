# GCC 12 to 16 destroys the members of a nested aggregate twice if a later initialiser throws, as in
# `return {.signature = {.types = Types()}, .kernel = MayThrow()};`. That would turn a user's error into a crash.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "Build the engine with Clang, as ./dev does. Programs that use it may be built with GCC.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(fmt REQUIRED)

add_compile_options(
  -Wall -Wextra -Werror
  -Wno-missing-field-initializers # Designated initializers leave members out on purpose.
  -pthread
  -fno-semantic-interposition
  -ffp-contract=off # A fused multiply-add would round differently from Java.
  -fno-math-errno
  -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
add_link_options(LINKER:--as-needed)
set(CMAKE_BUILD_RPATH ${CMAKE_PREFIX_PATH}/lib) # The standard library is newer than the system's.

if(FIRESTEEL_SANITIZERS)
  add_compile_options(-fsanitize=${FIRESTEEL_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(FIRESTEEL_SANITIZED)
  add_link_options(-fsanitize=${FIRESTEEL_SANITIZERS})
endif()
