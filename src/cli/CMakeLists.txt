find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
find_package(mimalloc REQUIRED)
find_library(LIBEDIT edit REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(firesteel_cli ${sources})
set_target_properties(firesteel_cli PROPERTIES OUTPUT_NAME firesteel)
target_compile_definitions(firesteel_cli PRIVATE FIRESTEEL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise, and runs once.
target_link_libraries(firesteel_cli PRIVATE firesteel firesteel_internals CLI11::CLI11 indicators::indicators mimalloc
                                            ${LIBEDIT})

# `firesteel server` hands over to this program, which lies beside it.
add_executable(firesteel_server server/main.cpp allocator.cpp engine_options.cpp)
set_target_properties(firesteel_server PROPERTIES OUTPUT_NAME firesteel-server)
set_source_files_properties(server/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(firesteel_server PRIVATE firesteel_server_library firesteel_internals CLI11::CLI11 mimalloc)

add_dependencies(firesteel_cli firesteel_modules)

# `firesteel submit` and `firesteel pyspark` hand over to the Python package.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python SYMBOLIC)
