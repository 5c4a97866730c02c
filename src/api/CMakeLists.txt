firesteel_layer(api PLANNING EXCEPT rdd)
add_subdirectory(rdd)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/FiresteelConfigVersion.cmake COMPATIBILITY SameMinorVersion)
