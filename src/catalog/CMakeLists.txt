find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
firesteel_layer(catalog PLANNING LINKS ICU::uc nlohmann_json::nlohmann_json)
