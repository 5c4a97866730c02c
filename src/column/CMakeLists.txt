find_package(hwy REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
firesteel_layer(column EXCEPT arrow LINKS hwy::hwy ${LZ4_LIBRARY})
add_subdirectory(arrow)
