add_executable(rdd-jobs rdd_jobs.cpp)
target_link_libraries(rdd-jobs PRIVATE Firesteel::firesteel)

find_package(Protobuf CONFIG REQUIRED)
add_executable(scheduler-simulation scheduler_simulation.cpp)
target_include_directories(scheduler-simulation SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src)
target_link_libraries(scheduler-simulation PRIVATE firesteel firesteel_internals protobuf::libprotobuf-lite)
