find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(simdjson REQUIRED)
firesteel_layer(sources LINKS hwy::hwy ICU::uc simdjson::simdjson)
