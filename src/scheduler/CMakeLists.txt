find_package(Protobuf CONFIG REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
firesteel_layer(scheduler PLANNING LINKS protobuf::libprotobuf-lite ${LZ4_LIBRARY})

# The generated code is included as "scheduler/cluster/messages.pb.h".
protobuf_generate(TARGET firesteel_scheduler PROTOS cluster/messages.proto)
target_include_directories(firesteel_scheduler SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
