find_package(hwy REQUIRED)
firesteel_layer(api_rdd LINKS hwy::hwy_contrib)
