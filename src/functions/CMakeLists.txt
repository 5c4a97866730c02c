find_package(ICU REQUIRED COMPONENTS uc)
find_package(re2 REQUIRED)
find_package(pcre2 REQUIRED COMPONENTS 8BIT)
firesteel_layer(functions LINKS ICU::uc re2::re2 PCRE2::8BIT)

include(${PROJECT_SOURCE_DIR}/cmake/datasketches.cmake)
file(GLOB sketch_sources CONFIGURE_DEPENDS sketches/*.cpp)
firesteel_use_datasketches(${sketch_sources})
