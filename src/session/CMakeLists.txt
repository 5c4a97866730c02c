find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)
firesteel_layer(session PLANNING LINKS ICU::uc nlohmann_json::nlohmann_json re2::re2)
