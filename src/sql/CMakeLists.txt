find_package(ICU REQUIRED COMPONENTS uc)

firesteel_layer(sql PLANNING LINKS ICU::uc)
