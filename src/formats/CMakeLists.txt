find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
firesteel_layer(formats LINKS FastFloat::fast_float hwy::hwy ICU::i18n ICU::uc)
