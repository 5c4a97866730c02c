find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
firesteel_layer(sources LINKS hwy::hwy ICU::uc)
