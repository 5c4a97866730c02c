# Only the parsers tell libFuzzer which branches an input took. The rest of the engine would slow and distract it.
file(GLOB parsers CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/src/formats/csv/*.cpp
     ${PROJECT_SOURCE_DIR}/src/formats/json/*.cpp
     ${PROJECT_SOURCE_DIR}/src/formats/xml/*.cpp
     ${PROJECT_SOURCE_DIR}/src/formats/csv_record.cpp
     ${PROJECT_SOURCE_DIR}/src/formats/record_values.cpp
     ${PROJECT_SOURCE_DIR}/src/formats/snappy*.cpp
     ${PROJECT_SOURCE_DIR}/src/sources/block_codecs.cpp
     ${PROJECT_SOURCE_DIR}/src/sources/compression.cpp
     ${PROJECT_SOURCE_DIR}/src/sources/*/*.cpp
     ${PROJECT_SOURCE_DIR}/src/sources/*_scan.cpp)
list(FILTER parsers EXCLUDE REGEX "writ[a-z_]*\\.cpp$")
# This is what -fsanitize=fuzzer-no-link turns on, which itself would need a precompiled header of its own.
set_property(SOURCE ${parsers}
             TARGET_DIRECTORY firesteel_formats firesteel_sources firesteel_avro firesteel_orc firesteel_parquet
             APPEND PROPERTY COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)

add_executable(firesteel_fuzzer checked_read.cpp main.cpp targets.cpp)
target_link_libraries(firesteel_fuzzer PRIVATE firesteel_test_support)
target_link_options(firesteel_fuzzer PRIVATE -fsanitize=fuzzer)
