find_package(hwy REQUIRED)
firesteel_layer(exec LINKS hwy::hwy_contrib)
