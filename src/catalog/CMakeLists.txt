find_package(ICU REQUIRED COMPONENTS uc)
firesteel_layer(catalog PLANNING LINKS ICU::uc)
