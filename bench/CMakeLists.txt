add_executable(rdd-jobs rdd_jobs.cpp)
target_link_libraries(rdd-jobs PRIVATE Firesteel::firesteel)
