find_package(Protobuf CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_library(lz4_library lz4 REQUIRED)
# ORC's own package configuration fails where Protobuf's has been loaded.
find_library(ORC_LIBRARY orc REQUIRED)
firesteel_layer(orc MODULE LINKS ${ORC_LIBRARY} protobuf::libprotobuf Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared
                                 ${lz4_library})
