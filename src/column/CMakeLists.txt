find_package(hwy REQUIRED)
firesteel_layer(column LINKS hwy::hwy)
