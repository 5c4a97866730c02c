find_package(Protobuf CONFIG REQUIRED)
# ORC's own package configuration fails where Protobuf's has been loaded.
find_library(ORC_LIBRARY orc REQUIRED)
firesteel_layer(orc MODULE LINKS ${ORC_LIBRARY} protobuf::libprotobuf)
