find_package(hwy REQUIRED)
firesteel_layer(column EXCEPT arrow LINKS hwy::hwy)
add_subdirectory(arrow)
